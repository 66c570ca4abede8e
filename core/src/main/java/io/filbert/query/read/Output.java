package io.filbert.query.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.memory.HeapShare;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.query.value.ArrayValue;
import io.filbert.query.value.Errors;
import io.filbert.query.value.Serialized;
import io.filbert.query.value.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Date;
import java.util.UUID;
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

    public static byte[] entry(byte[] key, byte[] value) {
        return data().builtIn(MAP_FACTORY, MAP_ENTRY_CLASS)
                .embed(key)
                .embed(value)
                .toArray();
    }

    /** Begins an object of one of Hazelcast's own classes. */
    public Output builtIn(int factory, int classId) {
        room(1 + 3 * Integer.BYTES)
                .putInt(Types.DATA_SERIALIZABLE)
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
            return putInt(Types.NULL);
        } else if (value instanceof Serialized whole) {
            return embed(whole.data);
        } else if (value instanceof ArrayValue items) {
            return array(items, reader);
        }
        int type = Types.scalarTypeOf(value);
        if (type == Types.NULL) {
            return embed(reader.userCode().serialize(value));
        }
        putInt(type).payload(type, value);
        return this;
    }

    /** The type id and payload of a whole serialized object. */
    public Output embed(byte[] data) {
        int type = Types.of(data);
        putInt(type);
        if (type != Types.PORTABLE) {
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
            if (items.type() == Types.OBJECT_ARRAY) {
                object(item, reader);
            } else if (item == null) {
                putInt(-1);
            } else {
                payload(items.type() - Types.TO_ARRAY, item);
            }
        }
        return this;
    }

    @SuppressWarnings("JavaUtilDate")
    private void payload(int type, Object value) {
        room(2 * Long.BYTES + 1);
        switch (type) {
            case Types.BYTE -> out.put((Byte) value);
            case Types.BOOLEAN -> out.put((byte) ((Boolean) value ? 1 : 0));
            case Types.CHAR -> out.putChar((Character) value);
            case Types.SHORT -> out.putShort((Short) value);
            case Types.INT -> out.putInt((Integer) value);
            case Types.LONG -> out.putLong((Long) value);
            case Types.FLOAT -> out.putFloat((Float) value);
            case Types.DOUBLE -> out.putDouble((Double) value);
            case Types.STRING -> putBytes(((String) value).getBytes(UTF_8));
            case Types.UUID_TYPE ->
                out.putLong(((UUID) value).getMostSignificantBits()).putLong(((UUID) value).getLeastSignificantBits());
            case Types.DATE -> out.putLong(((Date) value).getTime());
            case Types.BIG_INTEGER -> putBytes(((BigInteger) value).toByteArray());
            case Types.BIG_DECIMAL ->
                putBytes(((BigDecimal) value).unscaledValue().toByteArray()).putInt(((BigDecimal) value).scale());
            default -> putTemporal(value);
        }
    }

    private void putTemporal(Object value) {
        if (value instanceof LocalDate date) {
            out.putInt(date.getYear()).put((byte) date.getMonthValue()).put((byte) date.getDayOfMonth());
        } else if (value instanceof LocalTime time) {
            out.put((byte) time.getHour())
                    .put((byte) time.getMinute())
                    .put((byte) time.getSecond())
                    .putInt(time.getNano());
        } else if (value instanceof LocalDateTime local) {
            putTemporal(local.toLocalDate());
            putTemporal(local.toLocalTime());
        } else {
            putTemporal(((OffsetDateTime) value).toLocalDateTime());
            out.putInt(((OffsetDateTime) value).getOffset().getTotalSeconds());
        }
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
