package io.filbert.bench.jmh;

import java.nio.ByteBuffer;
import net.openhft.chronicle.map.ChronicleMap;

/** Chronicle Map in memory. Like Filbert, it is not told that all sizes are the same. */
@SuppressWarnings("ByteBufferBackingArray") // The buffers are whole arrays.
final class ChronicleEntries implements Entries {
    private final ChronicleMap<byte[], byte[]> map;
    private final ByteBuffer key = ByteBuffer.allocate(KEY_BYTES);
    private final ByteBuffer in;
    private final ByteBuffer out;

    ChronicleEntries(int entries, int valueBytes) {
        map = ChronicleMap.of(byte[].class, byte[].class)
                .entries(entries)
                .averageKeySize(KEY_BYTES)
                .averageValueSize(valueBytes)
                .putReturnsNull(true)
                .create();
        in = ByteBuffer.allocate(valueBytes);
        out = ByteBuffer.allocate(valueBytes);
    }

    @Override
    public long get(long number) {
        map.getUsing(key.putLong(0, number).array(), out.array());
        return out.getLong(0);
    }

    @Override
    public void put(long number) {
        map.put(key.putLong(0, number).array(), in.putLong(0, number).array());
    }

    @Override
    public void close() {
        map.close();
    }
}
