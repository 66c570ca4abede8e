package io.filbert.cluster;

import org.jspecify.annotations.Nullable;

/**
 * One partition's row of the table.
 *
 * @param epoch the version of the table that last changed this row. Every peer message about the partition names it
 * @param target what the replicas are to become, while a migration runs
 * @param base the sequence number at the end of the last migration; every listed replica has everything up to it
 */
record Placement(int epoch, Lineup replicas, @Nullable Lineup target, long base, Loss loss) {
    static final Placement UNASSIGNED = new Placement(0, Lineup.NONE, null, 0, new Loss(0, 0, 0));

    /**
     * The partition's latest losses.
     *
     * @param version the table that last promoted a backup
     * @param below that backup's index: maps with a lower backup total were lost
     * @param emptiedVersion the table that last restarted the partition empty
     */
    record Loss(int version, int below, int emptiedVersion) {
        /** The backup total below which maps have been lost after the given table; 0 if none have. */
        int belowSince(int tableVersion) {
            if (emptiedVersion > tableVersion) {
                return Replicas.ALL;
            }
            return version > tableVersion ? below : 0;
        }
    }

    /** The next epoch of this row, with no migration running. */
    Placement settle(int newEpoch, Lineup newReplicas) {
        return new Placement(newEpoch, newReplicas, null, base, loss);
    }

    boolean involves(ClusterMember member) {
        return replicas.indexOf(member) >= 0 || (target != null && target.indexOf(member) >= 0);
    }
}
