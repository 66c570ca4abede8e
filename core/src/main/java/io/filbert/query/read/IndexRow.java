package io.filbert.query.read;

import static java.util.Objects.requireNonNull;

import io.filbert.map.index.IndexSpec;
import io.filbert.map.index.Terms;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Decimals;
import io.filbert.query.value.ValueKind;
import io.filbert.store.term.TermTable;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Date;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Builds an index's row from the values of its attributes (see {@link Terms}). The signature has the code of each
 * value's kind, the first on top. A hash index has one word, the hash of all values. A sorted one has each value's
 * <em>order words</em>: none for null, the first 24 bytes and the hash of a string, and one long for anything else.
 *
 * <p>Order words and hashes lose detail, but never put a smaller value after a larger. So a lookup finds all the entries
 * that match and perhaps a few more, and each is tested.
 */
public final class IndexRow implements ValueSink {
    /** Those of later attributes are cut off. */
    static final int MAX_ORDER_WORDS = TermTable.MAX_WIDTH - 1;

    private static final int PREFIX_WORDS = 3;
    private static final int TEXT_WORDS = PREFIX_WORDS + 1;

    /** An entry with more values than this is a candidate for every lookup instead. */
    private static final int MAX_ROWS_PER_ENTRY = 1024;

    private final long[] order = new long[TEXT_WORDS * IndexSpec.MAX_ATTRIBUTES];
    private int orderWords;
    private long signature;

    private boolean sorted;
    private int values;

    /** Set while each value makes a row of its own. */
    private @Nullable Terms eachTo;

    /** The order words of a stretch of values, both ends included, and their hash if it is a single value. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Span(long[] low, long[] high, long hash) {
        public static Span of(Cell value) {
            long[] words = wordsOf(value.kind, value, 0);
            return new Span(words, words, value.hash());
        }

        public static Span between(ValueKind kind, @Nullable Cell from, @Nullable Cell to) {
            Span span = new Span(wordsOf(kind, from, Long.MIN_VALUE), wordsOf(kind, to, Long.MAX_VALUE), 0);
            if (kind == ValueKind.TEXT) {
                // Strings with one prefix are in no order.
                span.low[PREFIX_WORDS] = Long.MIN_VALUE;
                span.high[PREFIX_WORDS] = Long.MAX_VALUE;
            }
            return span;
        }

        public static Span startingWith(String prefix) {
            String last = prefix + String.valueOf(Character.MAX_VALUE).repeat(PREFIX_WORDS * Long.BYTES);
            return between(ValueKind.TEXT, Cell.of(prefix), Cell.of(last));
        }

        public Span intersect(Span other) {
            return new Span(
                    Arrays.compare(low, other.low) > 0 ? low : other.low,
                    Arrays.compare(high, other.high) < 0 ? high : other.high,
                    0);
        }

        private static long[] wordsOf(ValueKind kind, @Nullable Cell value, long ifOpen) {
            long[] words = new long[orderWords(kind)];
            if (value == null) {
                Arrays.fill(words, ifOpen);
            } else {
                writeOrder(kind, value, words, 0);
            }
            return words;
        }
    }

    static int orderWords(ValueKind kind) {
        return kind == ValueKind.TEXT ? TEXT_WORDS : kind == ValueKind.NULL ? 0 : 1;
    }

    public static long combine(long hashSoFar, long valueHash) {
        return Cell.mix(hashSoFar) + valueHash;
    }

    /** Adds the rows of the entry that is being read. Returns false if it has values that no row can stand for. */
    public boolean addRows(EntryReader reader, AttributePath[] paths, boolean isSorted, Terms terms) {
        sorted = isSorted;
        eachTo = paths.length == 1 ? terms : null;
        clear();
        for (AttributePath path : paths) {
            values = 0;
            if (reader.read(path, this) || (eachTo == null && values != 1)) {
                return false;
            }
        }
        if (eachTo == null) {
            addTo(terms);
        }
        return true;
    }

    @Override
    public boolean accept(Cell cell, EntryReader reader) {
        if (cell.kind == ValueKind.OTHER || ++values > (eachTo == null ? 1 : MAX_ROWS_PER_ENTRY)) {
            return true;
        }
        ValueKind kind = cell.kind == ValueKind.NESTED_JSON ? ValueKind.NULL : cell.kind;
        signature = signature << ValueKind.CODE_BITS | kind.code();
        if (sorted) {
            writeOrder(kind, cell, order, orderWords);
            orderWords += orderWords(kind);
        } else {
            order[0] = combine(orderWords == 0 ? 0 : order[0], cell.hash());
            orderWords = 1;
        }
        if (eachTo != null) {
            addTo(eachTo);
        }
        return false;
    }

    private void addTo(Terms terms) {
        terms.add(signature, order, Math.min(orderWords, MAX_ORDER_WORDS));
        clear();
    }

    private void clear() {
        orderWords = 0;
        signature = 0;
    }

    /** A number may be of another kind, as the end of a range. */
    private static void writeOrder(ValueKind kind, Cell value, long[] words, int at) {
        switch (kind) {
            case NULL -> {}
            case TEXT -> writeText(value, words, at);
            case INTEGRAL -> words[at] = nearestLong(value);
            case FLOATING -> words[at] = sortable(value.real());
            case BOOLEAN, CHAR -> words[at] = value.bits;
            default -> words[at] = orderOf(requireNonNull(value.toObject()));
        }
    }

    private static long nearestLong(Cell number) {
        if (number.kind.isBigNumber()) {
            return Decimals.nearestLong((Number) requireNonNull(number.toObject()));
        }
        return Double.isNaN(number.real()) ? Long.MAX_VALUE : number.whole();
    }

    @SuppressWarnings("JavaUtilDate")
    private static long orderOf(Object value) {
        if (value instanceof Number big) {
            // Adding zero turns the negative one positive.
            return sortable(big.doubleValue() + 0.0);
        } else if (value instanceof UUID id) {
            return id.getMostSignificantBits();
        } else if (value instanceof Date date) {
            return date.getTime();
        } else if (value instanceof LocalDate date) {
            return date.toEpochDay();
        } else if (value instanceof LocalTime time) {
            return time.toNanoOfDay();
        }
        return value instanceof LocalDateTime local
                ? local.toEpochSecond(ZoneOffset.UTC)
                : ((OffsetDateTime) value).toEpochSecond();
    }

    private static long sortable(double number) {
        long bits = Double.doubleToLongBits(number);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    /** A unit below 0x80 is one byte, one below 0x4000 two that begin with the bits 10, and any other 0xc0 and two. */
    private static void writeText(Cell value, long[] words, int at) {
        Arrays.fill(words, at, at + PREFIX_WORDS, Long.MIN_VALUE);
        words[at + PREFIX_WORDS] = value.hash();
        int end = PREFIX_WORDS * Long.BYTES;
        for (int i = 0, written = 0; i < value.textLength && written < end; i++) {
            char unit = value.text[i];
            int length = unit < 0x80 ? 1 : unit < 0x4000 ? 2 : 3;
            int code = length == 1 ? unit : length == 2 ? 0x8000 | unit : 0xc00000 | unit;
            for (; length > 0 && written < end; written++) {
                long next = ((long) code >>> (--length * Byte.SIZE)) & 0xff;
                words[at + written / Long.BYTES] ^= next << (Long.SIZE - Byte.SIZE * (1 + written % Long.BYTES));
            }
        }
    }
}
