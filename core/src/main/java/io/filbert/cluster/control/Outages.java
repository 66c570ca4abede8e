package io.filbert.cluster.control;

import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.replication.DataPlane;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Fork;
import io.filbert.cluster.table.Outage;
import io.filbert.cluster.table.PartitionTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What this member knows of missing members, and what that means for calls: they wait for the failure time-out, and are
 * refused from then on. Control thread only, but for the volatile fields.
 */
public final class Outages {
    private static final Logger LOG = LoggerFactory.getLogger(Outages.class);

    /** Where calls go while the member has no lease. */
    public volatile Route withoutLease = Route.WAIT;

    public volatile @Nullable Outage current;

    private final Settings settings;
    private final Acceptor acceptor;
    private final Lease lease;
    private final DataPlane data;
    private final Set<UUID> deadNodes = new HashSet<>();

    /** Set once a coordinator has found that this member's side may not go on. */
    private @Nullable List<ClusterMember> missingFromQuorum;

    private boolean acceptsLoss;

    // Time for which this process did not run is left out.
    private long unleasedNanos;
    private long strandedNanos;

    Outages(Settings settings, Acceptor acceptor, Lease lease, DataPlane data) {
        this.settings = settings;
        this.acceptor = acceptor;
        this.lease = lease;
        this.data = data;
    }

    List<UUID> deadNodes() {
        return List.copyOf(deadNodes);
    }

    void onDeath(UUID node, long nowNanos) {
        if (deadNodes.add(node)) {
            lease.onDeath(nowNanos);
        }
    }

    boolean acceptsLoss() {
        return acceptsLoss;
    }

    /** Gives up on the missing members. Returns the outage that this ends, if there is one. */
    @Nullable
    Outage acceptLoss() {
        acceptsLoss = current != null || lacksMajority();
        return current;
    }

    /** The operator's word was about the members that were missing then. */
    void onView() {
        acceptsLoss = false;
    }

    void onNoQuorum(List<ClusterMember> missing) {
        missingFromQuorum = missing;
    }

    /** A table is in force, or a new life has begun. */
    void onTable(@Nullable PartitionTable table, long nowNanos) {
        missingFromQuorum = null;
        unleasedNanos = 0;
        Fork fork = table == null ? null : table.fork();
        deadNodes.removeIf(node -> table == null || !(table.countsOn(node) || (fork != null && fork.hasRival(node))));
        tick(0, nowNanos);
    }

    void tick(long elapsedNanos, long nowNanos) {
        PartitionTable table = acceptor.committed();
        boolean leased = lease.isHeld(nowNanos);
        unleasedNanos = leased ? 0 : unleasedNanos + elapsedNanos;
        strandedNanos = table == null || table.absent().isEmpty() ? 0 : strandedNanos + elapsedNanos;
        // The lease outlasts the last word from the others by its own length.
        boolean overdue = unleasedNanos + settings.leaseNanos() >= settings.failureTimeoutNanos();
        Outage minority = leased ? null : minority(table, nowNanos);
        publish(minority == null && table != null ? stranding(table) : minority);

        Route route = minority != null && overdue ? Route.REFUSE : Route.WAIT;
        if (route != withoutLease) {
            withoutLease = route;
            if (route == Route.REFUSE) {
                data.cutOff();
            }
        }
        if (strandedNanos >= settings.failureTimeoutNanos()) {
            data.refuseStranded();
        }
    }

    private @Nullable Outage minority(@Nullable PartitionTable table, long nowNanos) {
        List<ClusterMember> missing = missingFromQuorum;
        // If the failure detector sees nothing wrong, no coordinator ever looks into it.
        if (missing == null
                && table != null
                && !table.bothSides()
                && unleasedNanos >= 2 * settings.failureTimeoutNanos()) {
            missing = lease.silentSince(table, nowNanos - settings.leaseNanos());
        }
        return missing == null ? null : new Outage(true, settings.partitionCount(), missing, acceptor.isRestarted());
    }

    private static @Nullable Outage stranding(PartitionTable table) {
        if (table.absent().isEmpty()) {
            return null;
        }
        long stranded = table.placements().stream().filter(table::isStranded).count();
        return new Outage(false, (int) stranded, table.absent(), false);
    }

    private boolean lacksMajority() {
        PartitionTable table = acceptor.committed();
        return table != null && table.fork() != null;
    }

    private void publish(@Nullable Outage outage) {
        if (outage == null) {
            acceptsLoss &= lacksMajority();
            if (current != null) {
                LOG.info("Nothing waits for a missing member any more");
            }
        } else if (!outage.equals(current)) {
            LOG.warn("{}", outage.describe());
        }
        current = outage;
    }
}
