package io.filbert.client.internal.map;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;

/** Fetches items a batch at a time, from a few partitions at once so that the round trips overlap. */
abstract class BatchIterator<T> implements Iterator<T> {
    private static final int BATCHES_AHEAD = 8;

    /** A cursor is pairs of ints that only the member understands. The first int of its last pair is negative at the end. */
    private static final byte[] START = HeapMessageWriter.littleEndian(new byte[2 * Integer.BYTES])
            .putInt(Integer.MAX_VALUE)
            .putInt(-1)
            .array();

    @SuppressWarnings("ArrayRecordComponent")
    record Batch<T>(byte[] cursor, List<T> items) {}

    private record Fetch(int partition, Call call) {}

    private final ObjectCalls calls;
    private final MessageType type;
    private final Iterator<Integer> partitions;
    private final int fetchSize;
    private final List<byte[]> lastParameters;
    private final Deque<Fetch> fetches = new ArrayDeque<>();
    private Iterator<T> batch = Collections.emptyIterator();

    BatchIterator(
            ObjectCalls calls, MessageType type, IntStream partitions, int fetchSize, List<byte[]> lastParameters) {
        if (fetchSize < 1) {
            throw new IllegalArgumentException("fetchSize must be positive");
        }
        this.calls = calls;
        this.type = type;
        this.partitions = partitions.iterator();
        this.fetchSize = fetchSize;
        this.lastParameters = lastParameters;
    }

    abstract Batch<T> read(Message reply);

    @Override
    public final boolean hasNext() {
        while (!batch.hasNext()) {
            while (fetches.size() < BATCHES_AHEAD && partitions.hasNext()) {
                fetch(partitions.next(), START);
            }
            if (fetches.isEmpty()) {
                return false;
            }
            takeBatch();
        }
        return true;
    }

    @Override
    public T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return batch.next();
    }

    /** A batch that fails stays first, so that calling again fails again and skips nothing. */
    private void takeBatch() {
        Fetch first = fetches.element();
        Batch<T> taken = read(new Message(calls.invoker.await(first.call).bytes));
        byte[] cursor = taken.cursor;
        if (!taken.items.isEmpty()
                && HeapMessageWriter.littleEndian(cursor).getInt(cursor.length - START.length) >= 0) {
            fetch(first.partition, cursor);
        }
        fetches.remove();
        batch = taken.items.iterator();
    }

    private void fetch(int partition, byte[] cursor) {
        Call call = new Call(type, partition, cursor.length);
        call.request.putInt(fetchSize);
        calls.named(call).request.bytes(cursor);
        lastParameters.forEach(call.request::bytes);
        fetches.add(new Fetch(partition, calls.invoker.start(call)));
    }
}
