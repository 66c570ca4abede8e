package io.filbert.store.alloc;

import org.jspecify.annotations.Nullable;

/** One shard's allocators for records: one in each memory tier. Guarded by that shard's lock. */
public final class RecordSlabs {
    public final Slabs main;

    /** The same as {@link #main} if there is one tier. */
    public final Slabs fast;

    /** The bitmaps of the main tier's pages, unless that is DRAM. */
    public final @Nullable Slabs bitmaps;

    public final LargeEntries large = new LargeEntries();

    private final long mainStart;

    public RecordSlabs(Space records, Space indexes, SizeClasses sizes, int homeNode) {
        bitmaps = records.heap.isDram() ? null : new Slabs(indexes, sizes, homeNode, null);
        main = new Slabs(records, sizes, homeNode, bitmaps);
        fast = records.fast == records.main ? main : new Slabs(records, records.fast, sizes, homeNode, null);
        mainStart = records.main.start;
    }

    public boolean hasTwoTiers() {
        return fast != main;
    }

    public Slabs at(long address) {
        return address < mainStart ? fast : main;
    }

    public Slabs otherThan(Slabs one) {
        return one == main ? fast : main;
    }

    public void free(long address) {
        at(address).free(address);
    }

    public long usedBytes() {
        return main.usedBytes() + (hasTwoTiers() ? fast.usedBytes() : 0);
    }

    public long spareBytes() {
        return main.spareBytes() + (hasTwoTiers() ? fast.spareBytes() : 0);
    }

    /** See {@link Slabs#compact}. */
    public boolean compact(boolean urgent, Slabs.Follower follower) {
        return fast.compact(urgent, Slabs.STEP_BYTES, follower)
                || (hasTwoTiers() && main.compact(urgent, Slabs.STEP_BYTES, follower));
    }

    public void trim() {
        main.trim();
        if (hasTwoTiers()) {
            fast.trim();
        }
    }
}
