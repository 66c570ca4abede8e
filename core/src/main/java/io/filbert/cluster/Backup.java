package io.filbert.cluster;

import java.nio.ByteBuffer;

/**
 * A listed backup of a partition, for one epoch. It applies the owner's records in order and never goes back. What it
 * cannot apply it discards and asks for again, so it buffers nothing. Guarded by the partition's lock.
 */
final class Backup {
    private final Partition partition;
    private final ClusterMember owner;

    /** The index of the next backup. Effects that go that far are kept until stable, in case this one takes over. */
    private final int nextIndex;

    /** A gap is known already, so the records that are still on their way need not each ask for a resend. */
    private boolean behind;

    Backup(Partition partition, Lineup replicas, int index) {
        this.partition = partition;
        this.owner = replicas.owner();
        int next = index + 1;
        while (next < Replicas.ALL && replicas.get(next) == null) {
            next++;
        }
        this.nextIndex = next;
        // Records of this epoch that came before its table were discarded.
        askForResend();
    }

    /** Returns whether to acknowledge the partition's position. */
    boolean onRecord(long sequence, long previous, int syncBackups, int totalBackups, ByteBuffer effect) {
        if (sequence <= partition.position) {
            return true;
        }
        if (previous > partition.position) {
            if (!behind) {
                behind = true;
                askForResend();
            }
            return false;
        }
        byte[] kept = totalBackups >= nextIndex ? PeerMessage.copyOf(effect) : null;
        Replicas.Result result = partition.context.store.applyNext(partition.id, effect);
        behind = result != Replicas.Result.APPLIED;
        if (result == Replicas.Result.FULL) {
            partition.report(Report.Kind.NO_ROOM, partition.context.self);
        } else if (result == Replicas.Result.APPLIED) {
            partition.position = sequence;
            if (kept != null) {
                partition.log.append(sequence, kept, syncBackups, totalBackups);
            }
        }
        return !behind;
    }

    /** A probe follows the records on their link, so any that has not arrived by now is lost. */
    void onProbe(long lastSent) {
        if (lastSent > partition.position) {
            askForResend();
        }
    }

    void onRoom() {
        if (behind) {
            askForResend();
        }
    }

    private void askForResend() {
        partition.message(PeerMessage.RESEND).put(partition.position, 0, 0).send(owner);
    }
}
