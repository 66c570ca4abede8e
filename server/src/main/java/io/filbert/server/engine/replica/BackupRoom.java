package io.filbert.server.engine.replica;

import io.filbert.store.Store;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that a member of a cluster keeps for other members' writes. Owners know a backup's free memory only as of
 * its last message, so writes that are on their way have to find room even if the backup has filled up meanwhile.
 *
 * <p>A member with persistence keeps it even when it is alone. A replay can pack the entries and their index worse than
 * they were, and has to fit the same capacity.
 *
 * <p>The reserve is memory that the member has in hand. Room on a disk or in a file system does not count towards it,
 * since another program can take that at any moment. Thread-safe.
 */
public final class BackupRoom {
    private static final int RESERVE_DIVISOR = 20;
    private static final long MAX_RESERVE_BYTES = 128 << 20;

    // What is left for a replay at least. It was measured to need up to 2% more in all, most of it for the index.
    private static final int REPLAY_DIVISOR = 32;
    private static final int REPLAY_INDEX_DIVISOR = 10;

    private final Store store;
    private final boolean persistent;

    /** Kept for single large writes, beyond the reserve. */
    private final AtomicLong promisedBytes = new AtomicLong();

    public BackupRoom(Store store, boolean persistent) {
        this.store = store;
        this.persistent = persistent;
    }

    /** Whether a member of a cluster of this size keeps the reserve. */
    public boolean isKept(int memberCount) {
        return memberCount > 1 || persistent;
    }

    /** What the member's own writes may not use. */
    public long reserveBytes() {
        long capacityBytes = store.memoryCapacityBytes();
        return Math.max(reserveOf(capacityBytes), persistent ? capacityBytes / REPLAY_DIVISOR : 0)
                + promisedBytes.get();
    }

    /** Has the reserve kept in hand. Called often, since this is also how a medium is found to have room again. */
    public void maintain(int memberCount) {
        store.keepFree(isKept(memberCount) ? reserveBytes() : 0);
        if (isKept(memberCount)) {
            admits(store.pageBytes());
        }
    }

    /** What can be stored without touching the reserve, if the media keep their word. Takes no lock. */
    long freeBytes() {
        return indexIsShort() ? 0 : Math.max(0, store.reachableBytes() + store.reclaimableBytes() - reserveBytes());
    }

    /** What the owners together may have on its way here. The last quarter of the reserve is for indexes and padding. */
    long allowanceBytes() {
        long inHandBytes = store.readyBytes() + store.reclaimableBytes() - promisedBytes.get();
        long reserveBytes = reserveOf(store.memoryCapacityBytes());
        return Math.max(0, Math.min(inHandBytes, reserveBytes) - reserveBytes / 4);
    }

    /** Whether a write leaves the reserve in hand. It takes more from the memory's source if need be. */
    boolean admits(long bytes) {
        if (bytes <= 0) {
            return true;
        }
        long wantedBytes = reserveBytes() + bytes;
        while (store.readyBytes() < wantedBytes) {
            if (!store.growAhead()) {
                return store.readyBytes() + store.reclaimableBytes() >= wantedBytes && !indexIsShort();
            }
        }
        return !indexIsShort();
    }

    /** Keeps room for one write until {@link #withdraw}, if it is in hand but for what eviction can free. */
    synchronized boolean promise(int bytes, long evictableBytes) {
        if (!admits(bytes - evictableBytes)) {
            return false;
        }
        promisedBytes.addAndGet(bytes);
        store.keepFree(reserveBytes());
        return true;
    }

    void withdraw(long bytes) {
        promisedBytes.addAndGet(-bytes);
    }

    private boolean indexIsShort() {
        return !store.sharesIndexHeap()
                && store.unusedIndexBytes()
                        < (persistent
                                ? store.indexCapacityBytes() / REPLAY_INDEX_DIVISOR
                                : reserveOf(store.indexCapacityBytes()));
    }

    private static long reserveOf(long capacityBytes) {
        return Math.min(capacityBytes / RESERVE_DIVISOR, MAX_RESERVE_BYTES);
    }
}
