package io.filbert.bench.jmh;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.concurrent.ConcurrentHashMap;

/** ConcurrentHashMap, with the cheapest key of 16 bytes that Java has. */
final class HeapEntries implements Entries {
    private record Key(long low, long high) {
        /** Scatters the keys, as real ones would be: consecutive hashes would never collide. */
        @Override
        public int hashCode() {
            long mixed = (low ^ high) * 0x9e3779b97f4a7c15L;
            return Long.hashCode((mixed ^ (mixed >>> 32)) * 0x9e3779b97f4a7c15L);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key key && key.low == low && key.high == high;
        }
    }

    private final ConcurrentHashMap<Key, byte[]> map = new ConcurrentHashMap<>();
    private final ByteBuffer in;
    private final ByteBuffer out;

    HeapEntries(int valueBytes) {
        in = ByteBuffer.allocate(valueBytes);
        out = ByteBuffer.allocate(valueBytes);
    }

    @Override
    public long get(long number) {
        return out.put(0, requireNonNull(map.get(new Key(number, 0)))).getLong(0);
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray")
    public void put(long number) {
        map.put(new Key(number, 0), in.putLong(0, number).array().clone());
    }

    @Override
    public void close() {
        map.clear();
    }
}
