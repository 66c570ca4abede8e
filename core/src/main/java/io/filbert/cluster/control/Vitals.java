package io.filbert.cluster.control;

import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.table.PartitionTable;

/** Works out whether the member is ready and its cluster safe. Control thread only, but for {@link #stats}. */
final class Vitals {
    private final Context context;
    private final GroupView group;
    private final Acceptor acceptor;
    private final Lease lease;
    private final DataPlane data;
    private final Announcer announcer;
    private final Handover handover;
    private boolean tableIsSettled;
    private volatile ClusterStats stats = new ClusterStats(false, false, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

    Vitals(
            Context context,
            GroupView group,
            Acceptor acceptor,
            Lease lease,
            DataPlane data,
            Announcer announcer,
            Handover handover) {
        this.context = context;
        this.group = group;
        this.acceptor = acceptor;
        this.lease = lease;
        this.data = data;
        this.announcer = announcer;
        this.handover = handover;
    }

    ClusterStats stats() {
        return stats;
    }

    void onTable(PartitionTable table, long nowNanos) {
        tableIsSettled = table.isSettled();
        publish(nowNanos);
    }

    void publish(long nowNanos) {
        PartitionTable table = acceptor.committed();
        boolean serving = table != null && lease.isHeld(nowNanos);
        PartitionTable current = group.matchingTable(acceptor);
        boolean allPresent = current != null
                && !lease.isInDoubt(nowNanos)
                && lease.silentSince(current, nowNanos - context.settings.leaseNanos())
                        .isEmpty();
        boolean inStep = data.lagNanos() < context.settings.leaseNanos()
                && data.reports().isEmpty()
                && !data.scrubber.suspectsDamage();
        stats = new ClusterStats(
                serving && !handover.isLeaving(),
                serving && allPresent && tableIsSettled && inStep,
                table == null ? 0 : table.members().size(),
                data.ownedCount(),
                data.backupCount(),
                table == null ? 0 : table.pending(),
                announcer.migrationsCompleted(),
                announcer.partitionsLost(),
                data.window.usedBytes(),
                data.lagNanos(),
                data.copies.sentBytes(),
                data.copies.receivedBytes());
    }
}
