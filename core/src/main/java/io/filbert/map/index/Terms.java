package io.filbert.map.index;

import io.filbert.store.term.TermTable;
import java.util.Arrays;

/**
 * A reusable list of index rows on their way into or out of a {@link ShardIndex}.
 *
 * <pre>
 * item: | index | signature | width | row ...
 * row:  | words that stand for the attributes ... | partition: 16, generation: 8, scan cursor of the key: 40 |
 * </pre>
 *
 * Rows with one signature have one width and share a table. A row names its entry by hash and not by address, so
 * compaction and moves between tiers do not concern it.
 */
public final class Terms {
    /** The signature of entries that are candidates for every lookup. */
    public static final long UNREADABLE = -1;

    /** The bits of a row's last word that hold the cursor. */
    public static final long CURSOR_MASK = TermTable.cursorOf(-1);

    private static final int PARTITION_SHIFT = 48;
    private static final int GENERATION_SHIFT = 40;

    /** The bits of a row's last word that hold the partition. */
    public static final long PARTITION_MASK = -1L << PARTITION_SHIFT;

    static final int INDEX = 0;
    static final int SIGNATURE = 1;
    static final int WIDTH = 2;
    static final int ROW = 3;

    long[] words = new long[64];
    int size;

    // Whose rows are being added.
    private int index;
    private long cursor;
    private int entryStart;

    public static int partitionOf(long lastWord) {
        return (int) (lastWord >>> PARTITION_SHIFT);
    }

    /** The top bits of a row's last word. */
    public static long tagOf(int partition, int generation) {
        return (long) partition << PARTITION_SHIFT | (generation & 0xffL) << GENERATION_SHIFT;
    }

    /** Adds a row with the first {@code count} of the words. */
    public void add(long signature, long[] order, int count) {
        if (size + ROW + count + 1 > words.length) {
            words = Arrays.copyOf(words, 2 * words.length);
        }
        words[size + INDEX] = index;
        words[size + SIGNATURE] = signature;
        words[size + WIDTH] = count + 1L;
        System.arraycopy(order, 0, words, size + ROW, count);
        words[size + ROW + count] = cursor;
        size = next(size);
    }

    /** Files the entry as unreadable, in place of any rows that it has got so far. */
    public void addUnreadable() {
        size = entryStart;
        add(UNREADABLE, words, 0);
    }

    Terms begin(int newIndex, long newCursor) {
        index = newIndex;
        cursor = newCursor;
        entryStart = size;
        return this;
    }

    int next(int item) {
        return item + ROW + (int) words[item + WIDTH];
    }
}
