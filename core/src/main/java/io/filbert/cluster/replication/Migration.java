package io.filbert.cluster.replication;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.wire.PeerMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side of changing a partition's replicas. Guarded by the partition's lock.
 *
 * <p>It copies to each learner while serving. Then it freezes the partition, waits until every backup and learner has
 * everything, and reports. All are then identical, so the next table may arrange them in any way, with a new owner too,
 * and no lease need run out. Only a committed table ends the freeze after a report.
 *
 * <p>A table costs every member some work, so migrations that run together also freeze together, and share one.
 *
 * <p>If a copy is given up and no new one made, the freeze also waits for the target's owner to end an {@link ReplicaScan}.
 */
final class Migration {
    /** The longest that a finished copy waits for the others. The partition serves meanwhile. */
    private static final long MAX_GATHERING_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private enum Stage {
        COPYING,
        GATHERING,
        DRAINING,
        REPORTED,
        FAILED
    }

    private final Partition partition;
    private final List<CopySender> copies = new ArrayList<>();
    private Stage stage = Stage.COPYING;

    private final ClusterMember inspector;
    private final StallTimer inspectionStall = new StallTimer();

    /** The inspection's progress. */
    private long inspected;

    /** Whether this member's own disk has all that came before the freeze, since it may stay a replica. */
    private boolean synced;

    private boolean cancelled;
    private long gatheringNanos;

    Migration(Partition partition, Placement placement, ReplicaList target) {
        this.partition = partition;
        for (ClusterMember learner : placement.learners()) {
            copies.add(new CopySender(partition, learner, target.indexOf(learner), placement.lackedBy(learner)));
        }
        partition.data.onCopyingBegun();
        inspector = target.owner();
        inspected = ReplicaScan.neededFor(placement, target) == null ? Replicas.END : 0;
        askInspector();
    }

    void onInspected(long progress) {
        if (inspected != Replicas.END) {
            inspected = progress;
            advance();
        }
    }

    private void askInspector() {
        if (inspected != Replicas.END && !inspector.equals(partition.context.self)) {
            partition.message(PeerMessage.INSPECT).send(inspector);
        }
    }

    boolean wants(Replication replication) {
        for (CopySender copy : copies) {
            if (copy.wants(replication)) {
                return true;
            }
        }
        return false;
    }

    void append(byte[] effect, Replication replication) {
        for (CopySender copy : copies) {
            if (copy.wants(replication)) {
                copy.send(effect, effect.length);
            }
        }
    }

    void onReply(UUID node, long offset, ByteBuffer note) {
        CopySender copy = copyTo(node);
        if (copy != null) {
            copy.onReply(offset, note);
        }
    }

    void onAck(UUID node, long offset, long synced, boolean hasLeftovers) {
        CopySender copy = copyTo(node);
        if (copy != null) {
            copy.onAck(offset, synced, hasLeftovers);
            advance();
        }
    }

    void onFailed(UUID node, boolean noRoom) {
        CopySender copy = copyTo(node);
        if (copy != null) {
            fail(noRoom ? ReplicaReport.Kind.NO_ROOM : ReplicaReport.Kind.COPY_FAILED, copy.learner);
        }
    }

    private @Nullable CopySender copyTo(UUID node) {
        return copies.stream()
                .filter(copy -> copy.learner.node().equals(node))
                .findAny()
                .orElse(null);
    }

    void advance() {
        if (stage == Stage.COPYING
                && !cancelled
                && inspected == Replicas.END
                && copies.stream().allMatch(CopySender::hasWalked)) {
            stage = Stage.GATHERING;
            partition.data.onCopyingEnded();
        }
        if (stage == Stage.GATHERING
                && !cancelled
                && (partition.data.mayFreeze() || gatheringNanos >= MAX_GATHERING_NANOS)) {
            stage = Stage.DRAINING;
            partition.freeze(true);
            partition.whenSynced(this::onSynced);
        }
        if (stage == Stage.DRAINING && drainCopies() && synced && partition.log.isEmpty()) {
            stage = Stage.REPORTED;
            cancel();
            partition.report(ReplicaReport.Kind.MOVED, partition.context.self);
        }
    }

    private void onSynced() {
        synced = true;
        if (!cancelled) {
            advance();
        }
    }

    /** The learners sync at the same time. */
    private boolean drainCopies() {
        boolean drained = true;
        for (CopySender copy : copies) {
            drained &= copy.drain();
        }
        return drained;
    }

    void tick(long elapsedNanos) {
        for (CopySender copy : copies) {
            if (copy.tick(elapsedNanos) > partition.context.settings.failureTimeoutNanos() / 2) {
                fail(ReplicaReport.Kind.COPY_FAILED, copy.learner);
                return;
            }
        }
        gatheringNanos += stage == Stage.GATHERING ? elapsedNanos : 0;
        boolean inspecting = stage == Stage.COPYING && inspected != Replicas.END;
        if (inspectionStall.tick(inspecting, inspected, elapsedNanos, partition.context.settings)) {
            askInspector();
        }
        if (inspectionStall.nanos() > partition.context.settings.failureTimeoutNanos() / 2) {
            fail(ReplicaReport.Kind.COPY_FAILED, inspector);
        }
        advance();
    }

    private void fail(ReplicaReport.Kind kind, ClusterMember member) {
        cancel();
        stage = Stage.FAILED;
        partition.freeze(false);
        partition.report(kind, member);
    }

    void cancel() {
        if (stage == Stage.COPYING && !cancelled) {
            partition.data.onCopyingEnded();
        }
        cancelled = true;
        copies.forEach(CopySender::close);
        copies.clear();
    }
}
