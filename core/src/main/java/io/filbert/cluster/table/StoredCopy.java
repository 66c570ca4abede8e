package io.filbert.cluster.table;

/**
 * Entries of a partition that a member has from an earlier life, and that are in step with nobody yet.
 *
 * @param index the replica index that it last had, or -1
 * @param position the highest sequence number among them
 */
public record StoredCopy(int partition, int index, long position, Kind kind) {
    public enum Kind {
        /** No table counts on them. They only save a new replica some of its copy. */
        LEFTOVERS,
        /** Read after a clean stop. Two such copies at one position are equal. */
        STOPPED,
        /** Likewise, but kept in memory, and so with the maps that are not persisted. It can equal only another such copy. */
        ATTACHED,
        /** Read after a crash. They have every write that this replica acknowledged as synced. */
        CRASHED,
        /** Read from a damaged log. */
        SUSPECT,
        /** Likewise, and the operator has accepted that. */
        ACCEPTED_DAMAGE
    }
}
