package io.filbert.cluster.replication;

import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a range of one partition's maps on this member, which has {@link Repairs} mend what is damaged. It does not pass
 * an entry that a replica has and this member still lacks. Guarded by the partition's lock.
 */
final class ReplicaScan {
    /** The maps with {@code from <= total backups < to}. */
    record Range(int from, int to) {}

    private static final int STEPS_PER_HOLD = 8;

    private final Partition partition;
    private final Range range;
    private long cursor;
    private long steps;

    /** How long it has been at a damaged entry, and how long it leaves that alone. */
    private long stuckNanos = -1;

    private long restNanos;

    ReplicaScan(Partition partition, Range range) {
        this.partition = partition;
        this.range = range;
    }

    /**
     * What a target's owner has to inspect before a migration may end, if anything: the maps of which a copy is given up
     * and no new one made. Nobody would otherwise notice that the copy which stays is the damaged one.
     */
    static @Nullable Range neededFor(Placement placement, ReplicaList target) {
        ReplicaList replicas = placement.replicas();
        if (placement.backupsVersion() != placement.targetBackupsVersion() && replicas.length() > 1) {
            // Any map may be losing its backups.
            return new Range(0, Replicas.ALL);
        }
        List<ClusterMember> learners = replicas.learnersFor(target);
        int from = Replicas.ALL;
        int to = 0;
        for (int each = 0; each < Replicas.ALL; each++) {
            int total = each;
            if (replicas.members().stream().anyMatch(m -> replicas.heldFrom(m) <= total && total < target.heldFrom(m))
                    && learners.stream().noneMatch(m -> target.heldFrom(m) <= total && total < replicas.heldFrom(m))) {
                from = Math.min(from, total);
                to = total + 1;
            }
        }
        return from < to ? new Range(from, to) : null;
    }

    boolean isDone() {
        return cursor == Replicas.END;
    }

    /** Rises while it gets on, and is {@link Replicas#END} at the end. */
    long progress() {
        return isDone() ? Replicas.END : steps;
    }

    long stuckNanos() {
        return stuckNanos;
    }

    /** Takes the steps of about a millisecond, or until it has to wait. */
    void advance() {
        int left = STEPS_PER_HOLD;
        while (left > 0 && step()) {
            left--;
        }
    }

    /** Returns false if it is done, or waits for the disk or a repair. */
    boolean step() {
        if (isDone() || restNanos > 0) {
            return false;
        }
        long next = partition.context.store.inspect(partition.id, cursor, range.from, range.to);
        if (next == Replicas.DAMAGED) {
            // The first time, the repair is most likely on its way. After that it lacks room or an answer.
            restNanos = stuckNanos < 0 ? 1 : partition.context.settings.pingNanos();
            stuckNanos = Math.max(0, stuckNanos);
        }
        if (next == Replicas.DAMAGED || next == Replicas.READING) {
            return false;
        }
        cursor = next;
        stuckNanos = -1;
        steps++;
        return true;
    }

    void tick(long elapsedNanos) {
        restNanos = Math.max(0, restNanos - elapsedNanos);
        stuckNanos += stuckNanos < 0 ? 0 : elapsedNanos;
    }
}
