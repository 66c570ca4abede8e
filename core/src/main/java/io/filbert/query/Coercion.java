package io.filbert.query;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Date;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Converts an operand to the type of the attribute that it meets, by Hazelcast's rules. */
final class Coercion {
    private static final String DATE_FORMAT = "EEE MMM dd HH:mm:ss zzz yyyy";

    private Coercion() {}

    /** A number that the family cannot hold exactly keeps its own, so that nothing is rounded. */
    static Cell convert(Object operand, Family family) {
        Cell given = Cell.of(operand);
        if (given.family == family || family == Family.OTHER) {
            return given;
        }
        Object converted;
        try {
            converted = convert(operand, given, family);
        } catch (IllegalArgumentException | DateTimeException | ParseException e) {
            converted = null;
        }
        if (converted == null) {
            throw Errors.invalid("Cannot convert " + given + " for an attribute of the kind '" + family.label() + "'");
        }
        return Cell.of(converted);
    }

    private static @Nullable Object convert(Object operand, Cell given, Family family) throws ParseException {
        if (family == Family.TEXT) {
            return operand.toString();
        }
        if (operand instanceof String text) {
            return parse(text, family);
        }
        if (operand instanceof Number number) {
            return fromNumber(number, given, family);
        }
        if (family == Family.BIG_INTEGER || family == Family.BIG_DECIMAL) {
            return parse(given.family == Family.BOOLEAN ? Long.toString(given.bits) : operand.toString(), family);
        }
        return null;
    }

    private static @Nullable Object parse(String text, Family family) throws ParseException {
        if (text.length() > Types.MAX_DIGITS && family != Family.BOOLEAN) {
            return null;
        }
        return switch (family) {
            case INTEGRAL -> parseWhole(text);
            case FLOATING -> Double.valueOf(text);
            case BOOLEAN -> Boolean.valueOf(text);
            case CHAR -> text.length() == 1 ? Character.valueOf(text.charAt(0)) : null;
            case BIG_INTEGER -> new BigInteger(text);
            case BIG_DECIMAL -> Types.checked(new BigDecimal(text));
            case UUID -> UUID.fromString(text);
            case DATE -> new SimpleDateFormat(DATE_FORMAT, Locale.US).parse(text);
            case LOCAL_DATE -> LocalDate.parse(text);
            case LOCAL_TIME -> LocalTime.parse(text);
            case LOCAL_DATE_TIME -> LocalDateTime.parse(text);
            case OFFSET_DATE_TIME -> OffsetDateTime.parse(text);
            default -> null;
        };
    }

    private static @Nullable Object parseWhole(String text) {
        try {
            return Long.valueOf(text);
        } catch (NumberFormatException notWhole) {
            Double real = Double.valueOf(text);
            return fromNumber(real, Cell.of(real), Family.INTEGRAL);
        }
    }

    @SuppressWarnings("JavaUtilDate")
    private static @Nullable Object fromNumber(Number number, Cell given, Family family) {
        return switch (family) {
            case INTEGRAL -> castsBack(given) ? (Object) given.whole() : number;
            case FLOATING -> castsBack(given) ? (Object) given.real() : number;
            case BOOLEAN -> number.intValue() != 0;
            case CHAR -> (char) number.intValue();
            case BIG_INTEGER ->
                number instanceof BigDecimal decimal ? decimal.toBigInteger() : BigInteger.valueOf(number.longValue());
            case BIG_DECIMAL ->
                given.family == Family.FLOATING ? BigDecimal.valueOf(given.real()) : new BigDecimal(number.toString());
            case DATE -> new Date(number.longValue());
            case LOCAL_DATE -> moment(number).toLocalDate();
            case LOCAL_TIME -> moment(number).toLocalTime();
            case LOCAL_DATE_TIME -> moment(number).toLocalDateTime();
            case OFFSET_DATE_TIME -> moment(number);
            default -> null;
        };
    }

    /** Whether a long and a double stand for each other. As in Hazelcast, 2^63 and the greatest long do. */
    private static boolean castsBack(Cell number) {
        return number.family == Family.INTEGRAL
                ? (long) number.real() == number.bits
                : number.family == Family.FLOATING && Double.compare((double) number.whole(), number.real()) == 0;
    }

    private static OffsetDateTime moment(Number epochMillis) {
        return OffsetDateTime.ofInstant(Instant.ofEpochMilli(epochMillis.longValue()), ZoneId.systemDefault());
    }
}
