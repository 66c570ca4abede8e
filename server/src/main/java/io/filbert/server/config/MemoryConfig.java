package io.filbert.server.config;

import io.filbert.memory.HeapSpec;
import io.filbert.server.sizing.MemoryBudget;
import org.jspecify.annotations.Nullable;

/**
 * The memory that holds the entries.
 *
 * @param heap its capacity caps persistent memory when that is on, else records and indexes together
 * @param indexCapacityBytes the cap on DRAM for indexes and page metadata; applies only with persistent memory
 * @param preTouch whether all DRAM is taken at start-up
 */
public record MemoryConfig(
        HeapSpec heap,
        long indexCapacityBytes,
        boolean preTouch,
        @Nullable DramTierConfig dramTier,
        @Nullable DiskTierConfig diskTier,
        @Nullable WarmRestartConfig warmRestart) {
    /** The capacities in DRAM, which an image keeps in its directory. */
    public long dramBytes() {
        return (heap.mode() == HeapSpec.Mode.DRAM ? heap.capacityBytes() : indexCapacityBytes)
                + (dramTier == null ? 0 : dramTier.capacityBytes());
    }

    /** What the tiers take of the process's memory when they are full. Files on persistent memory are not part of it. */
    long residentBytes() {
        return (heap.mode() == HeapSpec.Mode.MOUNTED ? 0 : heap.capacityBytes())
                + (heap.mode() == HeapSpec.Mode.DRAM ? 0 : indexCapacityBytes)
                + bytesOfTiers(dramTier, diskTier);
    }

    public static long bytesOfTiers(@Nullable DramTierConfig dramTier, @Nullable DiskTierConfig diskTier) {
        return (dramTier == null ? 0 : dramTier.capacityBytes())
                + (diskTier == null ? 0 : MemoryBudget.DISK_TIER_BYTES);
    }
}
