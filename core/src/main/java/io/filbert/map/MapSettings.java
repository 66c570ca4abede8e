package io.filbert.map;

/**
 * How one map is kept. It never changes while the map exists.
 *
 * @param minMembersToRead with {@code minMembersToWrite}, the map's split-brain protection; 0 for none
 */
public record MapSettings(
        int syncBackups, int asyncBackups, int minMembersToRead, int minMembersToWrite, MergePolicy mergePolicy) {
    /** What becomes of an entry from the losing side when a split heals. */
    public enum MergePolicy {
        PUT_IF_ABSENT,
        PASS_THROUGH,
        DISCARD
    }

    public int totalBackups() {
        return syncBackups + asyncBackups;
    }
}
