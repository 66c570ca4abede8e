package io.filbert.cluster.replication;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;

/**
 * What the owner of a partition knows of one backup's room, during one epoch. Guarded by the partition's lock.
 *
 * <p>A write cannot be taken back once the owner has applied it, so the backup has to have room by then. Small writes
 * rely on the backup's reserve. For one that exceeds the owner's share of that, the backup first promises the room.
 */
final class BackupCredit {
    private final Partition partition;
    private final ClusterMember backup;
    private final Peer peer;

    /** Counts the promises that have ended, so that a late answer cannot revive one. */
    private long round;

    private long promisedBytes;
    private long promiseNanos;
    private boolean asked;

    /** Whether the write that was admitted last relies on the promise. */
    private boolean relied;

    /** The effect that used the last promise. The backup keeps only one, so the next has to wait for this. */
    private long usedBy;

    /** The largest write that the backup has room for, if it has just refused one. */
    private long limitBytes = Long.MAX_VALUE;

    private long refusalNanos;

    BackupCredit(Partition partition, ClusterMember backup, Peer peer) {
        this.partition = partition;
        this.backup = backup;
        this.peer = peer;
    }

    long freeBytes() {
        return Math.min(peer.freeBytes, limitBytes);
    }

    /** Whether the backup keeps room for such a write. If so, the next effect uses that up. */
    boolean isPromised(int bytes) {
        relied = bytes <= promisedBytes;
        return relied;
    }

    /**
     * Whether the backup's reserve is sure to hold a write, after those on their way. All owners spend the same reserve,
     * so each keeps to its share. For a larger write the backup is asked, and its answer wakes the partition.
     */
    boolean covers(int bytes, long inFlightBytes) {
        int memberCount = partition.data.memberCount;
        long shareBytes = peer.allowanceBytes / Math.max(1, memberCount - 1);
        long roomBytes = Math.min(shareBytes, peer.freeBytes / memberCount);
        if (bytes <= shareBytes && (inFlightBytes <= 0 || inFlightBytes + bytes <= roomBytes)) {
            return true;
        }
        // A stream of smaller writes could keep one that needs most of the room waiting for ever.
        boolean large = bytes > Math.max(roomBytes / 2, shareBytes / 16);
        if (large && !asked && partition.log.isStableUpTo(usedBy)) {
            asked = true;
            ask(bytes);
        }
        return false;
    }

    void onAppend() {
        if (relied) {
            usedBy = partition.position;
            endPromise();
        }
    }

    void onPromise(long ofRound, long bytes) {
        if (ofRound == round) {
            promisedBytes = bytes;
            promiseNanos = 0;
            partition.wake();
        }
    }

    void onRefusal(long roomBytes) {
        limitBytes = roomBytes;
        refusalNanos = 0;
        partition.wake();
    }

    void forgetRefusal() {
        limitBytes = Long.MAX_VALUE;
    }

    void tick(long elapsedNanos) {
        long pingNanos = partition.context.settings.pingNanos();
        asked = false;
        refusalNanos += elapsedNanos;
        promiseNanos += elapsedNanos;
        if (refusalNanos > 2 * pingNanos) {
            forgetRefusal();
        }
        if (promisedBytes > 0 && promiseNanos > pingNanos) {
            endPromise();
            ask(0);
        }
    }

    private void endPromise() {
        round++;
        promisedBytes = 0;
        asked = false;
        relied = false;
    }

    private void ask(int bytes) {
        partition.message(PeerMessage.ROOM_WANTED).put(round, bytes, 0).send(backup);
    }
}
