package io.filbert.memory;

import static io.filbert.memory.Units.HUGE_PAGE_BYTES;

/** DRAM: aligned mappings for huge pages, and libc's malloc for anything smaller than one. */
final class DramKind extends MemoryKind {
    DramKind(long capacityBytes, int numaNode) {
        super("DRAM", capacityBytes, numaNode);
        Bridge.load();
    }

    @Override
    long obtain(long bytes) {
        if (bytes < HUGE_PAGE_BYTES) {
            return Pages.malloc(bytes);
        }
        long mappedBytes = Units.roundUp(bytes, HUGE_PAGE_BYTES);
        long address = Pages.map(mappedBytes, HUGE_PAGE_BYTES, true);
        if (address != NULL) {
            Pages.adviseHuge(address, mappedBytes, true);
            if (numaNode() != PageHeap.ANY_NODE) {
                // Containers often forbid this call. The first write then places a page, near its pinned writer.
                Pages.prefer(address, mappedBytes, numaNode());
            }
        }
        return address;
    }

    @Override
    void release(long address, long bytes) {
        if (bytes < HUGE_PAGE_BYTES) {
            Pages.free(address);
        } else {
            Pages.unmap(address, Units.roundUp(bytes, HUGE_PAGE_BYTES));
        }
    }

    @Override
    boolean isDetectedAt(long address) {
        return true;
    }
}
