package io.filbert.map;

import io.filbert.store.TermTable;
import java.util.Arrays;

/**
 * A reusable list of index rows on their way into or out of a {@link PartitionIndex}.
 *
 * <pre>
 * item: | index | signature | width | row ...
 * row:  | words that give the order ... | hash of the attributes: 24, scan cursor of the key: 40 |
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

    /** Adds a row with the first {@code count} of the words. */
    public void add(long signature, long[] order, int count, long attributeHash) {
        if (size + ROW + count + 1 > words.length) {
            words = Arrays.copyOf(words, 2 * words.length);
        }
        words[size + INDEX] = index;
        words[size + SIGNATURE] = signature;
        words[size + WIDTH] = count + 1L;
        System.arraycopy(order, 0, words, size + ROW, count);
        words[size + ROW + count] = (attributeHash & ~CURSOR_MASK) | cursor;
        size = next(size);
    }

    /** Files the entry as unreadable, in place of any rows that it has got so far. */
    public void addUnreadable() {
        size = entryStart;
        add(UNREADABLE, words, 0, 0);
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
