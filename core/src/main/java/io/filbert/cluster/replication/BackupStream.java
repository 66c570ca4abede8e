package io.filbert.cluster.replication;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;

/** The owner's side of replicating one partition to one backup during one epoch. Guarded by the partition's lock. */
final class BackupStream {
    final Peer peer;
    final ClusterMember member;
    final int index;
    final BackupCredit credit;
    private final Partition partition;
    private final StallTimer stall = new StallTimer();

    /** The last entry that was sent or passed over. */
    private EffectLog.Entry cursor;

    private long sent;
    private long acked;
    private long stableTold;

    /** Whether the backup has said that it has no room for the next record, and how long ago it last did. */
    private boolean full;

    private long sinceFullNanos;

    BackupStream(Partition partition, ClusterMember member, int index) {
        this.partition = partition;
        this.member = member;
        this.peer = partition.data.peerOf(member);
        this.index = index;
        this.credit = new BackupCredit(partition, member, peer);
        this.cursor = partition.log.stable();
    }

    long acked() {
        return acked;
    }

    boolean lacks(EffectLog.Entry entry) {
        return index <= entry.totalBackups && acked < entry.sequence;
    }

    /** Sends what the backup lacks, up to a sequence number. */
    void pump(long limit) {
        EffectLog.Entry stable = partition.log.stable();
        if (cursor.sequence < stable.sequence) {
            cursor = stable;
        }
        for (EffectLog.Entry entry = cursor.next; entry != null; entry = entry.next) {
            if (lacks(entry)) {
                if (entry.sequence > limit) {
                    return;
                }
                // Naming the entry before lets the backup see a gap. If that one is acknowledged, there can be none.
                partition
                        .message(PeerMessage.RECORD)
                        .put(entry.sequence, sent > acked ? sent : 0, stable.sequence)
                        .putBackups(entry.syncBackups, entry.totalBackups)
                        .send(member, entry.effect, entry.effect.length);
                sent = entry.sequence;
            }
            cursor = entry;
        }
    }

    void onAck(long position) {
        if (full && position > acked) {
            full = false;
            credit.forgetRefusal();
        }
        acked = Math.max(acked, position);
    }

    void onFull() {
        full = true;
        sinceFullNanos = 0;
    }

    boolean isFull() {
        return full;
    }

    /** A backup that keeps saying that it is full still has all that it has acknowledged, so it is not given up. */
    boolean isSilent() {
        long timeoutNanos = partition.context.settings.failureTimeoutNanos();
        return stall.nanos() > timeoutNanos && (!full || sinceFullNanos > timeoutNanos);
    }

    /** Goes back to the first entry that is not acknowledged. */
    void rewind() {
        cursor = partition.log.stable();
        sent = acked;
    }

    /** Asks after a silent backup, and lets one that keeps a log trim it. Returns how long it has stalled. */
    long tick(long elapsedNanos, boolean keepsLog) {
        credit.tick(elapsedNanos);
        sinceFullNanos += elapsedNanos;
        long stable = partition.log.stable().sequence;
        boolean askAgain = stall.tick(sent > acked, acked, elapsedNanos, partition.context.settings);
        if (askAgain || (keepsLog && stable > stableTold)) {
            partition.message(PeerMessage.PROBE).put(0, sent, stable).send(member);
            stableTold = stable;
        }
        return stall.nanos();
    }
}
