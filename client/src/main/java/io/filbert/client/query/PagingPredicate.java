package io.filbert.client.query;

/**
 * Limits {@code keySet} and {@code entrySet} to one page in the order of the keys, and {@code values} to one in the
 * order of the values. It remembers where earlier pages ended, so it serves one map and one thread at a time.
 */
public interface PagingPredicate<K, V> extends Predicate<K, V> {
    /** Goes to the next page. */
    void nextPage();

    /** Goes to the page before, unless this is the first. */
    void previousPage();

    /** Returns the page, counted from 0. */
    int getPage();

    /** Goes to a page, counted from 0. */
    void setPage(int page);

    /** Returns the number of entries on a full page. */
    int getPageSize();

    /** Goes to the first page, and forgets where pages ended. */
    void reset();
}
