package io.filbert.server.engine.replica;

import io.filbert.store.Store;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that a member of a cluster keeps for other members' writes. Owners know a backup's free memory only as of
 * its last message, so writes that are on their way have to find room even if the backup has filled up meanwhile.
 *
 * <p>The reserve is memory that the member has in hand. Room on a disk or in a file system does not count towards it,
 * since another program can take that at any moment. Thread-safe.
 */
public final class BackupRoom {
    private static final int RESERVE_DIVISOR = 20;
    private static final long MAX_RESERVE_BYTES = 128 << 20;

    private final Store store;

    /** Kept for single large writes, beyond the reserve. */
    private final AtomicLong promisedBytes = new AtomicLong();

    public BackupRoom(Store store) {
        this.store = store;
    }

    /** What the member's own writes may not use. */
    public long reserveBytes() {
        return reserveOf(store.memoryCapacityBytes()) + promisedBytes.get();
    }

    /** Has the reserve kept in hand. Called often, since this is also how a medium is found to have room again. */
    public void maintain(boolean hasPeers) {
        store.keepFree(hasPeers ? reserveBytes() : 0);
        if (hasPeers) {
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
        return !store.sharesIndexHeap() && store.unusedIndexBytes() < reserveOf(store.indexCapacityBytes());
    }

    private static long reserveOf(long capacityBytes) {
        return Math.min(capacityBytes / RESERVE_DIVISOR, MAX_RESERVE_BYTES);
    }
}
