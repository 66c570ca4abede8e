package io.filbert.server.config;

import io.filbert.memory.HeapSpec;
import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.MemoryException;
import io.filbert.memory.UnifiedHeap;
import io.filbert.server.config.Problems.Place;
import java.util.List;

/** Asks whether this machine can provide a heap, so that a refusal is reported with its line like any mistake. */
final class HeapCheck {
    private HeapCheck() {}

    static void run(HeapSpec heap, Block root, Problems problems) {
        boolean passed = true;
        for (Directory directory : heap.directories()) {
            HeapSpec alone = new HeapSpec(heap.mode(), heap.capacityBytes(), heap.strategy(), List.of(directory));
            passed &= check(alone, placeOf(directory, root), problems);
        }
        if (heap.mode() == Mode.SYSTEM_MEMORY) {
            check(heap, root.placeOf(Keys.PMEM_MODE), problems);
        } else if (passed && heap.directories().size() > 1) {
            check(heap, placeOf(heap.directories().get(0), root), problems);
        }
    }

    private static Place placeOf(Directory directory, Block root) {
        return root.blocks(Keys.DIRECTORIES).stream()
                .filter(block -> directory.path().equals(block.find(Keys.DIRECTORY)))
                .map(block -> block.place)
                .findFirst()
                .orElse(root.placeOf(Keys.OLD_DIRECTORY));
    }

    private static boolean check(HeapSpec heap, Place place, Problems problems) {
        try {
            UnifiedHeap.check(heap, warning -> {}); // Whoever opens the heap reports its warnings.
            return true;
        } catch (MemoryException e) {
            problems.error(place, String.valueOf(e.getMessage()));
            return false;
        }
    }
}
