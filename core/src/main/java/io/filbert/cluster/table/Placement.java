package io.filbert.cluster.table;

import io.filbert.catalog.Replication;
import io.filbert.wire.Shared;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One partition's row of the table.
 *
 * @param epoch the version of the table that last changed this row. Every peer message about the partition names it
 * @param target what the replicas are to become, while a migration runs
 * @param base the sequence number at the end of the last migration; every listed replica has everything up to it
 * @param backupsVersion the version of the catalog's backup counts by which the replicas hold their maps
 * @param targetBackupsVersion the one by which the target will; the same while no migration runs
 * @param ownerIsBehind the owner has restarted, and lacks writes that the only backup has. Nobody serves until that backup
 *     has been given the maps that only the owner has in full, and has taken over
 */
public record Placement(
        int epoch,
        ReplicaList replicas,
        @Nullable ReplicaList target,
        long base,
        Loss loss,
        int backupsVersion,
        int targetBackupsVersion,
        boolean ownerIsBehind) {
    public static final Placement UNASSIGNED =
            new Placement(0, ReplicaList.NONE, null, 0, new Loss(List.of()), 0, 0, false);

    /**
     * When the partition lost entries.
     *
     * @param versions by backup total, the last table in which such maps restarted empty. They never rise along the list
     */
    @Shared
    public record Loss(List<Integer> versions) {
        /** The backup total below which maps have been lost after the given table; 0 if none have. */
        public int belowSince(int tableVersion) {
            int below = 0;
            while (below < versions.size() && versions.get(below) > tableVersion) {
                below++;
            }
            return below;
        }

        /** Adds that a table lost the maps whose backup total is below the given one. */
        public Loss plus(int tableVersion, int below) {
            List<Integer> next = new ArrayList<>(Collections.nCopies(below, tableVersion));
            next.addAll(versions.subList(Math.min(below, versions.size()), versions.size()));
            return new Loss(List.copyOf(next));
        }
    }

    public static int oldestBackupsVersion(List<Placement> rows) {
        return rows.stream().mapToInt(Placement::backupsVersion).min().orElse(0);
    }

    /** The next epoch of this row, with no migration running. */
    public Placement settle(int newEpoch, ReplicaList newReplicas) {
        return new Placement(
                newEpoch,
                newReplicas,
                null,
                base,
                loss,
                backupsVersion,
                backupsVersion,
                ownerIsBehind && newReplicas.equals(replicas));
    }

    /** The next epoch of this row, in which it migrates. */
    public Placement migrate(int newEpoch, ReplicaList newTarget, int newBackupsVersion) {
        return new Placement(
                newEpoch, replicas, newTarget, base, loss, backupsVersion, newBackupsVersion, ownerIsBehind);
    }

    /** The next epoch of this row, whose migration has ended at a sequence number. */
    public Placement arrive(int newEpoch, long position) {
        return new Placement(
                newEpoch,
                Objects.requireNonNull(target),
                null,
                position,
                loss,
                targetBackupsVersion,
                targetBackupsVersion,
                false);
    }

    public Placement withOwnerBehind() {
        return new Placement(epoch, replicas, null, base, loss, backupsVersion, backupsVersion, true);
    }

    /** The end of the range of maps that a learner has to be sent. */
    public int lackedBy(ClusterMember learner) {
        int heldFrom = replicas.heldFrom(learner);
        return ownerIsBehind ? Replication.notSynchronousOn(heldFrom) : heldFrom;
    }

    /** The members of the target that may lack some of its maps. When the counts change, that is all but the owner. */
    public List<ClusterMember> learners() {
        if (target == null) {
            return List.of();
        }
        return backupsVersion == targetBackupsVersion
                ? replicas.learnersFor(target)
                : target.members().stream()
                        .filter(member -> !member.equals(replicas.owner()))
                        .toList();
    }

    public boolean involves(ClusterMember member) {
        return replicas.indexOf(member) >= 0 || (target != null && target.indexOf(member) >= 0);
    }
}
