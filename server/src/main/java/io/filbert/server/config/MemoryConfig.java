package io.filbert.server.config;

import java.nio.file.Path;
import java.util.List;

/**
 * The memory that holds the entries.
 *
 * @param capacityBytes the cap on persistent memory when that is on, else on records and indexes together
 * @param indexCapacityBytes the cap on DRAM for indexes and page metadata; applies only with persistent memory
 * @param directories empty unless the mode is {@code MOUNTED}
 */
public record MemoryConfig(
        long capacityBytes, long indexCapacityBytes, Mode mode, Strategy strategy, List<Directory> directories) {

    public MemoryConfig {
        directories = List.copyOf(directories);
    }

    /** Where records lie. {@code DRAM} means that persistent memory is off. */
    public enum Mode {
        DRAM,
        MOUNTED,
        SYSTEM_MEMORY
    }

    /** How the next block's directory or node is chosen. */
    public enum Strategy {
        ROUND_ROBIN,
        NUMA_AWARE
    }

    /**
     * One mount.
     *
     * @param numaNode -1 when not given
     * @param capacityBytes 0 when it has no limit of its own
     */
    public record Directory(Path path, int numaNode, long capacityBytes) {}
}
