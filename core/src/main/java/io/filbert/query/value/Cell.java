package io.filbert.query.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.filbert.protocol.Scalars;
import io.filbert.protocol.TypeId;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Date;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One value of an attribute. Readers fill the same cell again and again, so numbers and text make no garbage. */
public final class Cell implements Comparable<Cell> {
    private static final long GOLDEN = 0x9e3779b97f4a7c15L;
    private static final double EXACT_DOUBLES = 0x1p53;

    public ValueKind kind = ValueKind.NULL;

    /** Of a null: whether it only stands for a missing parent or an empty array. Aggregators skip those. */
    public boolean isPlaceholder;

    /** An integral number, a boolean, a char, or the bits of a double. */
    public long bits;

    public char[] text = {};
    public int textLength;

    private int numberType;

    /** Meaningful for the kinds from {@link ValueKind#BIG_INTEGER} on. */
    private @Nullable Object object;

    public static Cell of(@Nullable Object value) {
        return new Cell().setObject(value);
    }

    /** Reads a scalar, as {@link Scalars#read} does. */
    public Cell read(ByteBuffer in, int type, int at) {
        return switch (type) {
            case TypeId.NULL -> setNull();
            case TypeId.BYTE -> setIntegral(type, in.get(at));
            case TypeId.SHORT -> setIntegral(type, in.getShort(at));
            case TypeId.INT -> setIntegral(type, in.getInt(at));
            case TypeId.LONG -> setIntegral(type, in.getLong(at));
            case TypeId.FLOAT -> setFloating(type, in.getFloat(at));
            case TypeId.DOUBLE -> setFloating(type, in.getDouble(at));
            case TypeId.BOOLEAN -> setBoolean(in.get(at) != 0);
            case TypeId.STRING ->
                in.getInt(at) == -1
                        ? setNull()
                        : setUtf8(DataBuffer.arrayOf(in), at + Integer.BYTES, Scalars.count(in, at));
            case TypeId.BIG_INTEGER, TypeId.BIG_DECIMAL -> {
                Decimals.checkDigits(2L * Scalars.count(in, at));
                Object number = Scalars.read(in, type, at);
                yield setObject(number instanceof BigDecimal decimal ? Decimals.checked(decimal) : number);
            }
            default -> setObject(Scalars.read(in, type, at));
        };
    }

    public Cell setNull() {
        kind = ValueKind.NULL;
        isPlaceholder = false;
        return this;
    }

    public Cell setPlaceholder() {
        setNull().isPlaceholder = true;
        return this;
    }

    public Cell setIntegral(int type, long value) {
        numberType = type;
        return setBits(ValueKind.INTEGRAL, value);
    }

    public Cell setFloating(int type, double value) {
        numberType = type;
        return setBits(ValueKind.FLOATING, Double.doubleToLongBits(value));
    }

    public Cell setBoolean(boolean value) {
        return setBits(ValueKind.BOOLEAN, value ? 1 : 0);
    }

    public Cell setText(char[] chars, int length) {
        System.arraycopy(chars, 0, textFor(length), 0, length);
        return this;
    }

    private Cell setUtf8(byte[] bytes, int from, int length) {
        char[] chars = textFor(length);
        for (int i = 0; i < length; i++) {
            if (bytes[from + i] < 0) {
                return setObject(new String(bytes, from, length, UTF_8));
            }
            chars[i] = (char) bytes[from + i];
        }
        return this;
    }

    public Cell setNestedJson(Serialized json) {
        object = json;
        return setBits(ValueKind.NESTED_JSON, 0);
    }

    public Cell setObject(@Nullable Object value) {
        if (value == null) {
            return setNull();
        } else if (value instanceof String string) {
            string.getChars(0, string.length(), textFor(string.length()), 0);
            return this;
        } else if (value instanceof Boolean flag) {
            return setBoolean(flag);
        } else if (value instanceof Character character) {
            return setBits(ValueKind.CHAR, character);
        } else if (value instanceof Double || value instanceof Float) {
            return setFloating(value instanceof Float ? TypeId.FLOAT : TypeId.DOUBLE, ((Number) value).doubleValue());
        } else if (value instanceof Long || value instanceof Integer) {
            return setIntegral(value instanceof Long ? TypeId.LONG : TypeId.INT, ((Number) value).longValue());
        } else if (value instanceof Short || value instanceof Byte) {
            return setIntegral(value instanceof Short ? TypeId.SHORT : TypeId.BYTE, ((Number) value).longValue());
        }
        object = value;
        return setBits(kindOf(value), 0);
    }

    public double real() {
        return kind == ValueKind.FLOATING ? Double.longBitsToDouble(bits) : (double) bits;
    }

    /** Whether it is a number that a long holds exactly. Negative zero is not. */
    public boolean isWhole() {
        return kind == ValueKind.INTEGRAL || (kind == ValueKind.FLOATING && compareNumbers((long) real(), real()) == 0);
    }

    public long whole() {
        return kind == ValueKind.FLOATING ? (long) real() : bits;
    }

    public @Nullable Object toObject() {
        return switch (kind) {
            case NULL -> null;
            case INTEGRAL, FLOATING -> toNumber();
            case TEXT -> new String(text, 0, textLength);
            case BOOLEAN -> bits != 0;
            case CHAR -> (char) bits;
            default -> object;
        };
    }

    /** Only within a kind. Decimals are the same if their values are, and dates if their instants are. */
    public boolean isSame(Cell other) {
        return kind == other.kind
                && switch (kind) {
                    case NULL -> true;
                    case INTEGRAL, FLOATING, BOOLEAN, CHAR -> bits == other.bits;
                    case TEXT -> Arrays.equals(text, 0, textLength, other.text, 0, other.textLength);
                    case BIG_DECIMAL, DATE -> compareTo(other) == 0;
                    default -> Objects.equals(object, other.object);
                };
    }

    /** Agrees with {@link #isSame}, and is good in its top bits. */
    @SuppressWarnings("JavaUtilDate")
    public long hash() {
        long hash = switch (kind) {
            case NULL, NESTED_JSON -> 0;
            case INTEGRAL, FLOATING, BOOLEAN, CHAR -> bits;
            case TEXT -> hashText();
            case BIG_DECIMAL -> Decimals.hash((BigDecimal) requireNonNull(object));
            case DATE -> ((Date) requireNonNull(object)).getTime();
            default -> Objects.hashCode(object);
        };
        return mix(hash);
    }

    public static long mix(long number) {
        long mixed = (number ^ (number >>> Integer.SIZE)) * GOLDEN;
        return (mixed ^ (mixed >>> 29)) * GOLDEN;
    }

    /** Compares two values that are not null. Numbers compare by value, and strings by UTF-16 unit. */
    @Override
    public int compareTo(Cell other) {
        if (kind != other.kind) {
            checkComparableWith(other.kind);
            if (kind.isBigNumber() || other.kind.isBigNumber()) {
                return Decimals.compare((Number) requireNonNull(toObject()), (Number) requireNonNull(other.toObject()));
            }
            return kind == ValueKind.INTEGRAL
                    ? compareNumbers(bits, other.real())
                    : -compareNumbers(other.bits, real());
        }
        return switch (kind) {
            case INTEGRAL, BOOLEAN, CHAR -> Long.compare(bits, other.bits);
            case FLOATING -> Double.compare(real(), other.real());
            case TEXT -> Arrays.compare(text, 0, textLength, other.text, 0, other.textLength);
            case DATE -> Dates.compare((Date) requireNonNull(object), (Date) requireNonNull(other.object));
            default -> compareObjects(requireNonNull(object), requireNonNull(other.object));
        };
    }

    public void checkComparableWith(ValueKind other) {
        if (kind != other && !(kind.isAnyNumber() && other.isAnyNumber())) {
            throw Errors.wrongType(this + " cannot be compared with a value of the kind '" + other.label() + "'");
        }
    }

    @Override
    public String toString() {
        return Errors.quote(toObject()) + " (" + kind.label() + ")";
    }

    private Cell setBits(ValueKind newKind, long newBits) {
        kind = newKind;
        bits = newBits;
        return this;
    }

    private char[] textFor(int length) {
        if (text.length < length) {
            text = new char[Math.max(length, 2 * text.length)];
        }
        kind = ValueKind.TEXT;
        textLength = length;
        return text;
    }

    private long hashText() {
        long hash = textLength;
        for (int i = 0; i < textLength; i++) {
            hash = Long.rotateLeft((hash + text[i]) * GOLDEN, 23);
        }
        return hash;
    }

    private Object toNumber() {
        return switch (numberType) {
            case TypeId.BYTE -> Byte.valueOf((byte) bits);
            case TypeId.SHORT -> Short.valueOf((short) bits);
            case TypeId.INT -> Integer.valueOf((int) bits);
            case TypeId.LONG -> Long.valueOf(bits);
            case TypeId.FLOAT -> Float.valueOf((float) real());
            default -> Double.valueOf(real());
        };
    }

    /** In the order of {@link Double#compare}, without rounding the long. */
    private static int compareNumbers(long whole, double real) {
        if (Math.abs(real) < EXACT_DOUBLES) {
            return Double.compare((double) whole, real);
        }
        if (real < 0x1p63) {
            return real < -0x1p63 ? 1 : Long.compare(whole, (long) real);
        }
        return -1;
    }

    @SuppressWarnings("unchecked")
    private static int compareObjects(Object first, Object second) {
        try {
            return ((Comparable<Object>) first).compareTo(second);
        } catch (ClassCastException e) {
            throw Errors.wrongType(Errors.quote(first) + " cannot be compared with " + Errors.quote(second));
        }
    }

    private static ValueKind kindOf(Object value) {
        if (value instanceof BigDecimal) {
            return ValueKind.BIG_DECIMAL;
        } else if (value instanceof BigInteger) {
            return ValueKind.BIG_INTEGER;
        } else if (value instanceof UUID) {
            return ValueKind.UUID;
        } else if (value instanceof Date) {
            return ValueKind.DATE;
        } else if (value instanceof LocalDate) {
            return ValueKind.LOCAL_DATE;
        } else if (value instanceof LocalTime) {
            return ValueKind.LOCAL_TIME;
        } else if (value instanceof LocalDateTime) {
            return ValueKind.LOCAL_DATE_TIME;
        }
        return value instanceof OffsetDateTime ? ValueKind.OFFSET_DATE_TIME : ValueKind.OTHER;
    }
}
