package io.filbert.server.structure.map.store;

import io.filbert.failure.JavaHeap;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a write that waits for the database, and a reusable copy of one. Version 1:
 *
 * <pre>
 * latest, under the entry's key:  | 0: 4 | type, -9001: 4 | since: 8 | expires: 8 | first: 4 | number: 4 | [value] |
 * earlier, under its own key:     | 0: 4 | type, -9002: 4 | the same fields and value                             |
 * the key of an earlier one:      | partition hash: 4 | type, -9002: 4 | number: 4 | the entry's key, from its type on |
 * </pre>
 *
 * The first eight bytes are a serialized value's header, and so big-endian; the rest is little-endian. Another version takes
 * other types. A deletion has no value. Without coalescing, a key's writes are numbered, and those from {@code first} to
 * {@code number} wait. {@code since} is when the first of them came. Both times are milliseconds since 1970.
 */
final class QueuedWrite {

    static final int HEADER_BYTES = 32;

    private static final int LATEST = -9001;
    private static final int EARLIER = -9002;
    private static final int SINCE_OFFSET = 8;
    private static final int EXPIRES_OFFSET = 16;
    private static final int FIRST_OFFSET = 24;
    private static final int NUMBER_OFFSET = 28;

    /** Anything longer gets an array of its own, until the next use. */
    private static final int MAX_KEPT_BYTES = 64 << 10;

    private final Value view = new Value();
    private ByteBuffer kept = ByteBuffer.allocateDirect(0);
    private ByteBuffer bytes = kept;
    private int length;

    static byte[] earlierKey(byte[] key, int number) {
        ByteBuffer source = HeapMessageWriter.littleEndian(key);
        int hash = Data.partitionHash(source, 0, key.length);
        byte[] earlier = new byte[Data.HEADER_BYTES + key.length];
        // A hash of 0 would mean that there is none. The lowest stands for the same partition.
        HeapMessageWriter.littleEndian(earlier)
                .putInt(Integer.reverseBytes(hash == 0 ? Integer.MIN_VALUE : hash))
                .putInt(Integer.reverseBytes(EARLIER))
                .putInt(number)
                .put(key, Data.TYPE_OFFSET, key.length - Data.TYPE_OFFSET);
        return earlier;
    }

    QueuedWrite read(EntryRecord entry) {
        entry.copyValue(resize(entry.valueLength()), 0);
        return this;
    }

    QueuedWrite set(long sinceMillis, long expiresMillis, int first, int number, @Nullable Value value) {
        resize(HEADER_BYTES + (value == null ? 0 : value.length()))
                .putInt(0, 0)
                .putLong(EXPIRES_OFFSET, expiresMillis)
                .putInt(NUMBER_OFFSET, number);
        if (value != null) {
            value.copyTo(bytes, HEADER_BYTES);
        }
        return setLatest(true).setStart(sinceMillis, first);
    }

    QueuedWrite setStart(long sinceMillis, int first) {
        bytes.putLong(SINCE_OFFSET, sinceMillis).putInt(FIRST_OFFSET, first);
        return this;
    }

    QueuedWrite setLatest(boolean latest) {
        bytes.putInt(Data.TYPE_OFFSET, Integer.reverseBytes(latest ? LATEST : EARLIER));
        return this;
    }

    boolean isLatest() {
        return Data.type(bytes, 0) == LATEST;
    }

    long sinceMillis() {
        return bytes.getLong(SINCE_OFFSET);
    }

    long expiresMillis() {
        return bytes.getLong(EXPIRES_OFFSET);
    }

    int first() {
        return bytes.getInt(FIRST_OFFSET);
    }

    int number() {
        return bytes.getInt(NUMBER_OFFSET);
    }

    /** A copy; null for a deletion. */
    byte @Nullable [] value() {
        if (length == HEADER_BYTES) {
            return null;
        }
        byte[] value = JavaHeap.allocate(length - HEADER_BYTES);
        bytes.get(HEADER_BYTES, value);
        return value;
    }

    /** The whole, to be stored. */
    Value stored() {
        return view.wrap(bytes, 0, length);
    }

    /** Lets go of a large array. */
    void trim() {
        if (length > MAX_KEPT_BYTES) {
            view.wrap(resize(HEADER_BYTES), 0, HEADER_BYTES);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Storing it again would only cost a collector barrier.
    private ByteBuffer resize(int newLength) {
        if (newLength > MAX_KEPT_BYTES) {
            bytes = HeapMessageWriter.littleEndian(JavaHeap.allocate(newLength));
        } else if (kept.capacity() < newLength) {
            kept = ByteBuffer.allocateDirect(2 * newLength).order(ByteOrder.LITTLE_ENDIAN);
            bytes = kept;
        } else if (bytes != kept) {
            bytes = kept;
        }
        length = newLength;
        return bytes;
    }
}
