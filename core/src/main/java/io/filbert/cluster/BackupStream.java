package io.filbert.cluster;

/** The owner's side of replicating one partition to one backup during one epoch. Guarded by the partition's lock. */
final class BackupStream {
    final Peer peer;
    final ClusterMember member;
    final int index;
    private final Partition partition;
    private final Stall stall = new Stall();

    /** The last entry that was sent or passed over. */
    private EffectLog.Entry cursor;

    private long sent;
    private long acked;
    private long stableTold;

    BackupStream(Partition partition, ClusterMember member, int index) {
        this.partition = partition;
        this.member = member;
        this.peer = partition.data.peerOf(member);
        this.index = index;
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
        acked = Math.max(acked, position);
    }

    /** Goes back to the first entry that is not acknowledged. */
    void rewind() {
        cursor = partition.log.stable();
        sent = acked;
    }

    /** Asks after a silent backup, and lets one that keeps a log trim it. Returns how long it has been silent. */
    long tick(long elapsedNanos, boolean keepsLog) {
        long stable = partition.log.stable().sequence;
        boolean askAgain = stall.tick(sent > acked, acked, elapsedNanos, partition.context.settings);
        if (askAgain || (keepsLog && stable > stableTold)) {
            partition.message(PeerMessage.PROBE).put(0, sent, stable).send(member);
            stableTold = stable;
        }
        return stall.nanos();
    }
}
