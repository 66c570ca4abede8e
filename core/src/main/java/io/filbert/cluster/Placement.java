package io.filbert.cluster;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition's row of the table.
 *
 * @param epoch the version of the table that last changed this row. Every peer message about the partition names it
 * @param target what the replicas are to become, while a migration runs
 * @param base the sequence number at the end of the last migration; every listed replica has everything up to it
 */
record Placement(int epoch, Lineup replicas, @Nullable Lineup target, long base, Loss loss) {
    static final Placement UNASSIGNED = new Placement(0, Lineup.NONE, null, 0, new Loss(List.of()));

    /**
     * When the partition lost entries.
     *
     * @param versions by backup total, the last table in which such maps restarted empty. They never rise along the list
     */
    record Loss(List<Integer> versions) {
        /** The backup total below which maps have been lost after the given table; 0 if none have. */
        int belowSince(int tableVersion) {
            int below = 0;
            while (below < versions.size() && versions.get(below) > tableVersion) {
                below++;
            }
            return below;
        }

        /** Adds that a table lost the maps whose backup total is below the given one. */
        Loss plus(int tableVersion, int below) {
            List<Integer> next = new ArrayList<>(Collections.nCopies(below, tableVersion));
            next.addAll(versions.subList(Math.min(below, versions.size()), versions.size()));
            return new Loss(List.copyOf(next));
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
