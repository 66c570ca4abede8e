package io.filbert.query.value;

import io.filbert.protocol.RequestException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.text.ParseException;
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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts an operand to the type of the attribute that it meets, by Hazelcast's rules where those lose nothing. */
public final class Coercion {
    private static final Pattern DIGITS = Pattern.compile("[+-]?\\d+");

    private Coercion() {}

    /** A number that the kind cannot hold exactly keeps its own, so that nothing is rounded. */
    public static Cell convert(Object operand, ValueKind kind) {
        Cell converted = convertOrNull(operand, kind);
        if (converted == null) {
            throw misfit(operand, kind);
        }
        return converted;
    }

    public static @Nullable Cell convertOrNull(Object operand, ValueKind kind) {
        Cell given = Cell.of(operand);
        if (given.kind == kind) {
            return given;
        }
        try {
            Object converted = convert(operand, given, kind);
            return converted == null ? null : Cell.of(converted);
        } catch (IllegalArgumentException | DateTimeException | ParseException e) {
            return null;
        }
    }

    public static RequestException misfit(Object operand, ValueKind kind) {
        return Errors.invalid(
                "Cannot convert " + Cell.of(operand) + " for an attribute of the kind '" + kind.label() + "'");
    }

    private static @Nullable Object convert(Object operand, Cell given, ValueKind kind) throws ParseException {
        if (kind == ValueKind.TEXT) {
            return operand.toString();
        }
        if (operand instanceof String text) {
            return parse(text, kind);
        }
        if (operand instanceof Number number) {
            return fromNumber(number, given, kind);
        }
        if (kind.isBigNumber()) {
            return parse(given.kind == ValueKind.BOOLEAN ? Long.toString(given.bits) : operand.toString(), kind);
        }
        return null;
    }

    private static @Nullable Object parse(String text, ValueKind kind) throws ParseException {
        if (text.length() > Decimals.MAX_DIGITS) {
            return null;
        }
        return switch (kind) {
            case INTEGRAL -> parseWhole(text);
            case FLOATING -> Double.valueOf(text);
            case BOOLEAN -> parseBoolean(text);
            case CHAR -> text.length() == 1 ? Character.valueOf(text.charAt(0)) : null;
            case BIG_INTEGER -> Decimals.wholeIfPossible(Decimals.checked(new BigDecimal(text)));
            case BIG_DECIMAL -> Decimals.checked(new BigDecimal(text));
            case UUID -> UUID.fromString(text);
            case DATE -> Dates.parse(text);
            case LOCAL_DATE -> LocalDate.parse(text);
            case LOCAL_TIME -> LocalTime.parse(text);
            case LOCAL_DATE_TIME -> LocalDateTime.parse(text);
            case OFFSET_DATE_TIME -> OffsetDateTime.parse(text);
            default -> null;
        };
    }

    /** Hazelcast takes any other text for false, so that {@code active = 1} finds the inactive. */
    private static @Nullable Boolean parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> null;
        };
    }

    private static @Nullable Object parseWhole(String text) {
        try {
            return Long.valueOf(text);
        } catch (NumberFormatException notWhole) {
            if (DIGITS.matcher(text).matches()) {
                return new BigInteger(text);
            }
            Double real = Double.valueOf(text);
            return fromNumber(real, Cell.of(real), ValueKind.INTEGRAL);
        }
    }

    @SuppressWarnings("JavaUtilDate")
    private static @Nullable Object fromNumber(Number number, Cell given, ValueKind kind) {
        return switch (kind) {
            case INTEGRAL ->
                given.kind.isBigNumber() ? longIfExact(number) : castsBack(given) ? (Object) given.whole() : number;
            case FLOATING -> given.kind.isBigNumber() || castsBack(given) ? (Object) number.doubleValue() : number;
            case BOOLEAN -> (number.doubleValue() == 0 || number.doubleValue() == 1) ? number.intValue() == 1 : null;
            case CHAR -> (char) number.intValue();
            case BIG_INTEGER -> Decimals.isFinite(number) ? Decimals.wholeIfPossible(Decimals.of(number)) : number;
            case BIG_DECIMAL -> Decimals.of(number);
            case DATE -> new Date(number.longValue());
            case LOCAL_DATE -> moment(number).toLocalDate();
            case LOCAL_TIME -> moment(number).toLocalTime();
            case LOCAL_DATE_TIME -> moment(number).toLocalDateTime();
            case OFFSET_DATE_TIME -> moment(number);
            default -> null;
        };
    }

    private static Number longIfExact(Number big) {
        Long nearest = Decimals.nearestLong(big);
        return Decimals.compare(big, nearest) == 0 ? nearest : big;
    }

    /** Whether a long and a double stand for each other. As in Hazelcast, 2^63 and the greatest long do. */
    private static boolean castsBack(Cell number) {
        return number.kind == ValueKind.INTEGRAL
                ? (long) number.real() == number.bits
                : number.kind == ValueKind.FLOATING && Double.compare((double) number.whole(), number.real()) == 0;
    }

    private static OffsetDateTime moment(Number epochMillis) {
        return OffsetDateTime.ofInstant(Instant.ofEpochMilli(epochMillis.longValue()), ZoneId.systemDefault());
    }
}
