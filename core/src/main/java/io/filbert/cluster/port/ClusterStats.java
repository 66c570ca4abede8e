package io.filbert.cluster.port;

/**
 * A member's health and figures, at most one tick old.
 *
 * @param ready it has joined, holds a lease and is neither leaving nor merging
 * @param safe the table matches the view, every backup that there are members for is in step, and nothing is to move
 * @param migrationQueueSize partitions of the whole cluster that are moving or still to move
 * @param migrationsCompleted migrations of the whole cluster that this process saw succeed
 * @param replicationLagBytes effects and chunks sent from here and not yet acknowledged
 * @param replicationLagNanos the longest that a backup has now kept this member waiting without progress
 * @param copyBytesSent all that this process has sent to copy or compare partitions, as their owner or their learner
 */
public record ClusterStats(
        boolean ready,
        boolean safe,
        int members,
        int ownedPartitions,
        int backupPartitions,
        int migrationQueueSize,
        long migrationsCompleted,
        long partitionsLost,
        long replicationLagBytes,
        long replicationLagNanos,
        long copyBytesSent,
        long copyBytesReceived) {}
