package io.filbert.cluster.control;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import java.util.ArrayList;
import java.util.List;

/** The wait of a member that is leaving, until the others have taken its partitions. Control thread only. */
final class Handover {
    private final Context context;
    private final DataPlane data;
    private final Pinger pinger;
    private final List<Runnable> callbacks = new ArrayList<>();
    private boolean leaving;
    private boolean forGood;

    /** Whether the wait ends as soon as the table says that this member is leaving. */
    boolean onlyAnnounces;

    Handover(Context context, DataPlane data, Pinger pinger) {
        this.context = context;
        this.data = data;
        this.pinger = pinger;
    }

    boolean isLeaving() {
        return leaving;
    }

    boolean isForGood() {
        return forGood;
    }

    void begin(boolean neverReturns, Runnable callback) {
        forGood |= neverReturns && !leaving;
        leaving = true;
        data.expectedBack = !forGood && context.self.isPersistent() && context.settings.rebalanceDelayNanos() > 0;
        callbacks.add(callback);
    }

    /** Ends the wait if this member holds nothing under the table, or no staying member is left. A stranded partition cannot
     * move, but may stay behind on a disk. */
    void review(PartitionTable table) {
        ClusterMember self = context.self;
        if (callbacks.isEmpty() || !table.leaving().contains(self)) {
            return;
        }
        if (table.placements().stream()
                .noneMatch(row -> row.involves(self) && !(self.isPersistent() && table.isStranded(row)))) {
            // The pings say so, and then nobody waits for this member's lease.
            data.retired = true;
            pinger.sendPings(context.nowNanos());
            end();
        } else if (onlyAnnounces || table.stayingCount() == 0) {
            end();
        }
    }

    void end() {
        List<Runnable> due = List.copyOf(callbacks);
        callbacks.clear();
        due.forEach(Runnable::run);
    }
}
