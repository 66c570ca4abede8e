package io.filbert.store.tier;

import io.filbert.memory.PageHeap;
import org.jspecify.annotations.Nullable;

/**
 * DRAM in front of a store's main heap.
 *
 * @param heap DRAM with the main heap's page size
 */
public record DramTier(PageHeap heap, Settings settings) {
    /** Where a new entry goes when DRAM has no free slot for it. */
    public enum NewEntries {
        /** The write demotes a cold entry itself. */
        DRAM,
        /** To the main heap. */
        ANY_FREE_SLOT
    }

    /** Of every {@code dram + other} keys, so many lie in DRAM and so many in the main heap. */
    public record Interleave(int dram, int other) {}

    /**
     * How entries are placed.
     *
     * @param lowFreePercent demotion starts when less of the tier is free; 0 leaves it to the writes
     * @param highFreePercent and stops when this much is
     * @param interleave if given, entries are spread rather than ranked, and the other settings do not apply
     */
    public record Settings(
            NewEntries newEntries,
            int lowFreePercent,
            int highFreePercent,
            @Nullable Interleave interleave) {
        public static final Settings DEFAULT = new Settings(NewEntries.DRAM, 2, 4, null);
    }
}
