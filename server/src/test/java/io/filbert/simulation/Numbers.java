package io.filbert.simulation;

import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.TypeId;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Keys and values are numbers, serialized as arrays of bytes. The value 0 stands for no entry.
 *
 * <pre>
 * | partition hash: 4 | type id: 4 | length: 4 | number: 4 | padding |
 * </pre>
 */
final class Numbers {
    private static final int NUMBER_OFFSET = Data.HEADER_BYTES + Integer.BYTES;

    private Numbers() {}

    /** A key of partition {@code number % partitionCount}. */
    static byte[] key(int number, int partitionCount) {
        return serialize(number + partitionCount, number, 0);
    }

    /** Its length follows from the number, so that some are large. */
    static byte[] value(int number) {
        return serialize(0, number, number % 41 == 0 ? 700 : number % 5);
    }

    static int in(ByteBuffer serialized, int offset) {
        return serialized.duplicate().order(ByteOrder.BIG_ENDIAN).getInt(offset + NUMBER_OFFSET);
    }

    static int in(Value value) {
        ByteBuffer bytes = littleEndian(value.length());
        value.copyTo(bytes, 0);
        return in(bytes, 0);
    }

    static int in(EntryRecord entry) {
        ByteBuffer bytes = littleEndian(entry.valueLength());
        entry.copyValue(bytes, 0);
        return in(bytes, 0);
    }

    static int inKeyOf(EntryRecord entry) {
        ByteBuffer bytes = littleEndian(entry.keyLength());
        entry.copyKey(bytes, 0);
        return in(bytes, 0);
    }

    private static ByteBuffer littleEndian(int length) {
        return HeapMessageWriter.littleEndian(new byte[length]);
    }

    private static byte[] serialize(int partitionHash, int number, int padding) {
        return ByteBuffer.allocate(NUMBER_OFFSET + Integer.BYTES + padding)
                .putInt(partitionHash)
                .putInt(TypeId.BYTE_ARRAY)
                .putInt(Integer.BYTES + padding)
                .putInt(number)
                .array();
    }
}
