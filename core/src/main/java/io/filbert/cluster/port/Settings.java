package io.filbert.cluster.port;

import io.filbert.catalog.MemberOffer;
import io.filbert.cluster.table.ReplicaList;
import java.util.concurrent.TimeUnit;

/**
 * What a member's cluster logic is started with.
 *
 * @param offer the member's file and limits, which the cluster's catalog is agreed from
 * @param failureTimeoutNanos how long a member may be silent before the failure detector drops it
 * @param leaseNanos how long an answered ping lets a member serve; must be the same on all members
 * @param windowBytes bounds the unacknowledged effects and chunks of the whole member, but for one large effect
 * @param chunkBytes the size aimed at for one piece of a copy
 * @param migrationsPerMember how many migrations one member takes part in at once
 * @param rebalanceDelayNanos how long nothing is rebuilt after a member with persistence has gone
 */
public record Settings(
        int partitionCount,
        MemberOffer offer,
        long failureTimeoutNanos,
        long leaseNanos,
        long windowBytes,
        int chunkBytes,
        int migrationsPerMember,
        long rebalanceDelayNanos) {
    /** The most backups that a map can have. */
    public static final int MAX_BACKUPS = ReplicaList.MAX_LENGTH - 1;

    public Settings {
        if (partitionCount < 1) {
            throw new IllegalArgumentException(partitionCount + " partitions");
        }
    }

    /** Settings with the standard lease, window and migration limits. */
    public static Settings of(int partitionCount, MemberOffer offer, long failureTimeoutNanos) {
        long leaseNanos = TimeUnit.MILLISECONDS.toNanos(1500);
        return new Settings(partitionCount, offer, failureTimeoutNanos, leaseNanos, 32 << 20, 256 << 10, 16, 0);
    }

    public Settings withWindowBytes(long bytes) {
        return new Settings(
                partitionCount,
                offer,
                failureTimeoutNanos,
                leaseNanos,
                bytes,
                chunkBytes,
                migrationsPerMember,
                rebalanceDelayNanos);
    }

    public Settings withRebalanceDelayNanos(long nanos) {
        return new Settings(
                partitionCount,
                offer,
                failureTimeoutNanos,
                leaseNanos,
                windowBytes,
                chunkBytes,
                migrationsPerMember,
                nanos);
    }

    /** The time between pings, and between repeats of a message that got no answer. */
    public long pingNanos() {
        return leaseNanos / 5;
    }
}
