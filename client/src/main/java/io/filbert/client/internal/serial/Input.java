package io.filbert.client.internal.serial;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.client.serialization.ObjectDataInput;
import io.filbert.client.serialization.SerializationException;
import io.filbert.protocol.Scalars;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads one key or value in place. No length in it can make the reader allocate more than its bytes justify. */
final class Input implements ObjectDataInput {
    final ByteBuffer buffer;

    private final Serialization serialization;
    private final byte[] bytes;
    private int depth;

    /** Offsets could name the same bytes again and again. */
    private int objectsLeft;

    Input(Serialization serialization, byte[] bytes, int offset, int length) {
        this.serialization = serialization;
        this.bytes = bytes;
        buffer = ByteBuffer.wrap(bytes, offset, length);
        objectsLeft = length;
    }

    /** Reads the number of items that follow, each of which has at least so many bits. */
    int readCount(int minItemBits) {
        int count = readInt();
        if (count < 0 || (long) count * minItemBits > (long) buffer.remaining() * Byte.SIZE) {
            throw new SerializationException("A length of " + count + " with " + buffer.remaining() + " bytes left");
        }
        return count;
    }

    Object readScalar(int type) {
        int at = buffer.position();
        Object value = Scalars.read(buffer, type, at);
        buffer.position(at + Scalars.size(buffer, type, at));
        return value;
    }

    void enter() {
        if (--objectsLeft < 0) {
            throw new SerializationException("The objects in a value overlap");
        }
        if (++depth > Output.MAX_DEPTH) {
            throw new SerializationException("An object has more than " + Output.MAX_DEPTH + " levels");
        }
    }

    void leave() {
        depth--;
    }

    ClassLoader classLoader() {
        return serialization.classLoader;
    }

    /** The bytes that are left. The caller moves the buffer on by what it has read. */
    InputStream rest() {
        return new ByteArrayInputStream(bytes, buffer.position(), buffer.remaining());
    }

    @Override
    public boolean readBoolean() {
        return buffer.get() != 0;
    }

    @Override
    public byte readByte() {
        return buffer.get();
    }

    @Override
    public char readChar() {
        return buffer.getChar();
    }

    @Override
    public short readShort() {
        return buffer.getShort();
    }

    @Override
    public int readInt() {
        return buffer.getInt();
    }

    @Override
    public long readLong() {
        return buffer.getLong();
    }

    @Override
    public float readFloat() {
        return buffer.getFloat();
    }

    @Override
    public double readDouble() {
        return buffer.getDouble();
    }

    @Override
    public @Nullable String readString() {
        return skipNull() ? null : string();
    }

    @Override
    public byte @Nullable [] readByteArray() {
        return skipNull() ? null : byteArray();
    }

    @Override
    public int @Nullable [] readIntArray() {
        return readArray(int[].class);
    }

    @Override
    public long @Nullable [] readLongArray() {
        return readArray(long[].class);
    }

    @Override
    public double @Nullable [] readDoubleArray() {
        return readArray(double[].class);
    }

    @Override
    public float @Nullable [] readFloatArray() {
        return readArray(float[].class);
    }

    @Override
    public boolean @Nullable [] readBooleanArray() {
        return readArray(boolean[].class);
    }

    @Override
    public String @Nullable [] readStringArray() {
        return readArray(String[].class);
    }

    String string() {
        int length = readCount(Byte.SIZE);
        buffer.position(buffer.position() + length);
        return new String(bytes, buffer.position() - length, length, UTF_8);
    }

    byte[] byteArray() {
        byte[] array = new byte[readCount(Byte.SIZE)];
        readFully(array);
        return array;
    }

    @Override
    public void readFully(byte[] target) {
        buffer.get(target);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> @Nullable T readObject() {
        enter();
        Object value = serialization.read(this);
        leave();
        return (T) value;
    }

    private <A> @Nullable A readArray(Class<A> type) {
        try {
            return skipNull() ? null : BuiltIns.of(type).reader().read(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean skipNull() {
        boolean isNull = buffer.getInt(buffer.position()) == Output.NULL_LENGTH;
        buffer.position(buffer.position() + (isNull ? Integer.BYTES : 0));
        return isNull;
    }
}
