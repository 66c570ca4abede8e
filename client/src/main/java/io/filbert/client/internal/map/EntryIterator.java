package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.IMap;
import io.filbert.client.internal.net.Message;
import io.filbert.protocol.MessageType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** All entries of a map. Changing or removing one changes the map. */
final class EntryIterator<K, V> extends BatchIterator<Map.Entry<K, V>> {
    private final IMap<K, V> map;
    private final MapCalls calls;
    private @Nullable K lastKey;

    EntryIterator(IMap<K, V> map, MapCalls calls, int fetchSize) {
        super(
                calls,
                MessageType.MAP_FETCH_ENTRIES,
                IntStream.range(0, calls.invoker.partitionCount()),
                fetchSize,
                List.of());
        this.map = map;
        this.calls = calls;
    }

    @Override
    public Map.Entry<K, V> next() {
        Map.Entry<K, V> entry = super.next();
        lastKey = entry.getKey();
        return entry;
    }

    @Override
    public void remove() {
        if (lastKey == null) {
            throw new IllegalStateException("next has not been called");
        }
        map.delete(lastKey);
        lastKey = null;
    }

    @Override
    Batch<Map.Entry<K, V>> read(Message reply) {
        byte[] cursor = requireNonNull(reply.nextBytesOrNull());
        List<Map.Entry<K, V>> entries = new ArrayList<>();
        calls.<K, V>readEntries(reply, (key, value) -> entries.add(new Copies.WritingEntry<>(map, key, value)));
        return new Batch<>(cursor, entries);
    }
}
