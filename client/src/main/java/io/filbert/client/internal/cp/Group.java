package io.filbert.client.internal.cp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.SessionExpiredException;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One CP group, and this client's session in it. The session begins at its first use, and is kept alive until the client closes. Thread-safe. */
final class Group {
    static final long NO_SESSION = -1;

    private static final int MAX_NAME_BYTES = 1 << 20;

    /** A session that is not closed expires by itself. */
    private static final int MAX_CLOSING_SECONDS = 1;

    /** How the protocol names it. */
    record Id(String name, long seed, long number) {
        static Id read(Message reply) {
            reply.reader.begin();
            ByteBuffer fixed = reply.nextFrame();
            return new Id(reply.reader.nextString(MAX_NAME_BYTES), fixed.getLong(), fixed.getLong());
        }
    }

    private final Invoker invoker;
    private final Id id;
    private final AtomicLong session = new AtomicLong(NO_SESSION);

    /** Without a session, a thread needs a number that no other client's has. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<Long> uniqueThread = ThreadLocal.withInitial(this::askForThread);

    private volatile boolean closed;

    Group(Invoker invoker, Id id) {
        this.invoker = invoker;
        this.id = id;
    }

    Call call(MessageType type, Consumer<MessageWriter> fixed) {
        Call call = new Call(type);
        fixed.accept(call.request);
        call.request
                .begin()
                .frame()
                .putLong(id.seed)
                .putLong(id.number)
                .string(id.name)
                .end();
        return call;
    }

    long uniqueThread() {
        return uniqueThread.get();
    }

    long currentSession() {
        return session.get();
    }

    /** Begins one if there is none. */
    synchronized long session() {
        if (closed) {
            throw new IllegalStateException("The client is closed");
        }
        long current = session.get();
        if (current != NO_SESSION) {
            return current;
        }
        Message reply = Invoker.join(invoker.startAtOnce(call(MessageType.CP_SESSION_CREATE_SESSION, fixed -> {})
                .add("filbert".getBytes(UTF_8))
                .reading()));
        long begun = reply.reader.fixedLong(0);
        session.set(begun);
        keepAlive(begun, reply.reader.fixedLong(2 * Long.BYTES));
        return begun;
    }

    void expired(long ended) {
        session.compareAndSet(ended, NO_SESSION);
    }

    /** Releases all that the session holds. */
    void close() {
        closed = true;
        long ended = session.getAndSet(NO_SESSION);
        if (ended != NO_SESSION) {
            invoker.startAtOnce(onSession(MessageType.CP_SESSION_CLOSE_SESSION, ended))
                    .handle((reply, failure) -> true)
                    .completeOnTimeout(true, MAX_CLOSING_SECONDS, SECONDS)
                    .join();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void keepAlive(long alive, long periodMillis) {
        invoker.after(periodMillis, () -> {
            if (session.get() == alive) {
                invoker.startAtOnce(onSession(MessageType.CP_SESSION_HEARTBEAT_SESSION, alive))
                        .whenComplete((reply, failure) -> {
                            if (failure instanceof SessionExpiredException) {
                                expired(alive);
                            }
                        });
                keepAlive(alive, periodMillis);
            }
        });
    }

    private Call onSession(MessageType type, long number) {
        return call(type, fixed -> fixed.putLong(number)).reading();
    }

    private long askForThread() {
        return invoker.call(call(MessageType.CP_SESSION_GENERATE_THREAD_ID, fixed -> {})
                        .reading())
                .reader
                .fixedLong(0);
    }
}
