package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import java.util.AbstractMap;
import java.util.List;

/**
 * An entry as a scan has read it, whose changes go to the map. It keeps the bytes that were read, because an object
 * need not serialize to the same ones again.
 */
final class CopiedEntry<K, V> extends AbstractMap.SimpleEntry<K, V> {
    private final transient KeyedMap<K, V> map;
    private final transient byte[] keyBytes;
    private transient byte[] valueBytes;

    private CopiedEntry(KeyedMap<K, V> map, byte[] keyBytes, byte[] valueBytes) {
        super(toObject(map.calls, keyBytes), toObject(map.calls, valueBytes));
        this.map = map;
        this.keyBytes = keyBytes;
        this.valueBytes = valueBytes;
    }

    /** Reads a list of keys and values. */
    static <K, V> List<CopiedEntry<K, V>> readAll(KeyedMap<K, V> map, Message reply) {
        return reply.nextList(next ->
                new CopiedEntry<>(map, requireNonNull(next.nextBytesOrNull()), requireNonNull(next.nextBytesOrNull())));
    }

    @Override
    public V setValue(V value) {
        byte[] bytes = map.calls.value(value);
        map.setSerialized(keyBytes, bytes);
        valueBytes = bytes;
        return super.setValue(value);
    }

    /** Removes it from the map, and says so, unless its value there has changed. */
    boolean removeIfUnchanged() {
        return map.removeSerialized(keyBytes, valueBytes);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private static <T> T toObject(ObjectCalls calls, byte[] bytes) {
        return requireNonNull(calls.toObject(bytes, 0, bytes.length), "the map holds a null");
    }
}
