package io.filbert.object;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import io.filbert.failure.JavaHeap;
import io.filbert.store.Store;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Holds a copy of a stored key or value, so that it can be used for a write. Valid until it is next filled. */
public final class CopyBuffer {
    /** Anything longer gets an array of its own, which is not kept. */
    private static final int MAX_KEPT_BYTES = 64 << 10;

    private final Key key = new Key();
    private final Value value = new Value();
    private ByteBuffer kept = ByteBuffer.allocateDirect(0);

    public Key keyOf(EntryRecord entry, Store store) {
        ByteBuffer buffer = bufferFor(entry.keyLength());
        entry.copyKey(buffer, 0);
        return key.wrap(store, buffer, 0, entry.keyLength());
    }

    public Key keyOf(byte[] serialized, Store store) {
        ByteBuffer buffer = serialized.length > MAX_KEPT_BYTES
                ? littleEndian(serialized)
                : bufferFor(serialized.length).put(0, serialized);
        return key.wrap(store, buffer, 0, serialized.length);
    }

    public Value valueOf(EntryRecord entry) {
        ByteBuffer buffer = bufferFor(entry.valueLength());
        entry.copyValue(buffer, 0);
        return value.wrap(buffer, 0, entry.valueLength());
    }

    private ByteBuffer bufferFor(int length) {
        if (length > MAX_KEPT_BYTES) {
            return littleEndian(JavaHeap.allocate(length));
        }
        if (kept.capacity() < length) {
            kept = ByteBuffer.allocateDirect(2 * length).order(ByteOrder.LITTLE_ENDIAN);
        }
        return kept;
    }
}
