package io.filbert.query.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Recognizes the plainest members of a JSON object, so that the parser need not look up their names and decode their
 * values only to drop them. Such a member has an ASCII name without escapes, and as its value a string like that, a
 * short number without an exponent, a literal, or a short object or array of only those. All else, right or wrong, is
 * left to the parser.
 */
final class PlainMembers {
    static final int NONE = -1;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = 0x8080808080808080L;
    private static final int MAX_RUN = 512;

    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private PlainMembers() {}

    /**
     * Passes the members from a position on that are plain, have another name and are followed by a further one. Returns
     * the position of the comma after the last, or {@link #NONE}.
     */
    static int skip(byte[] json, int from, int end, byte[] wantedName) {
        int comma = NONE;
        for (int at = afterSpace(json, from, end); is(json, at, end, '"'); ) {
            int nameEnd = closingQuote(json, at + 1, end);
            if (nameEnd == NONE
                    || (nameEnd - at - 1 == wantedName.length && startsWith(json, at + 1, end, wantedName))
                    || !is(json, nameEnd + 1, end, ':')) {
                break;
            }
            int valueEnd = endOfValue(json, afterSpace(json, nameEnd + 2, end), end);
            if (valueEnd == NONE || !is(json, valueEnd, end, ',')) {
                break;
            }
            at = afterSpace(json, valueEnd + 1, end);
            comma = is(json, at, end, '"') ? valueEnd : comma;
        }
        return comma;
    }

    /** The position of a member's value, if an object begins here and only plain members come before; or {@link #NONE}. */
    static int find(byte[] json, int object, int end, byte[] name) {
        if (!is(json, object, end, '{')) {
            return NONE;
        }
        int quote = afterSpace(json, Math.max(object, skip(json, object + 1, end, name)) + 1, end);
        int nameEnd = quote + 1 + name.length;
        boolean found = is(json, quote, end, '"')
                && closingQuote(json, quote + 1, end) == nameEnd
                && is(json, nameEnd + 1, end, ':')
                && startsWith(json, quote + 1, end, name);
        return found ? afterSpace(json, nameEnd + 2, end) : NONE;
    }

    private static int endOfValue(byte[] json, int at, int end) {
        boolean isObject = is(json, at, end, '{');
        return isObject || is(json, at, end, '[') ? endOfFlat(json, at, end, isObject) : endOfScalar(json, at, end);
    }

    private static int endOfFlat(byte[] json, int opening, int end, boolean isObject) {
        int at = opening;
        do {
            at = afterSpace(json, at + 1, end);
            if (isObject) {
                int nameEnd = is(json, at, end, '"') ? closingQuote(json, at + 1, end) : NONE;
                if (nameEnd == NONE || !is(json, nameEnd + 1, end, ':')) {
                    return NONE;
                }
                at = afterSpace(json, nameEnd + 2, end);
            }
            at = endOfScalar(json, at, end);
            if (at == NONE || at - opening > MAX_RUN) {
                return NONE;
            }
        } while (is(json, at, end, ','));
        return is(json, at, end, isObject ? '}' : ']') ? at + 1 : NONE;
    }

    private static int endOfScalar(byte[] json, int at, int end) {
        if (at >= end) {
            return NONE;
        }
        byte first = json[at];
        if (first == '"') {
            int quote = closingQuote(json, at + 1, end);
            return quote == NONE ? NONE : quote + 1;
        }
        if (first > '9') {
            byte[] literal = first == 't' ? TRUE : first == 'f' ? FALSE : NULL;
            return startsWith(json, at, end, literal) ? at + literal.length : NONE;
        }
        int digits = first == '-' ? at + 1 : at;
        int whole = is(json, digits, end, '0') ? digits + 1 : endOfDigits(json, digits, end);
        return whole != NONE && is(json, whole, end, '.') ? endOfDigits(json, whole + 1, end) : whole;
    }

    private static int endOfDigits(byte[] json, int from, int end) {
        int at = from;
        while (at < end && json[at] >= '0' && json[at] <= '9') {
            at++;
        }
        return at == from || at - from > MAX_RUN ? NONE : at;
    }

    /** Looks at eight bytes at a time for the first quote, backslash, control character or byte beyond ASCII. */
    private static int closingQuote(byte[] json, int from, int end) {
        for (int at = from; at + Long.BYTES <= end && at - from <= MAX_RUN; at += Long.BYTES) {
            long word = (long) LONGS.get(json, at);
            long special =
                    (word | ((word ^ (ONES * '"')) - ONES) | ((word ^ (ONES * '\\')) - ONES) | (word - ONES * ' '))
                            & TOP_BITS;
            if (special != 0) {
                int found = at + Long.numberOfTrailingZeros(special) / Byte.SIZE;
                return json[found] == '"' ? found : NONE;
            }
        }
        return NONE;
    }

    private static int afterSpace(byte[] json, int from, int end) {
        return is(json, from, end, ' ') ? from + 1 : from;
    }

    private static boolean startsWith(byte[] json, int at, int end, byte[] text) {
        int i = 0;
        while (i < text.length && is(json, at + i, end, text[i])) {
            i++;
        }
        return i == text.length;
    }

    private static boolean is(byte[] json, int at, int end, int wanted) {
        return at < end && json[at] == wanted;
    }
}
