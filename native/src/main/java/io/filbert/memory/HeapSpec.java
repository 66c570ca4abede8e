package io.filbert.memory;

import java.nio.file.Path;
import java.util.List;

/** What a {@link UnifiedHeap} is made of. Directories belong to {@link Mode#MOUNTED} alone. Public API. */
public record HeapSpec(Mode mode, long capacityBytes, Strategy strategy, List<Directory> directories) {
    public enum Mode {
        /** Ordinary memory. */
        DRAM,
        /** One file-backed PMEM kind per directory: FS-DAX. */
        MOUNTED,
        /** The CPU-less NUMA nodes: KMEM-DAX and CXL memory. */
        SYSTEM_MEMORY
    }

    public enum Strategy {
        /** The regions take turns, whoever asks. DRAM is then one region, which the kernel places. */
        ROUND_ROBIN,
        /** A page comes from the region nearest to its user's home node. */
        NUMA_AWARE
    }

    /** A {@code numaNode} of {@link PageHeap#ANY_NODE} is detected. A {@code capacityBytes} of 0 is no limit. */
    public record Directory(Path path, int numaNode, long capacityBytes) {}

    public HeapSpec {
        directories = List.copyOf(directories);
    }

    /** One region of DRAM. */
    public static HeapSpec dram(long capacityBytes) {
        return new HeapSpec(Mode.DRAM, capacityBytes, Strategy.ROUND_ROBIN, List.of());
    }

    /** The size of this heap's blocks. */
    public int blockBytes() {
        return mode == Mode.DRAM ? Units.HUGE_PAGE_BYTES : Units.MIB;
    }
}
