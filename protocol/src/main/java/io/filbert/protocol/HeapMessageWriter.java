package io.filbert.protocol;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Writes messages to an array, for the rare and small ones. */
public final class HeapMessageWriter extends MessageWriter {
    private static final int FIRST_CAPACITY = 256;

    public HeapMessageWriter() {
        super(littleEndian(new byte[FIRST_CAPACITY]));
    }

    public static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    public byte[] toArray() {
        return copy(position);
    }

    @Override
    protected void grow(int moreBytes) {
        buffer = littleEndian(copy(Math.max(2 * position, position + moreBytes)));
    }

    @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
    private byte[] copy(int length) {
        return Arrays.copyOf(buffer.array(), length);
    }
}
