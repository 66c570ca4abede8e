package io.filbert.cluster.replication;

import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ReplicaList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Inspects this member's replicas one after another, so that damage is repaired while there is a good copy. It takes one
 * step a second. Damage seldom comes alone, so after any is found it goes round once as fast as the disk reads. Control
 * thread only, but for {@link #hurry}.
 */
public final class Scrubber {
    private static final long STEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Bounds one turn on the control thread to a few milliseconds. */
    private static final int STEPS_PER_TURN = 32;

    private final Partition[] partitions;
    private final AtomicBoolean alarm = new AtomicBoolean();
    private int current;
    private @Nullable ReplicaScan inspection;
    private int epoch;
    private long idleNanos;

    /** The partitions to go before the hurry is over. */
    private int partitionsLeft;

    Scrubber(Partition[] partitions) {
        this.partitions = partitions;
    }

    /** For any thread. */
    void hurry() {
        alarm.set(true);
    }

    /** Whether this member may have more damaged entries, whose good copies would go with another member. */
    public boolean suspectsDamage() {
        return alarm.get() || partitionsLeft > 0;
    }

    void tick(long elapsedNanos) {
        idleNanos += elapsedNanos;
        if (inspection != null) {
            inspection.tick(elapsedNanos);
        }
        resume();
    }

    void resume() {
        if (alarm.getAndSet(false)) {
            // The current one is only partly ahead.
            partitionsLeft = partitions.length + 1;
        }
        for (int i = 0; i < STEPS_PER_TURN && (partitionsLeft > 0 || idleNanos >= STEP_NANOS) && step(); i++) {
            idleNanos = 0;
        }
    }

    private boolean step() {
        Partition partition = partitions[current];
        synchronized (partition.lock) {
            ReplicaList replicas = partition.replicas();
            int heldFrom = replicas.heldFrom(partition.context.self);
            if (heldFrom < Replicas.ALL && replicas.members().size() > 1) {
                if (inspection == null || epoch != partition.epoch()) {
                    inspection = new ReplicaScan(partition, new ReplicaScan.Range(Math.max(1, heldFrom), Replicas.ALL));
                    epoch = partition.epoch();
                }
                boolean advanced = inspection.step();
                if (inspection.stuckNanos() > partition.context.settings.leaseNanos()) {
                    hurry();
                } else if (!inspection.isDone()) {
                    return advanced;
                }
            }
        }
        inspection = null;
        current = (current + 1) % partitions.length;
        partitionsLeft = Math.max(0, partitionsLeft - 1);
        return true;
    }
}
