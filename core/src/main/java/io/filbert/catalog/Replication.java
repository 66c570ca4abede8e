package io.filbert.catalog;

/**
 * Which replicas of one partition have an object. Replica i, where 0 is the owner, has those with at least i backups.
 *
 * @param totalBackups synchronous and asynchronous together
 * @param targetBackups the total once the partition's migration has ended; the same unless the settings have changed
 */
public record Replication(int syncBackups, int totalBackups, int targetBackups) {
    public static Replication of(int syncBackups, int asyncBackups) {
        return new Replication(syncBackups, syncBackups + asyncBackups, syncBackups + asyncBackups);
    }

    public int asyncBackups() {
        return totalBackups - syncBackups;
    }

    /** In place of a replica's index as {@code to}, this also selects what that replica has only asynchronously. */
    public static int notSynchronousOn(int index) {
        return -index;
    }

    /** Whether replica {@code from} of the migration's target is to have it, and the present replica {@code to} lacks it. */
    public boolean isIn(int from, int to) {
        return from <= targetBackups && (to < 0 ? syncBackups < -to : totalBackups < to);
    }
}
