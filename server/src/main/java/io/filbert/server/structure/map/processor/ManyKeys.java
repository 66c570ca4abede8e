package io.filbert.server.structure.map.processor;

import static java.util.Objects.requireNonNullElse;

import io.filbert.protocol.Data;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.ListCall;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.query.QueryCall;
import io.filbert.server.structure.map.query.QueryMessage;
import io.filbert.server.structure.map.query.TurnResult;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/**
 * Changes the keys that a client has named or a query finds, each by a request of its own (see {@link ProcessorStep}). So
 * each is atomic, waits for its own lock, and follows its partition; the call as a whole is not atomic, and stops at the
 * first error. Confined to the connection's worker.
 */
public final class ManyKeys extends ListCall implements QueryCall.Sink {
    private static final int REMOVALS_AT_ONCE = 64;
    private static final byte[] NO_CODE = new byte[Data.HEADER_BYTES];

    private final QueryMessage message;
    private final ProcessorJob.Kind kind;
    private final int window;
    private final Runnable onEnd;

    private final Deque<Group> waiting = new ArrayDeque<>();
    private final MessageReader reader = new MessageReader();
    private int underWay;

    /** The keys of one {@link #take}. */
    private static final class Group {
        final List<Buffer> pieces;
        final Runnable resume;

        /** For each key, the number of its piece and the position of its frame. */
        final long[] keys;

        int begun;
        int ended;

        Group(List<Buffer> pieces, long[] keys, Runnable resume) {
            this.pieces = pieces;
            this.keys = keys;
            this.resume = resume;
        }
    }

    public ManyKeys(
            MapServices services,
            Session session,
            MessageType type,
            long correlationId,
            QueryMessage message,
            Runnable onEnd) {
        super(session, type, correlationId);
        this.message = message;
        this.onEnd = onEnd;

        // One call leaves threads for others. A client sends replaceAll to all partitions at once.
        int processors = Math.max(1, services.userClasses().threadCount() / 2);
        kind = type == MessageType.MAP_REMOVE_ALL
                ? ProcessorJob.Kind.REMOVE
                : type == MessageType.MAP_REPLACE_ALL ? ProcessorJob.Kind.REPLACE : ProcessorJob.Kind.PROCESS;
        window = kind == ProcessorJob.Kind.REMOVE
                ? REMOVALS_AT_ONCE
                : kind == ProcessorJob.Kind.REPLACE ? 1 : processors;
    }

    @Override
    public void take(TurnResult result, Runnable resume) {
        LongStream.Builder keys = LongStream.builder();
        for (int number = 0; number < result.rows.size(); number++) {
            Buffer piece = result.rows.get(number);
            for (int at = piece.start;
                    at < piece.end;
                    at = after(piece, message.predicate() == null ? at : after(piece, at))) {
                keys.add((long) number << Integer.SIZE | at);
            }
        }
        Group group = new Group(result.rows, shuffled(keys.build().toArray()), resume);
        if (group.keys.length == 0) {
            result.release();
            resume.run();
        } else {
            waiting.add(group);
            advance();
        }
    }

    @Override
    public Call call() {
        return this;
    }

    @Override
    public void end() {
        if (kind == ProcessorJob.Kind.PROCESS) {
            respondWithList(rest -> {});
        } else {
            respond();
        }
        onEnd.run();
    }

    private void advance() {
        if (session.isClosed() && !hasFailed()) {
            fail(Failures.outcomeUnknown());
        }
        while (!waiting.isEmpty() && (underWay < window || hasFailed())) {
            Group group = waiting.element();
            long key = group.keys[group.begun++];
            if (group.begun == group.keys.length) {
                waiting.remove();
            }
            if (hasFailed()) {
                endKey(group);
            } else {
                underWay++;
                new Step(group, group.pieces.get((int) (key >>> Integer.SIZE)), (int) key).submit(false);
            }
        }
    }

    private static void endKey(Group group) {
        if (++group.ended == group.keys.length) {
            group.pieces.forEach(Buffer::release);
            group.resume.run();
        }
    }

    private static int after(Buffer piece, int frame) {
        return frame + piece.bytes.getInt(frame);
    }

    /** Neighbours share a partition, and another member is sent only one request of a partition at a time. */
    private static long[] shuffled(long[] keys) {
        for (int i = keys.length - 1; i > 0; i--) {
            int other = ThreadLocalRandom.current().nextInt(i + 1);
            long key = keys[i];
            keys[i] = keys[other];
            keys[other] = key;
        }
        return keys;
    }

    private final class Step implements Caller {
        private final Group group;
        private final Buffer piece;
        private final int keyFrame;

        Step(Group group, Buffer piece, int keyFrame) {
            this.group = group;
            this.piece = piece;
            this.keyFrame = keyFrame;
        }

        void submit(boolean withPredicate) {
            int partitionCount = session.engine.store().partitionCount();
            int partition =
                    Data.partition(piece.bytes, keyFrame + Frames.HEADER_BYTES, lengthOf(keyFrame), partitionCount);
            Outbox out = session.worker.outbox;
            int mark = out.position();
            out.beginRequest(MessageType.PARTITION_PROCESS, correlationId, partition);
            ProcessorStep.begin(out, kind, type != MessageType.MAP_EXECUTE_ON_KEYS);
            copy(keyFrame, out.string(message.map()).bytes(requireNonNullElse(message.code(), NO_CODE)));
            byte[] predicate = message.predicate();
            if (predicate == null) {
                out.nullFrame().nullFrame();
            } else if (withPredicate) {
                out.nullFrame().bytes(predicate);
            } else {
                copy(after(piece, keyFrame), out).nullFrame();
            }
            session.submit(partition, mark, this);
        }

        @Override
        public boolean waitsHere() {
            return true;
        }

        @Override
        public void replied(Buffer reply) {
            // Removals end at once, and would otherwise keep the worker from its sockets.
            Runnable task = () -> session.post(() -> take(reply));
            if (kind == ProcessorJob.Kind.REMOVE) {
                session.worker.afterIo(task);
            } else {
                task.run();
            }
        }

        private void take(Buffer reply) {
            if (reader.wrapResponse(reply.bytes, reply.start, reply.end).isError()) {
                fail(reply);
            } else if (reader.fixedByte(0) != 0) {
                reply.release();
                submit(true);
                return;
            } else {
                keepResult();
                reply.release();
            }
            underWay--;
            advance();
            endKey(group);
        }

        private void keepResult() {
            if (!reader.skipNull()) {
                reader.nextData();
                Outbox out = session.worker.outbox;
                int mark = out.position();
                copy(keyFrame, out).bytes(reader.buffer(), reader.frameOffset(), reader.frameLength());
                add(out.cut(mark));
            }
        }

        private MessageWriter copy(int frame, MessageWriter out) {
            return out.bytes(piece.bytes, frame + Frames.HEADER_BYTES, lengthOf(frame));
        }

        private int lengthOf(int frame) {
            return piece.bytes.getInt(frame) - Frames.HEADER_BYTES;
        }
    }
}
