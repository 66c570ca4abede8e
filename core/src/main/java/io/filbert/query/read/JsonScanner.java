package io.filbert.query.read;

import com.fasterxml.jackson.core.io.NumberInput;
import io.filbert.protocol.TypeId;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Decimals;
import io.filbert.query.value.JsonText;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A cursor in UTF-8 JSON that checks what it passes, and decodes only the values that it is asked for.
 *
 * <p>A library's parser was turned down. Making one costs more than reading a small document and leaves garbage on each
 * write to an indexed map, and none can be pointed at another document through its public methods.
 */
final class JsonScanner {
    /** The text is no JSON, or is over a limit. */
    static final class Malformed extends RuntimeException {
        final boolean isOverLimit;

        Malformed(String problem, boolean isOverLimit) {
            super(problem, null, false, false);
            this.isOverLimit = isOverLimit;
        }
    }

    private static final int MAX_DEPTH = 1000;
    private static final int LONG_DIGITS = 18;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = 0x8080808080808080L;
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    /** The position of the next byte. */
    int at;

    private byte[] json = {};
    private int end;

    // The string or number that was decoded last.
    private char[] chars = new char[64];
    private int length;

    @SuppressWarnings("ArrayEquals") // Storing a reference costs a collector barrier.
    void wrap(byte[] bytes, int from, int to) {
        if (json != bytes) {
            json = bytes;
        }
        boolean hasByteOrderMark = to - from >= 3
                && bytes[from] == (byte) 0xef
                && bytes[from + 1] == (byte) 0xbb
                && bytes[from + 2] == (byte) 0xbf;
        at = hasByteOrderMark ? from + 3 : from;
        end = to;
    }

    /** Passes white space, and returns the byte that follows. */
    int peek() {
        while (at < end
                && json[at] <= ' '
                && (json[at] == ' ' || json[at] == '\n' || json[at] == '\r' || json[at] == '\t')) {
            at++;
        }
        return current();
    }

    /** Enters the object or array that is next. Returns false, having passed it, if it is empty. */
    boolean enter(char closing) {
        at++;
        return !take(closing);
    }

    /** After a member or an item: whether another follows. */
    boolean hasMore(char closing) {
        if (take(',')) {
            return true;
        }
        check(take(closing));
        return false;
    }

    /** Passes a member's name and colon, and returns whether it is the step's. */
    boolean passName(AttributePath.@Nullable Step step) {
        check(peek() == '"');
        int from = at + 1;
        boolean isAscii = passString();
        boolean matches = step != null
                && (isAscii
                        ? at - 1 - from == step.utf8.length
                                && Arrays.equals(json, from, at - 1, step.utf8, 0, step.utf8.length)
                        : isDecoded(step.name));
        check(take(':'));
        return matches;
    }

    /** Passes a value that lies within so many objects and arrays. */
    void passValue(int depth) {
        int first = peek();
        if (first == '"') {
            passString();
        } else if (first == '{' || first == '[') {
            if (depth >= MAX_DEPTH) {
                throw new Malformed("it is nested more than " + MAX_DEPTH + " deep", true);
            }
            char closing = first == '{' ? '}' : ']';
            for (boolean more = enter(closing); more; more = hasMore(closing)) {
                if (first == '{') {
                    passName(null);
                }
                passValue(depth + 1);
            }
        } else if (passWord() == null) {
            passNumber();
        }
    }

    /** Passes a value, and decodes it. */
    Cell load(Cell cell, int depth) {
        int first = peek();
        int from = at;
        if (first == '{' || first == '[') {
            passValue(depth);
            return cell.setNestedJson(JsonText.of(json, from, at - from));
        } else if (first == '"') {
            if (passString()) {
                widen(from + 1, at - 1);
            }
            return cell.setText(chars, length);
        }
        String word = passWord();
        if (word != null) {
            return switch (word) {
                case "true", "false" -> cell.setBoolean(first == 't');
                // NaN stands for a missing number. As a double it would be greater than every other.
                case "null", "NaN" -> cell.setNull();
                default ->
                    cell.setFloating(TypeId.DOUBLE, first == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
            };
        }
        boolean isWhole = passNumber();
        widen(from, at);
        return isWhole
                ? loadWhole(cell)
                : cell.setFloating(TypeId.DOUBLE, NumberInput.parseDouble(chars, 0, length, true));
    }

    private Cell loadWhole(Cell cell) {
        int sign = chars[0] == '-' ? 1 : 0;
        // Up to 19 digits cannot overflow an unsigned long.
        long value = 0;
        for (int i = sign; i < length; i++) {
            value = 10 * value + chars[i] - '0';
        }
        boolean fits = length - sign <= LONG_DIGITS + 1 && (value >= 0 || (sign == 1 && value == Long.MIN_VALUE));
        return fits
                ? cell.setIntegral(TypeId.LONG, sign == 1 ? -value : value)
                : cell.setObject(new BigInteger(new String(chars, 0, length)));
    }

    /** Passes a literal, if one is next. Python writes the last three. */
    private @Nullable String passWord() {
        String word = switch (current()) {
            case 't' -> "true";
            case 'f' -> "false";
            case 'n' -> "null";
            case 'N' -> "NaN";
            case 'I' -> "Infinity";
            case '-' -> at + 1 < end && json[at + 1] == 'I' ? "-Infinity" : null;
            default -> null;
        };
        if (word != null) {
            for (int i = 0; i < word.length(); i++, at++) {
                check(current() == word.charAt(i));
            }
            check(!Character.isLetterOrDigit(current()));
        }
        return word;
    }

    /** Returns whether it has neither a fraction nor an exponent. */
    private boolean passNumber() {
        int from = at;
        at += current() == '-' ? 1 : 0;
        boolean beginsWithZero = current() == '0';
        check(passDigits() == 1 || !beginsWithZero);
        int endOfWhole = at;
        if (current() == '.') {
            at++;
            passDigits();
        }
        if (current() == 'e' || current() == 'E') {
            at++;
            at += current() == '+' || current() == '-' ? 1 : 0;
            passDigits();
        }
        if (at - from > Decimals.MAX_DIGITS) {
            throw new Malformed("a number has more than " + Decimals.MAX_DIGITS + " digits", true);
        }
        return at == endOfWhole;
    }

    private int passDigits() {
        int from = at;
        while (current() >= '0' && current() <= '9') {
            at++;
        }
        check(at > from);
        return at - from;
    }

    /** Returns true for ASCII without escapes, and otherwise leaves the string in {@link #chars}. */
    private boolean passString() {
        int from = ++at;
        // Eight bytes at a time, up to the first quote, backslash, control character or byte beyond ASCII.
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            long word = (long) LONGS.get(json, at);
            long special =
                    (word | ((word ^ (ONES * '"')) - ONES) | ((word ^ (ONES * '\\')) - ONES) | (word - ONES * ' '))
                            & TOP_BITS;
            if (special != 0) {
                at += Long.numberOfTrailingZeros(special) / Byte.SIZE;
                break;
            }
        }
        boolean isAscii = current() == '"';
        if (!isAscii) {
            for (widen(from, at); current() != '"'; ) {
                makeRoom(length + 2);
                length += Character.toChars(nextCodePoint(), chars, length);
            }
        }
        at++;
        return isAscii;
    }

    private int nextCodePoint() {
        int first = current();
        check(first >= ' ');
        at++;
        if (first == '\\') {
            return nextEscaped();
        } else if (first < 0x80) {
            return first;
        }
        int bytes = Integer.numberOfLeadingZeros(~(first << 24));
        int point = first & (0x7f >> bytes);
        for (int i = 1; i < bytes; i++, at++) {
            check((current() & 0xc0) == 0x80);
            point = point << 6 | (current() & 0x3f);
        }
        check(bytes >= 2 && bytes <= 4 && Character.isValidCodePoint(point));
        return point;
    }

    private int nextEscaped() {
        int simple = ESCAPES.indexOf(current());
        check(simple >= 0 || current() == 'u');
        at++;
        int unit = 0;
        for (int i = 0; simple < 0 && i < 4; i++, at++) {
            check(HexFormat.isHexDigit(current()));
            unit = unit << 4 | HexFormat.fromHexDigit(current());
        }
        return simple < 0 ? unit : ESCAPED.charAt(simple);
    }

    /** Copies ASCII to {@link #chars}. */
    private void widen(int from, int to) {
        length = to - from;
        makeRoom(length);
        for (int i = 0; i < length; i++) {
            chars[i] = (char) json[from + i];
        }
    }

    private void makeRoom(int count) {
        if (chars.length < count) {
            chars = Arrays.copyOf(chars, Math.max(count, chars.length + chars.length / 2));
        }
    }

    private boolean isDecoded(String text) {
        int same = 0;
        while (length == text.length() && same < length && chars[same] == text.charAt(same)) {
            same++;
        }
        return same == text.length();
    }

    private boolean take(char wanted) {
        boolean found = peek() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    /** The next byte, or -1 at the end. */
    private int current() {
        return at < end ? json[at] & 0xff : -1;
    }

    private void check(boolean isRight) {
        if (!isRight) {
            throw new Malformed(
                    at < end ? "byte " + (at - JsonText.START + 1) + " is unexpected" : "it is cut short", false);
        }
    }
}
