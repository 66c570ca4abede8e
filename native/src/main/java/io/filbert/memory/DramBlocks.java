package io.filbert.memory;

import static io.filbert.memory.Units.HUGE_PAGE_BYTES;

/** Blocks of DRAM, one huge page each. They take no memory until they are written. */
final class DramBlocks extends KindBlocks {
    /** Even if no two chunks merge, the default {@code vm.max_map_count} allows 4 TiB. */
    private static final long CHUNK_BYTES = 64L * Units.MIB;

    DramBlocks(long limitBytes, int numaNode) {
        super(
                new DramKind(Units.roundUp(limitBytes, HUGE_PAGE_BYTES), numaNode),
                limitBytes,
                HUGE_PAGE_BYTES,
                CHUNK_BYTES);
    }

    @Override
    boolean place(long address, int usedBytes) {
        if (usedBytes < HUGE_PAGE_BYTES) {
            // A huge page under the short, last block would exceed the capacity.
            Pages.adviseHuge(address, HUGE_PAGE_BYTES, false);
        }
        return true;
    }
}
