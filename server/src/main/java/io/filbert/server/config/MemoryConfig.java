package io.filbert.server.config;

import io.filbert.memory.HeapSpec;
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
        @Nullable DiskTierConfig diskTier) {}
