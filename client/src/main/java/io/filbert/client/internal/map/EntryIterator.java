package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.IMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Fetches a map's entries a batch at a time, from a few partitions at once so that the round trips overlap. */
final class EntryIterator<K, V> implements Iterator<Map.Entry<K, V>> {
    private static final int BATCHES_AHEAD = 8;

    /** A cursor is pairs of ints that only the member understands. The first int of its last pair is negative at the end. */
    private static final byte[] START = HeapMessageWriter.littleEndian(new byte[2 * Integer.BYTES])
            .putInt(Integer.MAX_VALUE)
            .putInt(-1)
            .array();

    private record Fetch(int partition, Call call) {}

    private final IMap<K, V> map;
    private final MapCalls calls;
    private final int fetchSize;
    private final Deque<Fetch> fetches = new ArrayDeque<>();
    private final Queue<Map.Entry<K, V>> batch = new ArrayDeque<>();
    private int nextPartition;
    private @Nullable K lastKey;

    EntryIterator(IMap<K, V> map, MapCalls calls, int fetchSize) {
        if (fetchSize < 1) {
            throw new IllegalArgumentException("fetchSize must be positive");
        }
        this.map = map;
        this.calls = calls;
        this.fetchSize = fetchSize;
    }

    @Override
    public boolean hasNext() {
        while (batch.isEmpty()) {
            while (fetches.size() < BATCHES_AHEAD && nextPartition < calls.invoker.partitionCount()) {
                fetch(nextPartition, START);
                nextPartition++;
            }
            if (fetches.isEmpty()) {
                return false;
            }
            takeBatch();
        }
        return true;
    }

    @Override
    public Map.Entry<K, V> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        lastKey = batch.element().getKey();
        return batch.remove();
    }

    @Override
    public void remove() {
        if (lastKey == null) {
            throw new IllegalStateException("next has not been called");
        }
        map.delete(lastKey);
        lastKey = null;
    }

    /** A batch that fails stays first, so that calling again fails again and skips nothing. */
    private void takeBatch() {
        Fetch first = fetches.element();
        Message reply = new Message(calls.invoker.await(first.call).bytes);
        byte[] cursor = requireNonNull(reply.nextBytesOrNull());
        List<Map.Entry<K, V>> entries = new ArrayList<>();
        calls.<K, V>readEntries(reply, (key, value) -> entries.add(new Copies.WritingEntry<>(map, key, value)));
        if (!entries.isEmpty() && HeapMessageWriter.littleEndian(cursor).getInt(cursor.length - START.length) >= 0) {
            fetch(first.partition, cursor);
        }
        fetches.remove();
        batch.addAll(entries);
    }

    private void fetch(int partition, byte[] cursor) {
        Call call = new Call(MessageType.MAP_FETCH_ENTRIES, partition, cursor.length);
        call.request.putInt(fetchSize);
        fetches.add(new Fetch(partition, calls.invoker.start(calls.named(call).add(cursor))));
    }
}
