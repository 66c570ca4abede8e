package io.filbert.store.alloc;

/** One medium that holds entries, as an operator sees it. Thread-safe; its figures are recent rather than exact. */
public interface Tier {
    /**
     * What has happened in a tier.
     *
     * @param usedBytes of its entries
     * @param hits reads that it served; counted only if there are several tiers
     * @param promotions entries that moved from it to a faster tier
     * @param demotions entries that moved from it to a slower one
     */
    record Stats(long usedBytes, long hits, long promotions, long demotions, long writtenBytes) {}

    /** dram, pmem (which stands for KMEM-DAX and CXL memory too) or disk. */
    String name();

    long capacityBytes();

    /** What entries may fill of a capacity. */
    default long usableBytes(long capacityBytes) {
        return capacityBytes;
    }

    long maxCapacityBytes();

    /** What could be taken off the capacity now. */
    long unusedBytes();

    /** Moves no entry: see {@code Store.vacate}. */
    void resize(long capacityBytes);

    /** Returns to the system what a smaller capacity has left over. Returns false if entries have yet to leave that. */
    default boolean giveBack() {
        return true;
    }

    Stats stats();
}
