package io.filbert.query.value;

import io.filbert.protocol.Data;
import io.filbert.protocol.RequestException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/** Hazelcast's type ids, and the big-endian payloads of the scalar ones. */
public final class Types {
    public static final int NULL = 0;
    public static final int PORTABLE = -1;
    public static final int DATA_SERIALIZABLE = -2;
    public static final int BYTE = -3;
    public static final int BOOLEAN = -4;
    public static final int CHAR = -5;
    public static final int SHORT = -6;
    public static final int INT = Data.TYPE_INT;
    public static final int LONG = Data.TYPE_LONG;
    public static final int FLOAT = -9;
    public static final int DOUBLE = -10;
    public static final int STRING = Data.TYPE_STRING;
    public static final int UUID_TYPE = -21;
    public static final int DATE = -25;
    public static final int BIG_INTEGER = -26;
    public static final int BIG_DECIMAL = -27;
    public static final int OBJECT_ARRAY = -28;
    public static final int LOCAL_DATE = -51;
    public static final int LOCAL_TIME = -52;
    public static final int LOCAL_DATE_TIME = -53;
    public static final int OFFSET_DATE_TIME = -54;
    public static final int COMPACT = Data.TYPE_COMPACT;
    public static final int JSON = Data.TYPE_JSON;

    /** What to add to a type from {@link #BYTE} to {@link #STRING} for that of its array. */
    public static final int TO_ARRAY = -9;

    /** Arithmetic on larger numbers would hold up a shard. */
    public static final int MAX_DIGITS = 2000;

    private static final int MAX_BIG_BYTES = MAX_DIGITS / 2;
    private static final int TIME_BYTES = 3 + Integer.BYTES;
    private static final int DATE_BYTES = Integer.BYTES + 2;

    public static final Map<Class<?>, Integer> SCALARS = Map.ofEntries(
            Map.entry(Byte.class, BYTE),
            Map.entry(Boolean.class, BOOLEAN),
            Map.entry(Character.class, CHAR),
            Map.entry(Short.class, SHORT),
            Map.entry(Integer.class, INT),
            Map.entry(Long.class, LONG),
            Map.entry(Float.class, FLOAT),
            Map.entry(Double.class, DOUBLE),
            Map.entry(String.class, STRING),
            Map.entry(UUID.class, UUID_TYPE),
            Map.entry(Date.class, DATE),
            Map.entry(BigInteger.class, BIG_INTEGER),
            Map.entry(BigDecimal.class, BIG_DECIMAL),
            Map.entry(LocalDate.class, LOCAL_DATE),
            Map.entry(LocalTime.class, LOCAL_TIME),
            Map.entry(LocalDateTime.class, LOCAL_DATE_TIME),
            Map.entry(OffsetDateTime.class, OFFSET_DATE_TIME));

    public static final Map<Class<?>, Integer> CONTAINERS = Map.ofEntries(
            Map.entry(byte[].class, BYTE + TO_ARRAY),
            Map.entry(boolean[].class, BOOLEAN + TO_ARRAY),
            Map.entry(char[].class, CHAR + TO_ARRAY),
            Map.entry(short[].class, SHORT + TO_ARRAY),
            Map.entry(int[].class, INT + TO_ARRAY),
            Map.entry(long[].class, LONG + TO_ARRAY),
            Map.entry(float[].class, FLOAT + TO_ARRAY),
            Map.entry(double[].class, DOUBLE + TO_ARRAY),
            Map.entry(String[].class, STRING + TO_ARRAY),
            Map.entry(Object[].class, OBJECT_ARRAY),
            Map.entry(ArrayList.class, -29),
            Map.entry(LinkedList.class, -30),
            Map.entry(HashMap.class, -32),
            Map.entry(LinkedHashMap.class, -35),
            Map.entry(TreeMap.class, -36),
            Map.entry(HashSet.class, -37),
            Map.entry(TreeSet.class, -38),
            Map.entry(LinkedHashSet.class, -39));

    private Types() {}

    /** The type id of a value, or {@link #NULL} if it is no scalar. */
    public static int scalarTypeOf(Object value) {
        return SCALARS.getOrDefault(value.getClass(), NULL);
    }

    /** Whether a type is one of the arrays and collections that are known here. */
    public static boolean isBuiltIn(int type) {
        return type == JSON || CONTAINERS.containsValue(type);
    }

    public static int of(byte[] data) {
        return ByteBuffer.wrap(data).getInt(Data.TYPE_OFFSET);
    }

    public static boolean isScalar(int type) {
        return type == NULL
                || (type <= BYTE && type >= STRING)
                || type == UUID_TYPE
                || (type <= DATE && type >= BIG_DECIMAL)
                || (type <= LOCAL_DATE && type >= OFFSET_DATE_TIME);
    }

    /** The bytes of a scalar's payload, or of a JSON value's. */
    public static int size(ByteBuffer in, int type, int at) {
        return switch (type) {
            case NULL -> 0;
            case BYTE, BOOLEAN -> 1;
            case CHAR, SHORT -> Short.BYTES;
            case INT, FLOAT -> Integer.BYTES;
            case LONG, DOUBLE, DATE -> Long.BYTES;
            case UUID_TYPE -> 2 * Long.BYTES;
            case LOCAL_DATE -> DATE_BYTES;
            case LOCAL_TIME -> TIME_BYTES;
            case LOCAL_DATE_TIME -> DATE_BYTES + TIME_BYTES;
            case OFFSET_DATE_TIME -> DATE_BYTES + TIME_BYTES + Integer.BYTES;
            case BIG_DECIMAL -> 2 * Integer.BYTES + count(in, at);
            default -> Integer.BYTES + (in.getInt(at) == -1 ? 0 : count(in, at));
        };
    }

    /** Reads a count of things that follow it, each of at least a byte. */
    public static int count(ByteBuffer in, int at) {
        return Objects.checkIndex(in.getInt(at), in.limit() - at - Integer.BYTES + 1);
    }

    /** Reads a scalar. Bad bytes end in an IndexOutOfBoundsException or a DateTimeException. */
    public static Cell read(ByteBuffer in, int type, int at, Cell cell) {
        return switch (type) {
            case NULL -> cell.setNull();
            case BYTE -> cell.setIntegral(BYTE, in.get(at));
            case SHORT -> cell.setIntegral(SHORT, in.getShort(at));
            case INT -> cell.setIntegral(INT, in.getInt(at));
            case LONG -> cell.setIntegral(LONG, in.getLong(at));
            case FLOAT -> cell.setFloating(FLOAT, in.getFloat(at));
            case DOUBLE -> cell.setFloating(DOUBLE, in.getDouble(at));
            case BOOLEAN -> cell.setBoolean(in.get(at) != 0);
            case STRING ->
                in.getInt(at) == -1
                        ? cell.setNull()
                        : cell.setUtf8(DataBuffer.arrayOf(in), at + Integer.BYTES, count(in, at));
            default -> cell.setObject(readObject(in, type, at));
        };
    }

    /** Reads one of the types from {@link #LOCAL_DATE} on. Portable gives a year two bytes, and the others four. */
    public static Object readTemporal(ByteBuffer in, int type, int at, int yearBytes) {
        if (type == LOCAL_TIME) {
            return readTime(in, at);
        }
        int year = yearBytes == Short.BYTES ? in.getShort(at) : in.getInt(at);
        LocalDate date = LocalDate.of(year, in.get(at + yearBytes), in.get(at + yearBytes + 1));
        if (type == LOCAL_DATE) {
            return date;
        }
        LocalDateTime local = date.atTime(readTime(in, at + yearBytes + 2));
        return type == LOCAL_DATE_TIME
                ? local
                : local.atOffset(ZoneOffset.ofTotalSeconds(in.getInt(at + yearBytes + 2 + TIME_BYTES)));
    }

    public static BigDecimal checked(BigDecimal number) {
        if (Math.abs((long) number.scale()) > MAX_DIGITS) {
            throw tooManyDigits();
        }
        return number;
    }

    static RequestException tooManyDigits() {
        return Errors.query("A number in a query may have about " + MAX_DIGITS + " digits, and no larger exponent");
    }

    @SuppressWarnings("JavaUtilDate")
    private static Object readObject(ByteBuffer in, int type, int at) {
        return switch (type) {
            case CHAR -> in.getChar(at);
            case UUID_TYPE -> new UUID(in.getLong(at), in.getLong(at + Long.BYTES));
            case DATE -> new Date(in.getLong(at));
            case BIG_INTEGER -> readBigInteger(in, at);
            case BIG_DECIMAL ->
                checked(new BigDecimal(readBigInteger(in, at), in.getInt(at + Integer.BYTES + count(in, at))));
            default -> readTemporal(in, type, at, Integer.BYTES);
        };
    }

    private static BigInteger readBigInteger(ByteBuffer in, int at) {
        int length = count(in, at);
        if (length > MAX_BIG_BYTES) {
            throw tooManyDigits();
        }
        return length == 0 ? BigInteger.ZERO : new BigInteger(DataBuffer.arrayOf(in), at + Integer.BYTES, length);
    }

    private static LocalTime readTime(ByteBuffer in, int at) {
        return LocalTime.of(in.get(at), in.get(at + 1), in.get(at + 2), in.getInt(at + 3));
    }
}
