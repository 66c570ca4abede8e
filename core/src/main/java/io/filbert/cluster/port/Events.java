package io.filbert.cluster.port;

import io.filbert.catalog.CatalogChanges;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;

/** What the cluster tells the rest of the member. Called on the control thread, without a lock. */
public interface Events {
    /** A new table is in force here. The first call after a start or {@link #dropped} means that the member joined. */
    void viewChanged(ClusterView view);

    /**
     * The partition lost its owner and its first {@code lostBackupCount} backups, so maps with no more backups than that
     * lost their entries in it. {@link Settings#MAX_BACKUPS} means every replica. Called on every member.
     */
    void partitionLost(int partition, int lostBackupCount);

    /** A partition's replicas have begun to move. The owners are equal if only backups move. Called on every member. */
    void migrationStarted(int partition, ClusterMember oldOwner, ClusterMember newOwner);

    /** The end of a migration that {@link #migrationStarted} announced. */
    void migrationFinished(int partition, ClusterMember oldOwner, ClusterMember newOwner, boolean succeeded);

    /**
     * This member was dropped, so its clients must be disconnected. It is rejoining as {@code self}: empty and with a new
     * id, or with its old id and the partitions that waited for it.
     */
    void dropped(ClusterMember self);

    /** The running cluster does not match this member, which is new and empty and should exit with this message. */
    void refused(String reason);

    /** An update has been applied to this member's catalog. Its table comes into force when this call has returned. */
    void catalogChanged(CatalogChanges changes);
}
