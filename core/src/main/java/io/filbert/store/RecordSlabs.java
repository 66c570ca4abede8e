package io.filbert.store;

import org.jspecify.annotations.Nullable;

/** One shard's allocators for records: one in each memory tier. Guarded by that shard's lock. */
final class RecordSlabs {
    final Slabs main;

    /** The same as {@link #main} if there is one tier. */
    final Slabs fast;

    /** The bitmaps of the main tier's pages, unless that is DRAM. */
    final @Nullable Slabs bitmaps;

    private final long mainStart;

    RecordSlabs(Space records, Space indexes, SizeClasses sizes, int homeNode) {
        bitmaps = records.heap.isDram() ? null : new Slabs(indexes, sizes, homeNode, null);
        main = new Slabs(records, sizes, homeNode, bitmaps);
        fast = records.fast == records.main ? main : new Slabs(records, records.fast, sizes, homeNode, null);
        mainStart = records.main.start;
    }

    boolean hasTwoTiers() {
        return fast != main;
    }

    Slabs at(long address) {
        return address < mainStart ? fast : main;
    }

    Slabs otherThan(Slabs one) {
        return one == main ? fast : main;
    }

    void free(long address) {
        at(address).free(address);
    }

    long usedBytes() {
        return main.usedBytes() + (hasTwoTiers() ? fast.usedBytes() : 0);
    }

    long spareBytes() {
        return main.spareBytes() + (hasTwoTiers() ? fast.spareBytes() : 0);
    }

    /** See {@link Slabs#compact}. */
    boolean compact(boolean urgent, Slabs.Follower follower) {
        return fast.compact(urgent, Slabs.STEP_BYTES, follower)
                || (hasTwoTiers() && main.compact(urgent, Slabs.STEP_BYTES, follower));
    }

    void trim() {
        main.trim();
        if (hasTwoTiers()) {
            fast.trim();
        }
    }
}
