package io.filbert.store.alloc;

import io.filbert.memory.PageHeap;

/** Counts one shard's local and remote accesses to each region. Guarded by that shard's lock. */
public final class AccessCounts {
    /** The node that the thread in the shard runs on. */
    public int callerNode = PageHeap.ANY_NODE;

    private final Space records;
    private final int[] regionNodes;

    /** For each region: local, then remote accesses. */
    private final long[] counts;

    public AccessCounts(Space records) {
        this.records = records;
        regionNodes = records.regionSockets();
        counts = new long[2 * regionNodes.length];
    }

    /** A chain counts where it begins. Its record is only a stub, and a page holds thousands of those. */
    public void count(long address) {
        int region = regionNodes.length == 1 ? 0 : records.regionOf(address);
        int node = regionNodes[region];
        counts[2 * region + (node == callerNode || node == PageHeap.ANY_NODE ? 0 : 1)]++;
    }

    public long of(int region, boolean local) {
        return counts[2 * region + (local ? 0 : 1)];
    }
}
