package io.filbert.store.term;

/** The last longs of the rows that searches of {@link TermTable term tables} have found, with the searches' bounds. */
public final class TermHits {
    public final long[] words;
    public int size;

    /** A search fails rather than take {@link #size} above this. */
    public int limit;

    // Only rows whose last long has the wanted bits under the mask count.
    long mask;
    long wanted;

    /** A search fails rather than pass more rows than this, whether or not they count. */
    long rowsLeft;

    public TermHits(int capacity) {
        words = new long[capacity];
    }

    public TermHits reset(int newLimit, int maxRows, long newMask, long newWanted) {
        size = 0;
        limit = newLimit;
        rowsLeft = maxRows;
        mask = newMask;
        wanted = newWanted;
        return this;
    }
}
