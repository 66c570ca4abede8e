package io.filbert.query.value;

import io.filbert.failure.JavaHeap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The bytes of a key or value while it is read. Stored ones are copied here, since the JSON parser needs an array. */
public final class DataBuffer {
    private static final int FIRST_BYTES = 512;
    private static final int MAX_SPARE_BYTES = 64 << 10;

    private ByteBuffer bigEndian = ByteBuffer.allocate(FIRST_BYTES);
    private ByteBuffer littleEndian = bigEndian.duplicate().order(ByteOrder.LITTLE_ENDIAN);

    @SuppressWarnings("ByteBufferBackingArray") // Every buffer in this package begins where its array does.
    public static byte[] arrayOf(ByteBuffer buffer) {
        return buffer.array();
    }

    /** Returns the buffer into which a serialized object of this length has to be copied. */
    public ByteBuffer prepare(int length) {
        if (bigEndian.capacity() < length) {
            bigEndian = ByteBuffer.wrap(JavaHeap.allocate(length + Math.min(length / 8, MAX_SPARE_BYTES)));
            littleEndian = bigEndian.duplicate().order(ByteOrder.LITTLE_ENDIAN);
        }
        bigEndian.limit(length);
        return littleEndian;
    }

    /** Big-endian, and limited to the object, so that no bad offset reads an earlier one. */
    public ByteBuffer bytes() {
        return bigEndian;
    }
}
