package io.filbert.bench.jmh;

import io.filbert.memory.HeapSpec;
import io.filbert.memory.MemoryKind;
import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import java.nio.file.Path;
import java.util.List;

/** The kinds of memory that are measured. Only PMEM uses the directory. */
public enum Kind {
    DRAM,
    PMEM;

    /** Warnings are dropped: the report itself says when a directory has no DAX. */
    UnifiedHeap openHeap(String directory, long capacityBytes, int pageBytes) {
        return UnifiedHeap.open(spec(directory, capacityBytes), pageBytes, warning -> {});
    }

    MemoryKind open(String directory, long capacityBytes) {
        return this == DRAM ? MemoryKind.dram(capacityBytes) : MemoryKind.pmem(Path.of(directory), capacityBytes);
    }

    private HeapSpec spec(String directory, long capacityBytes) {
        if (this == DRAM) {
            return HeapSpec.dram(capacityBytes);
        }
        List<HeapSpec.Directory> mount = List.of(new HeapSpec.Directory(Path.of(directory), PageHeap.ANY_NODE, 0));
        return new HeapSpec(HeapSpec.Mode.MOUNTED, capacityBytes, HeapSpec.Strategy.ROUND_ROBIN, mount);
    }
}
