package io.filbert.server.structure.multimap;

import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.server.structure.collection.OwnKeys;
import io.filbert.store.alloc.Bytes;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A key and one of its values, as the key of an entry. The header has the key's partition hash, so that a restore can place the pair among any number of partitions.
 * Where a key can have a value twice, a rising serial number tells the two apart and gives their order.
 *
 * <pre>
 * | header: 8 | 2 * key bytes + whether it has a serial: 4 | key | value | [serial: 8] |        little-endian
 * </pre>
 */
record Pair(ByteBuffer bytes, int length) {
    static final long NO_SERIAL = 0;

    private static final int KEY_AT = Data.HEADER_BYTES + Integer.BYTES;
    private static final int HASH_BYTES = Data.TYPE_OFFSET;

    /** The value is the frame that was read last. Without one, the result serves only for its {@link #keyHash}. */
    static Pair of(OwnKeys keys, Key key, @Nullable MessageReader value, long serial) {
        int keyBytes = key.length() - HASH_BYTES;
        int valueBytes = value == null ? 0 : value.frameLength() - HASH_BYTES;
        int length = KEY_AT + keyBytes + valueBytes + (serial == NO_SERIAL ? 0 : Long.BYTES);
        ByteBuffer bytes = keys.begin(length);
        key.copyTo(bytes, KEY_AT - HASH_BYTES);
        // A hash of 0 would mean that there is none, and the least int has the same partition.
        int hash = Math.abs(Data.partitionHash(bytes, KEY_AT - HASH_BYTES, key.length()));
        bytes.putInt(0, Integer.reverseBytes(hash == 0 ? Integer.MIN_VALUE : hash));
        bytes.putInt(Data.HEADER_BYTES, 2 * keyBytes + (serial == NO_SERIAL ? 0 : 1));
        if (value != null) {
            bytes.put(KEY_AT + keyBytes, value.buffer(), value.frameOffset() + HASH_BYTES, valueBytes);
        }
        if (serial != NO_SERIAL) {
            bytes.putLong(length - Long.BYTES, serial);
        }
        return new Pair(bytes, length);
    }

    static Pair of(byte[] entryKey) {
        Pair pair = new Pair(HeapMessageWriter.littleEndian(entryKey), entryKey.length);
        if (entryKey.length < KEY_AT || Math.min(pair.keyLength(), pair.valueLength()) < Data.HEADER_BYTES) {
            throw new IllegalArgumentException("An entry of a multimap has a malformed key");
        }
        return pair;
    }

    /** Of the serialized form, like the next. */
    int keyLength() {
        return HASH_BYTES + keyBytes();
    }

    int valueLength() {
        return HASH_BYTES + length - KEY_AT - keyBytes() - (hasSerial() ? Long.BYTES : 0);
    }

    long serial() {
        return hasSerial() ? bytes.getLong(length - Long.BYTES) : NO_SERIAL;
    }

    long keyHash(long seed) {
        return Bytes.hash(seed, 0, bytes, KEY_AT, keyBytes());
    }

    /** Of the key and the value together. */
    long pairHash(long seed) {
        return Bytes.hash(seed, keyBytes(), bytes, KEY_AT, keyBytes() + valueLength() - HASH_BYTES);
    }

    ByteBuffer copyKey(ByteBuffer target, int offset) {
        return target.putInt(offset, 0).put(offset + HASH_BYTES, bytes, KEY_AT, keyBytes());
    }

    ByteBuffer copyValue(ByteBuffer target, int offset) {
        return target.putInt(offset, 0)
                .put(offset + HASH_BYTES, bytes, KEY_AT + keyBytes(), valueLength() - HASH_BYTES);
    }

    private int keyBytes() {
        return bytes.getInt(Data.HEADER_BYTES) >>> 1;
    }

    private boolean hasSerial() {
        return (bytes.getInt(Data.HEADER_BYTES) & 1) != 0;
    }
}
