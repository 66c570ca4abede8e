package io.filbert.server.structure.ring;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;

import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.store.record.EntryRecord;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The calls on a ringbuffer that run under its partition's lock. One of them is a step of a {@link BatchRead}, whose response
 * is that of a {@code readMany} with one more field:
 *
 * <pre>
 * request:  | first sequence: 8 | most items: 4 | waits: 1 | name |
 * response: | items: 4 | next sequence: 8 | sequence after the tail: 8 | list of items | their sequences |
 * </pre>
 */
record RingCalls(StoredRings rings) {
    static final int NEXT_OFFSET = Integer.BYTES;
    static final int END_OFFSET = NEXT_OFFSET + Long.BYTES;

    /** A step exceeds it only for its first item. */
    private static final int MAX_STEP_BYTES = 1 << 20;

    private static final int FAIL_POLICY = 1;
    private static final long NOT_ADDED = -1;

    /** A read has no time-out. */
    private static final Blocking FOR_NEXT_ITEM = new Blocking() {
        @Override
        public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
            return request.object(StoredRing.class).await(request, patienceMillis, signal);
        }

        @Override
        public void timedOut(MessageWriter out) {
            out.nullFrame();
        }
    };

    private interface Handler {
        Outcome run(Ring ring, Request request, Outbox out);
    }

    List<Operation> operations() {
        return List.of(
                call(MessageType.RINGBUFFER_ADD, WRITE, Action.PUT, RingCalls::add),
                call(MessageType.RINGBUFFER_ADD_ALL, WRITE, Action.PUT, RingCalls::add),
                reading(MessageType.RINGBUFFER_READ_ONE, RingCalls::readOne),
                reading(MessageType.PARTITION_READ_RING, RingCalls::readSome),
                figure(MessageType.RINGBUFFER_SIZE, ring -> ring.end() - ring.head()),
                figure(MessageType.RINGBUFFER_HEAD_SEQUENCE, Ring::head),
                figure(MessageType.RINGBUFFER_TAIL_SEQUENCE, ring -> ring.end() - 1),
                figure(MessageType.RINGBUFFER_CAPACITY, ring -> ring.stored.capacity),
                figure(MessageType.RINGBUFFER_REMAINING_CAPACITY, Ring::remainingCapacity));
    }

    private Operation call(MessageType type, Operation.Access access, Action action, Handler handler) {
        return Operation.inPartition(
                        type,
                        access,
                        Need.on(rings.type(), action),
                        (request, out) -> handler.run(
                                new Ring(rings.objects(), request.object(StoredRing.class), request.partition),
                                request,
                                out))
                .on(rings);
    }

    /** A connection's reads that wait for one sequence count as one thread, and so share one place. */
    private Operation reading(MessageType type, Handler handler) {
        return call(type, READ, Action.READ, handler)
                .decodedBy(request -> request.thread = request.message.fixedLong(0))
                .blocking(FOR_NEXT_ITEM, Operation.Order.PASSES);
    }

    private Operation figure(MessageType type, ToLongFunction<Ring> figure) {
        return call(type, READ, Action.READ, (ring, request, out) -> {
            out.putLong(figure.applyAsLong(ring));
            return Outcome.APPLIED;
        });
    }

    /** If it has had to wait for memory and then fails, the items before that point stay. */
    private static Outcome add(Ring ring, Request request, Outbox out) {
        MessageReader in = request.message;
        int count = request.type == MessageType.RINGBUFFER_ADD ? 1 : in.beginDataList();
        if (in.fixedInt(0) == FAIL_POLICY && count - request.progress > ring.remainingCapacity()) {
            if (request.progress > 0) {
                throw new RequestException(
                        ErrorCode.ILLEGAL_STATE,
                        "The " + ring.stored.objectName() + " has filled up after " + request.progress + " of these "
                                + count + " items were added");
            }
            out.putLong(NOT_ADDED);
            return Outcome.SKIPPED;
        }
        Outcome outcome = ring.admit(in.length());
        for (int item = 0; outcome == Outcome.APPLIED && item < count; item++) {
            request.nextValue(request.value);
            if (item == request.progress) {
                outcome = ring.append(request.value, request.client) ? Outcome.APPLIED : Outcome.NEEDS_ROOM;
                request.progress += outcome == Outcome.APPLIED ? 1 : 0;
            }
        }
        out.putLong(ring.end() - 1);
        if (request.progress > 0) {
            ring.callReaders();
        }
        return outcome;
    }

    private static Outcome readOne(Ring ring, Request request, Outbox out) {
        long sequence = request.message.fixedLong(0);
        long head = ring.head();
        long end = ring.end();
        if (sequence < head || sequence > end) {
            throw new RequestException(
                    sequence < head ? ErrorCode.STALE_SEQUENCE : ErrorCode.ILLEGAL_ARGUMENT,
                    "The sequence " + sequence + " is too " + (sequence < head ? "small" : "large") + " for the "
                            + ring.stored.objectName() + ", whose head is " + head + " and whose tail is " + (end - 1));
        }
        if (sequence == end) {
            return Outcome.BLOCKED;
        }
        EntryRecord item = ring.read(sequence);
        if (item == null) {
            throw new RequestException(
                    ErrorCode.GENERAL,
                    "The item " + sequence + " of the " + ring.stored.objectName() + " is lost, and no backup has it");
        }
        return Entries.writeValue(item, out) ? Outcome.APPLIED : Outcome.NEEDS_BUFFER;
    }

    /** It passes over lost items, which a reader notices as it does overwritten ones. */
    private static Outcome readSome(Ring ring, Request request, Outbox out) {
        MessageReader in = request.message;
        long end = ring.end();
        if (in.fixedLong(0) == end && in.fixedByte(Long.BYTES + Integer.BYTES) != 0) {
            return Outcome.BLOCKED;
        }
        long next = Math.min(Math.max(in.fixedLong(0), ring.head()), end);
        int most = ring.fetch(next, (int) Math.min(in.fixedInt(Long.BYTES), end - next), MAX_STEP_BYTES);
        long[] sequences = new long[most];
        int count = 0;
        int fixedAt = out.position();
        out.putInt(0).putLong(0).putLong(end).begin();
        for (int seen = 0; seen < most && next < end; seen++) {
            long sequence = ring.atOrAfter(next);
            EntryRecord item = sequence < end ? ring.read(sequence) : null;
            if (item != null && count > 0 && out.position() - fixedAt + (long) item.valueLength() > MAX_STEP_BYTES) {
                break;
            }
            if (item != null) {
                if (!Entries.writeValue(item, out)) {
                    return Outcome.NEEDS_BUFFER;
                }
                sequences[count++] = sequence;
            }
            next = Math.min(sequence + 1, end);
        }
        out.end().frame();
        Arrays.stream(sequences, 0, count).forEach(out::putLong);
        out.buffer().putInt(fixedAt, count).putLong(fixedAt + NEXT_OFFSET, next);
        return Outcome.APPLIED;
    }
}
