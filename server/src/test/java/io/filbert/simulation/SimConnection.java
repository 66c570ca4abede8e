package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageScanner;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.executor.ReplySink;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.function.Consumer;

/** A client's connection to a member's real {@link Session}. It keeps order, and its requests take time. */
final class SimConnection implements ReplySink {
    static final String CLUSTER_NAME = "simulated";

    private static final int SERIALIZATION_VERSION = 1;
    private static final long JOIN_POLL_NANOS = 10 * Scheduler.MILLIS;

    private final World world;
    private final SimMember member;
    private final UUID client;
    private final Session session;

    /** By correlation id. */
    private final Map<Long, Consumer<Answer>> open = new LinkedHashMap<>();

    private final Queue<byte[]> unread = new ArrayDeque<>();
    private long lastCorrelationId;
    private long lastArrivalNanos;
    private boolean awaitsJoin;
    private boolean closed;

    SimConnection(World world, SimMember member, UUID client) {
        this.world = world;
        this.member = member;
        this.client = client;
        session = new Session(
                world.clock.pick(member.workers.all),
                new Backlog(member.engine.budget()),
                this,
                InetAddress.getLoopbackAddress(),
                this::disconnect);
        call(new Call(MessageType.CLIENT_AUTHENTICATION, Frames.NO_PARTITION, this::introduce), answer -> {
            assertThat(answer.isOk() && answer.isTrue())
                    .as("a client is turned away")
                    .isFalse();
        });
    }

    boolean isClosed() {
        return closed;
    }

    /** {@code then} is called exactly once, and outside the member. */
    void call(Call call, Consumer<Answer> then) {
        byte[] request = call.encode(++lastCorrelationId);
        open.put(lastCorrelationId, then);
        lastArrivalNanos = Math.max(lastArrivalNanos, world.clock.now() + 1 + world.clock.upTo(world.latencyNanos));
        // Some requests travel with the next one, so that the member reads them as a batch.
        boolean lingers = world.clock.chance(0.3);
        world.clock.at(lastArrivalNanos, () -> {
            unread.add(request);
            world.clock.after(
                    lingers ? world.latencyNanos / 2 : 0, () -> member.run(SimMember.CLIENT_LANE, this::read));
        });
    }

    /** The client's side of a close: all its open calls end. */
    void abandon() {
        closed = true;
        open.values().forEach(then -> world.clock.after(0, () -> then.accept(Answer.DISCONNECTED)));
        open.clear();
    }

    /** The member's side, if it has asked for it. */
    void closeIfDisconnected() {
        if (closed && !session.isClosed()) {
            session.close();
            abandon();
        }
    }

    /** A member sends all its clients away in no particular order, which must not decide the run. */
    private void disconnect() {
        closed = true;
        member.later(0, member::closeDisconnected);
    }

    private void introduce(MessageWriter out) {
        out.putUuid(client).putByte(SERIALIZATION_VERSION);
        out.string(CLUSTER_NAME).nullFrame().nullFrame();
        out.string("JVM").string("5.5.0").string("simulated").begin().end();
    }

    private void read() {
        if (closed || awaitsJoin || unread.isEmpty()) {
            return;
        }
        if (!session.canBegin()) {
            awaitsJoin = true;
            member.later(JOIN_POLL_NANOS, () -> {
                awaitsJoin = false;
                read();
            });
            return;
        }
        session.worker.wake();
        for (byte[] request; (request = unread.poll()) != null; ) {
            if (session.receive(HeapMessageWriter.littleEndian(request), 0, request.length)) {
                session.executeBatch();
            }
        }
        session.executeBatch();
        session.flush();
    }

    @Override
    public void send(Outbox outbox) {
        send(outbox.cut(0));
    }

    @Override
    public void send(Buffer buffer) {
        ByteBuffer replies = HeapMessageWriter.littleEndian(buffer.toArray());
        buffer.release();
        world.clock.after(0, () -> {
            MessageScanner scanner = new MessageScanner();
            for (int from = 0; from < replies.limit() && !closed; ) {
                int to = from + scanner.scan(replies, from, replies.limit(), Integer.MAX_VALUE);
                MessageReader reply = new MessageReader().wrapResponse(replies, from, to);
                Consumer<Answer> then = open.remove(reply.correlationId());
                if (then == null) {
                    throw new AssertionError(member + " has answered a call twice");
                }
                then.accept(Answer.of(reply));
                from = to;
            }
        });
    }
}
