package io.filbert.query.read;

import io.filbert.memory.HeapShare;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.ArrayValue;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Serializes what queries return, and their partial results, as Hazelcast would: big-endian. */
public final class Output {
    /** The most that one projection, aggregate or page may take, on the Java heap or serialized. */
    public static final int MAX_BYTES = HeapShare.of(64 << 20);

    private static final int MAP_FACTORY = -4;
    private static final int MAP_ENTRY_CLASS = 120;

    private ByteBuffer out = ByteBuffer.allocate(64);

    /** Begins a serialized object, which an {@link #object} then completes. */
    public static Output data() {
        return new Output().putInt(0);
    }

    public static byte[] dataOf(@Nullable Object value, EntryReader reader) {
        return value instanceof Serialized whole
                ? whole.data
                : data().object(value, reader).toArray();
    }

    /** Whether it is serialized without user code. */
    static boolean isScalar(@Nullable Object value) {
        return value == null
                || (TypeId.of(value.getClass()) != TypeId.NULL && TypeId.isScalar(TypeId.of(value.getClass())));
    }

    public static byte[] entry(byte[] key, byte[] value) {
        return data().builtIn(MAP_FACTORY, MAP_ENTRY_CLASS)
                .embed(key)
                .embed(value)
                .toArray();
    }

    /** Begins an object of one of Hazelcast's own classes. */
    public Output builtIn(int factory, int classId) {
        room(1 + 3 * Integer.BYTES)
                .putInt(TypeId.DATA_SERIALIZABLE)
                .put((byte) 1)
                .putInt(factory)
                .putInt(classId);
        return this;
    }

    public Output putInt(int number) {
        room(Integer.BYTES).putInt(number);
        return this;
    }

    public Output putLong(long number) {
        room(Long.BYTES).putLong(number);
        return this;
    }

    /** A count, then the bytes. */
    public Output putBytes(byte[] bytes) {
        room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
        return this;
    }

    /** A type id and a payload. */
    public Output object(@Nullable Object value, EntryReader reader) {
        if (value == null) {
            return putInt(TypeId.NULL);
        } else if (value instanceof Serialized whole) {
            return embed(whole.data);
        } else if (value instanceof ArrayValue items) {
            return array(items, reader);
        }
        if (!isScalar(value)) {
            return embed(reader.userCode().serialize(value));
        }
        int type = TypeId.of(value.getClass());
        putInt(type);
        Scalars.write(type, value, this::room);
        return this;
    }

    /** The type id and payload of a whole serialized object. */
    public Output embed(byte[] data) {
        int type = TypeId.of(data);
        putInt(type);
        if (type != TypeId.PORTABLE) {
            room(data.length).put(data, Data.HEADER_BYTES, data.length - Data.HEADER_BYTES);
            return this;
        }
        try {
            byte[] payload = PortableReader.payloadAt(data, out.position());
            room(payload.length).put(payload);
            return this;
        } catch (IndexOutOfBoundsException e) {
            throw new RequestException(ErrorCode.SERIALIZATION, "A Portable that the query returns is malformed");
        }
    }

    public byte[] toArray() {
        return Arrays.copyOf(out.array(), out.position());
    }

    private Output array(ArrayValue items, EntryReader reader) {
        putInt(items.type()).putInt(items.values().size());
        for (Object item : items.values()) {
            if (items.type() == TypeId.OBJECT_ARRAY) {
                object(item, reader);
            } else if (item == null) {
                putInt(-1);
            } else {
                Scalars.write(items.type() - TypeId.TO_ARRAY, item, this::room);
            }
        }
        return this;
    }

    private ByteBuffer room(int bytes) {
        if (out.remaining() < bytes) {
            long needed = (long) out.position() + bytes;
            if (needed > MAX_BYTES) {
                throw Errors.tooLarge("One result of a query", MAX_BYTES);
            }
            out = ByteBuffer.allocate((int) Math.max(needed, 2L * out.position()))
                    .put(out.flip());
        }
        return out;
    }
}
