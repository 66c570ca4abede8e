package io.filbert.protocol;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Writes messages to an array. */
public final class HeapMessageWriter extends MessageWriter {
    private static final int FIRST_CAPACITY = 256;

    public HeapMessageWriter() {
        this(FIRST_CAPACITY);
    }

    public HeapMessageWriter(int capacityBytes) {
        super(littleEndian(new byte[capacityBytes]));
    }

    public static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The array itself, of which {@link #position} bytes are written. */
    @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
    public byte[] array() {
        return buffer.array();
    }

    public byte[] toArray() {
        return copy(position);
    }

    @Override
    protected void grow(int moreBytes) {
        buffer = littleEndian(copy(Math.max(2 * position, position + moreBytes)));
    }

    private byte[] copy(int length) {
        return Arrays.copyOf(array(), length);
    }
}
