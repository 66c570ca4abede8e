package io.filbert.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.Objects;
import java.util.UUID;
import java.util.function.IntFunction;

/**
 * The payloads of numbers, text, UUIDs, dates and times, in big-endian buffers that wrap an array from its start. Bad
 * bytes end in an {@link IndexOutOfBoundsException} or a {@link java.time.DateTimeException}.
 */
@SuppressWarnings({"JavaUtilDate", "ByteBufferBackingArray"})
public final class Scalars {
    private static final int TIME_BYTES = 3 + Integer.BYTES;
    private static final int DATE_BYTES = Integer.BYTES + 2;

    private Scalars() {}

    /** The bytes of a scalar's payload, or of a JSON value's. */
    public static int size(ByteBuffer in, int type, int at) {
        return switch (type) {
            case TypeId.BIG_DECIMAL -> 2 * Integer.BYTES + count(in, at);
            case TypeId.STRING, TypeId.BIG_INTEGER, TypeId.JSON ->
                Integer.BYTES + (in.getInt(at) == -1 ? 0 : count(in, at));
            default -> fixedSize(type);
        };
    }

    /** The bytes of a payload that has no length in it. */
    public static int fixedSize(int type) {
        return switch (type) {
            case TypeId.BYTE, TypeId.BOOLEAN -> 1;
            case TypeId.CHAR, TypeId.SHORT -> Short.BYTES;
            case TypeId.INT, TypeId.FLOAT -> Integer.BYTES;
            case TypeId.LONG, TypeId.DOUBLE, TypeId.DATE -> Long.BYTES;
            case TypeId.UUID -> 2 * Long.BYTES;
            case TypeId.LOCAL_DATE -> DATE_BYTES;
            case TypeId.LOCAL_TIME -> TIME_BYTES;
            case TypeId.LOCAL_DATE_TIME -> DATE_BYTES + TIME_BYTES;
            case TypeId.OFFSET_DATE_TIME -> DATE_BYTES + TIME_BYTES + Integer.BYTES;
            default -> 0;
        };
    }

    /** Reads a count of things that follow it, each of at least a byte. */
    public static int count(ByteBuffer in, int at) {
        return Objects.checkIndex(in.getInt(at), in.limit() - at - Integer.BYTES + 1);
    }

    /** Reads a scalar that is not null. */
    public static Object read(ByteBuffer in, int type, int at) {
        return switch (type) {
            case TypeId.BYTE -> in.get(at);
            case TypeId.BOOLEAN -> in.get(at) != 0;
            case TypeId.CHAR -> in.getChar(at);
            case TypeId.SHORT -> in.getShort(at);
            case TypeId.INT -> in.getInt(at);
            case TypeId.LONG -> in.getLong(at);
            case TypeId.FLOAT -> in.getFloat(at);
            case TypeId.DOUBLE -> in.getDouble(at);
            case TypeId.STRING -> new String(in.array(), at + Integer.BYTES, count(in, at), UTF_8);
            case TypeId.UUID -> new UUID(in.getLong(at), in.getLong(at + Long.BYTES));
            case TypeId.DATE -> new Date(in.getLong(at));
            case TypeId.BIG_INTEGER -> readBigInteger(in, at);
            case TypeId.BIG_DECIMAL ->
                new BigDecimal(readBigInteger(in, at), in.getInt(at + Integer.BYTES + count(in, at)));
            default -> readTemporal(in, type, at, Integer.BYTES);
        };
    }

    /** Reads one of the types from {@link TypeId#LOCAL_DATE} on. Portable gives a year two bytes, and the others four. */
    public static Object readTemporal(ByteBuffer in, int type, int at, int yearBytes) {
        if (type == TypeId.LOCAL_TIME) {
            return readTime(in, at);
        }
        int year = yearBytes == Short.BYTES ? in.getShort(at) : in.getInt(at);
        LocalDate date = LocalDate.of(year, in.get(at + yearBytes), in.get(at + yearBytes + 1));
        if (type == TypeId.LOCAL_DATE) {
            return date;
        }
        LocalDateTime local = date.atTime(readTime(in, at + yearBytes + 2));
        return type == TypeId.LOCAL_DATE_TIME
                ? local
                : local.atOffset(ZoneOffset.ofTotalSeconds(in.getInt(at + yearBytes + 2 + TIME_BYTES)));
    }

    /**
     * Writes a scalar that is not null.
     *
     * @param room returns the buffer to write to, with space for so many more bytes
     */
    public static void write(int type, Object value, IntFunction<ByteBuffer> room) {
        ByteBuffer out = room.apply(fixedSize(type));
        switch (type) {
            case TypeId.BYTE -> out.put((Byte) value);
            case TypeId.BOOLEAN -> out.put((byte) ((Boolean) value ? 1 : 0));
            case TypeId.CHAR -> out.putChar((Character) value);
            case TypeId.SHORT -> out.putShort((Short) value);
            case TypeId.INT -> out.putInt((Integer) value);
            case TypeId.LONG -> out.putLong((Long) value);
            case TypeId.FLOAT -> out.putInt(Float.floatToIntBits((Float) value));
            case TypeId.DOUBLE -> out.putLong(Double.doubleToLongBits((Double) value));
            case TypeId.STRING -> writeCounted(((String) value).getBytes(UTF_8), room);
            case TypeId.UUID ->
                out.putLong(((UUID) value).getMostSignificantBits()).putLong(((UUID) value).getLeastSignificantBits());
            case TypeId.DATE -> out.putLong(((Date) value).getTime());
            case TypeId.BIG_INTEGER -> writeCounted(((BigInteger) value).toByteArray(), room);
            case TypeId.BIG_DECIMAL -> {
                writeCounted(((BigDecimal) value).unscaledValue().toByteArray(), room);
                room.apply(Integer.BYTES).putInt(((BigDecimal) value).scale());
            }
            default -> writeTemporal((TemporalAccessor) value, out);
        }
    }

    private static void writeCounted(byte[] bytes, IntFunction<ByteBuffer> room) {
        room.apply(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
    }

    private static void writeTemporal(TemporalAccessor value, ByteBuffer out) {
        if (!(value instanceof LocalTime)) {
            LocalDate date = LocalDate.from(value);
            out.putInt(date.getYear()).put((byte) date.getMonthValue()).put((byte) date.getDayOfMonth());
        }
        if (!(value instanceof LocalDate)) {
            LocalTime time = LocalTime.from(value);
            out.put((byte) time.getHour()).put((byte) time.getMinute()).put((byte) time.getSecond());
            out.putInt(time.getNano());
        }
        if (value instanceof OffsetDateTime zoned) {
            out.putInt(zoned.getOffset().getTotalSeconds());
        }
    }

    private static BigInteger readBigInteger(ByteBuffer in, int at) {
        int length = count(in, at);
        return length == 0 ? BigInteger.ZERO : new BigInteger(in.array(), at + Integer.BYTES, length);
    }

    private static LocalTime readTime(ByteBuffer in, int at) {
        return LocalTime.of(in.get(at), in.get(at + 1), in.get(at + 2), in.getInt(at + 3));
    }
}
