package io.filbert.client.internal.serial;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.client.serialization.ObjectDataOutput;
import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.Scalars;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growing, big-endian buffer for one key or value. */
final class Output implements ObjectDataOutput {
    static final int NULL_LENGTH = -1;

    /** How deep objects may lie in each other, in reading too. It turns a cycle into an error. */
    static final int MAX_DEPTH = 200;

    private final Serialization serialization;
    private byte[] bytes = new byte[128];
    private ByteBuffer buffer = ByteBuffer.wrap(bytes);
    private int depth;

    Output(Serialization serialization) {
        this.serialization = serialization;
    }

    int position() {
        return buffer.position();
    }

    /** Leaves so many zero bytes to be filled in, and returns where they begin. */
    int skip(int count) {
        int at = position();
        room(count).position(at + count);
        return at;
    }

    /** Goes to bytes that were skipped, or back to the end, and returns the position before. */
    int moveTo(int position) {
        int before = position();
        buffer.position(position);
        return before;
    }

    void setBit(int position, int bit) {
        bytes[position + bit / Byte.SIZE] |= (byte) (1 << (bit % Byte.SIZE));
    }

    void writeScalar(int type, Object value) {
        Scalars.write(type, value, this::room);
    }

    void enter() {
        if (++depth > MAX_DEPTH) {
            throw new SerializationException("An object contains itself, or has more than " + MAX_DEPTH + " levels");
        }
    }

    void leave() {
        depth--;
    }

    byte[] toArray() {
        return Arrays.copyOf(bytes, position());
    }

    @Override
    public void writeBoolean(boolean value) {
        writeByte(value ? 1 : 0);
    }

    @Override
    public void writeByte(int value) {
        room(Byte.BYTES).put((byte) value);
    }

    @Override
    public void writeChar(int value) {
        writeShort(value);
    }

    @Override
    public void writeShort(int value) {
        room(Short.BYTES).putShort((short) value);
    }

    @Override
    public void writeInt(int value) {
        room(Integer.BYTES).putInt(value);
    }

    @Override
    public void writeLong(long value) {
        room(Long.BYTES).putLong(value);
    }

    @Override
    public void writeFloat(float value) {
        writeInt(Float.floatToIntBits(value));
    }

    @Override
    public void writeDouble(double value) {
        writeLong(Double.doubleToLongBits(value));
    }

    @Override
    public void writeString(@Nullable String value) {
        writeByteArray(value == null ? null : value.getBytes(UTF_8));
    }

    @Override
    public void writeByteArray(byte @Nullable [] value) {
        writeInt(value == null ? NULL_LENGTH : value.length);
        if (value != null) {
            write(value);
        }
    }

    @Override
    public void writeIntArray(int @Nullable [] items) {
        writeArray(items);
    }

    @Override
    public void writeLongArray(long @Nullable [] items) {
        writeArray(items);
    }

    @Override
    public void writeDoubleArray(double @Nullable [] items) {
        writeArray(items);
    }

    @Override
    public void writeFloatArray(float @Nullable [] items) {
        writeArray(items);
    }

    @Override
    public void writeBooleanArray(boolean @Nullable [] items) {
        writeArray(items);
    }

    @Override
    public void writeStringArray(String @Nullable [] items) {
        writeArray(items);
    }

    @Override
    public void write(byte[] value) {
        room(value.length).put(value);
    }

    @Override
    public void writeObject(@Nullable Object value) {
        enter();
        serialization.write(this, value);
        leave();
    }

    private void writeArray(@Nullable Object items) {
        try {
            if (items == null) {
                writeInt(NULL_LENGTH);
            } else {
                BuiltIns.of(items.getClass()).write(this, items);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the buffer, which growing replaces. */
    private ByteBuffer room(int count) {
        if (count > buffer.remaining()) {
            int position = position();
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, Math.addExact(position, count)));
            buffer = ByteBuffer.wrap(bytes).position(position);
        }
        return buffer;
    }
}
