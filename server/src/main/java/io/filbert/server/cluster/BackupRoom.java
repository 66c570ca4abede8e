package io.filbert.server.cluster;

import io.filbert.store.Store;

/**
 * The memory that a member of a cluster keeps for other members' writes. Owners know a backup's free memory only as of
 * its last message, so writes that are on their way have to find room even if the backup has filled up meanwhile.
 */
final class BackupRoom {
    private static final int RESERVE_DIVISOR = 20;
    private static final long MAX_RESERVE_BYTES = 128 << 20;

    private final Store store;

    BackupRoom(Store store) {
        this.store = store;
    }

    long reserveBytes() {
        return Math.min(store.capacityBytes() / RESERVE_DIVISOR, MAX_RESERVE_BYTES);
    }

    /** What can be stored without touching the reserve. Takes no lock. */
    long freeBytes() {
        return Math.max(0, store.unusedBytes() + store.reclaimableBytes() - reserveBytes());
    }

    boolean admits(int bytes) {
        return store.unusedBytes() - reserveBytes() >= bytes || freeBytes() >= bytes;
    }
}
