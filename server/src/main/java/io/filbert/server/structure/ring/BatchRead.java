package io.filbert.server.structure.ring;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectName;
import io.filbert.failure.JavaHeap;
import io.filbert.failure.NoMemoryException;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.TypeId;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.ListCall;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.SideWork;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Serves a {@code readMany}, in steps of {@link RingCalls}. It keeps what it has read while it waits for more, so those items
 * may be overwritten meanwhile. Its filter runs on a thread for user code. Confined to the connection's worker.
 */
final class BatchRead extends ListCall implements Caller {
    /** The clients' own limit. */
    private static final int MAX_COUNT = 1000;

    private final MapServices services;
    private final ObjectName ring;
    private final int partition;
    private final int minCount;
    private final int maxCount;
    private final byte @Nullable [] filterBytes;

    /** The catalog's entry when the call began. */
    private final @Nullable CatalogEntry entry;

    private final List<Long> sequences = new ArrayList<>();

    /** Made and used by one thread for user code at a time. */
    private @Nullable Predicate<byte[]> filter;

    private long next;
    private int readCount;
    private long keptBytes;

    /** Once it has its minimum, it reads no further than to where the tail was at the first step. */
    private long goal = Long.MAX_VALUE;

    /** What it has taken from the budget for waiting calls. */
    private int heldBytes;

    /** One item of a step's reply. Its frame lies between {@code from} and {@code to}. */
    private record Item(long sequence, int from, int to) {}

    BatchRead(MapServices services, Session session, Request request) {
        super(session, request.type, request.correlationId);
        this.services = services;
        MessageReader in = request.message;
        next = in.fixedLong(0);
        minCount = in.fixedInt(Long.BYTES);
        maxCount = in.fixedInt(Long.BYTES + Integer.BYTES);
        if (!request.hasValidPartition() || minCount < 0 || maxCount < minCount || maxCount > MAX_COUNT) {
            throw RequestException.malformed("a readMany needs a partition, and counts from 0 to " + MAX_COUNT);
        }
        partition = request.partition;
        ring = RingStructure.TYPE.named(request.nextName());
        entry = session.engine.catalog().find(ring);
        byte[] given = Entries.nextDataOrNull(in);
        // The Node.js client sends a serialized null.
        filterBytes = given == null || TypeId.of(given) == TypeId.NULL ? null : given;
        if (filterBytes != null && !services.userClasses().isPresent()) {
            throw services.userClasses().missing("The filter", filterBytes);
        }
    }

    void step() {
        boolean waits = sequences.size() < minCount;
        if (!hold((int) (waits ? keptBytes : 0) + (filterBytes == null ? 0 : filterBytes.length))) {
            fail(session.engine.waiters().exceeded());
            end();
            return;
        }
        Outbox out = session.worker.outbox;
        int mark = out.position();
        out.beginRequest(MessageType.PARTITION_READ_RING, correlationId, partition)
                .putLong(next)
                .putInt(filterBytes == null ? maxCount - sequences.size() : MAX_COUNT)
                .putBoolean(waits)
                .string(ring.name());
        session.submit(partition, mark, this);
    }

    @Override
    public boolean waitsHere() {
        return true;
    }

    @Override
    public void replied(Buffer reply) {
        session.post(() -> take(reply));
    }

    private void take(Buffer reply) {
        MessageReader step = reply.asResponse();
        if (step.isError()) {
            fail(reply);
            end();
            return;
        }
        long stepNext = step.fixedLong(RingCalls.NEXT_OFFSET);
        if (stepNext < next && isDestroyed()) {
            abandon(reply, new RequestException(ErrorCode.OBJECT_DESTROYED, "The " + ring + " has been destroyed"));
            return;
        }
        goal = Math.min(goal, step.fixedLong(RingCalls.END_OFFSET));
        if (filterBytes == null && readCount == 0 && isEnough(step.fixedInt(0), stepNext)) {
            reply.bytes.putInt(reply.start + Frames.TYPE_OFFSET, type.id() + 1);
            session.send(reply);
            return;
        }
        List<Item> items = itemsOf(step);
        if (filterBytes == null || items.isEmpty()) {
            keep(reply, items, items, stepNext);
        } else {
            SideWork.run(
                    services,
                    session,
                    true,
                    () -> select(reply, items),
                    selected -> keep(reply, items, selected, stepNext),
                    error -> abandon(reply, error));
        }
    }

    private static List<Item> itemsOf(MessageReader step) {
        int count = step.beginDataList();
        int[] starts = new int[count + 1];
        for (int i = 0; i < count; i++) {
            starts[i] = step.position();
            step.nextData();
        }
        starts[count] = step.position();
        step.skipEnd();
        step.nextBytes();
        return IntStream.range(0, count)
                .mapToObj(i ->
                        new Item(step.buffer().getLong(step.frameOffset() + i * Long.BYTES), starts[i], starts[i + 1]))
                .toList();
    }

    private List<Item> select(Buffer reply, List<Item> items) {
        if (filter == null) {
            filter = services.userClasses().adapter().filter(requireNonNull(filterBytes));
        }
        List<Item> selected = new ArrayList<>();
        for (int i = 0; i < items.size() && sequences.size() + selected.size() < maxCount; i++) {
            Item item = items.get(i);
            byte[] value = JavaHeap.allocate(item.to - item.from - Frames.HEADER_BYTES);
            reply.bytes.get(item.from + Frames.HEADER_BYTES, value);
            if (filter.test(value)) {
                selected.add(item);
            }
        }
        return selected;
    }

    private void keep(Buffer reply, List<Item> items, List<Item> selected, long stepNext) {
        try {
            for (Item item : selected) {
                sequences.add(item.sequence);
                keptBytes += item.to - item.from;
                add(session.engine.budget().copyOfReply(reply.bytes, item.from, item.to));
            }
        } catch (NoMemoryException refused) {
            fail(Failures.toError(refused));
        }
        reply.release();
        if (sequences.size() < maxCount) {
            next = stepNext;
            readCount += items.size();
        } else if (!selected.isEmpty()) {
            Item last = selected.get(selected.size() - 1);
            next = last.sequence + 1;
            readCount += items.indexOf(last) + 1;
        }
        if (hasFailed() || session.isClosed() || isEnough(sequences.size(), next)) {
            end();
        } else {
            session.worker.afterIo(() -> session.post(this::step));
        }
    }

    private boolean isEnough(int count, long nextSequence) {
        return count >= minCount
                && (count == maxCount || nextSequence >= goal || keptBytes > session.worker.outbox.maxReplyBytes() / 4);
    }

    private boolean isDestroyed() {
        CatalogEntry now = session.engine.catalog().find(ring);
        return entry != null && (now == null || !now.isOpen() || now.id() != entry.id());
    }

    private void abandon(Buffer reply, RequestException error) {
        reply.release();
        fail(error);
        end();
    }

    private void end() {
        hold(0);
        respondWithList(fixed -> fixed.putInt(readCount).putLong(next), rest -> {
            rest.frame();
            sequences.forEach(rest::putLong);
        });
    }

    private boolean hold(int bytes) {
        if (heldBytes > 0) {
            session.engine.waiters().give(heldBytes);
        }
        heldBytes = bytes > 0 && session.engine.waiters().take(bytes) ? bytes : 0;
        return heldBytes == bytes;
    }
}
