package io.filbert.object;

import java.util.function.LongSupplier;

/**
 * Frees memory by evicting entries, for one thread. Confined to that thread, which holds no lock unless a method says so.
 */
public interface Reclaimer {
    /** How a step for a waiting write has ended. */
    enum Progress {
        /** Try the write again now. */
        MADE,
        /** Other members have to act first. Try it again shortly. */
        AWAITED,
        /** Nothing more can be done for it. */
        NONE
    }

    /** The member's means to evict. Thread-safe, and takes no lock. */
    interface Source {
        Reclaimer newReclaimer(Ownership ownership);

        /** Whether any object here lets its entries be evicted. */
        boolean canEvict();

        /** About what this member could free by itself. */
        long evictableBytes();

        /** How much this member asks the owners of its backups to evict. */
        long shortBytes();

        /** Names the memory that the member's own writes may not use. */
        void setReserve(LongSupplier bytes);
    }

    /** Notes what a request has just written. Called under the partition's lock, in the same hold. */
    void collect(int partition);

    /** Evicts for what was collected, if anything was. It comes before the request's reply leaves. */
    void evictCollected();

    /** Does one bounded step of the eviction that no write has caused. Returns true if there is more to do at once. */
    boolean upkeep();

    /** Does one bounded step for a write of this serialized size that found no room here, even after compaction. */
    Progress makeRoom(int bytes);

    /** Does one bounded step for a write to this partition that a backup has no room for. */
    Progress makeRoomOnBackups(int partition, int totalBackups, int bytes);
}
