package io.filbert.map.eviction;

import io.filbert.store.IntPages;
import io.filbert.store.Store;
import io.filbert.store.record.SlotWords;

/**
 * The frequency sketch of all TINY_LFU maps: the usage that lately evicted keys had. It lies in the store's pages and
 * is used without a lock, since a lost or wrong cell only misjudges one entry.
 *
 * <pre>
 * bucket: four cells, the newest first
 * cell:   | fingerprint: 12 | usage: 20 |
 * </pre>
 */
public final class EvictionHistory {
    private static final int BUCKET_CELLS = 4;
    private static final int CELLS_PER_ENTRY = 2;
    private static final int CAPACITY_DIVISOR = 32;
    private static final int INDEX_CAPACITY_DIVISOR = 8;
    private static final long MAX_GROWTH_CELLS = 1 << 20;

    private final IntPages cells;
    private final long maxCells;

    EvictionHistory(Store store) {
        cells = new IntPages(store);
        long maxBytes =
                Math.min(store.capacityBytes() / CAPACITY_DIVISOR, store.indexCapacityBytes() / INDEX_CAPACITY_DIVISOR);
        maxCells = Math.min(maxBytes / Integer.BYTES, 1L << 32);
    }

    /** Takes a step towards the size for so many entries. Growing forgets all, so it goes by powers of two. */
    void fit(long entries) {
        long wanted = entries == 0 ? 0 : Math.min(Long.highestOneBit(2 * entries * CELLS_PER_ENTRY - 1), maxCells);
        if (cells.length() < wanted) {
            cells.growTo(Math.min(wanted, cells.length() + MAX_GROWTH_CELLS));
        }
    }

    /** The key's usage when it was evicted, or 0. */
    int recall(long hash) {
        long bucket = bucketOf(hash);
        for (int i = 0; bucket >= 0 && i < BUCKET_CELLS; i++) {
            int cell = cells.get(bucket + i);
            if (matches(cell, hash)) {
                return cell & SlotWords.MAX_COUNT;
            }
        }
        return 0;
    }

    void remember(long hash, int usage) {
        long bucket = bucketOf(hash);
        int cell = (int) hash << SlotWords.COUNT_BITS | usage;
        for (int i = 0; bucket >= 0 && i < BUCKET_CELLS; i++) {
            int displaced = cells.get(bucket + i);
            cells.set(bucket + i, cell);
            if (matches(displaced, hash)) {
                return;
            }
            cell = displaced;
        }
    }

    /** The index of its first cell, or -1 while there are none. */
    private long bucketOf(long hash) {
        long buckets = cells.length() / BUCKET_CELLS;
        return buckets == 0 ? -1 : (((hash >>> Integer.SIZE) * buckets) >>> Integer.SIZE) * BUCKET_CELLS;
    }

    private static boolean matches(int cell, long hash) {
        return (cell ^ ((int) hash << SlotWords.COUNT_BITS)) >>> SlotWords.COUNT_BITS == 0;
    }
}
