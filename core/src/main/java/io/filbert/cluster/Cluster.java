package io.filbert.cluster;

import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.Replication;
import io.filbert.cluster.control.ControlPlane;
import io.filbert.cluster.control.Lease;
import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.DamagedEntry;
import io.filbert.cluster.port.OnSplit;
import io.filbert.cluster.port.PeerReader;
import io.filbert.cluster.port.Ports;
import io.filbert.cluster.port.Restored;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.replication.LinkReader;
import io.filbert.cluster.replication.Owner;
import io.filbert.cluster.replication.Partition;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.Outage;
import io.filbert.cluster.table.Standing;
import io.filbert.cluster.table.StoredCopy;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.store.tier.Admission;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member's cluster logic. Its methods come in three groups: those of {@link Routing}, called under a partition's
 * lock; those called on the control thread without a lock; and those for any thread. It does nothing until its first view.
 */
public final class Cluster implements Routing {
    /** How often {@link #tick} should be called. */
    public static final long TICK_MILLIS = 25;

    private final Context context;
    private final ControlPlane control;
    private final Lease lease;
    private final Partition[] partitions;
    private final Route[] routes;
    private final boolean[] unreplicated;

    /** Calls {@code Replicas.lock} and the clock, and no other port. */
    public Cluster(Settings settings, ClusterMember self, Ports ports) {
        this.context = new Context(settings, self, ports);
        this.control = new ControlPlane(context);
        this.lease = control.lease;
        this.partitions = control.data.partitions;
        this.routes = control.data.routes;
        this.unreplicated = control.data.unreplicated;
    }

    @Override
    public Route route(int partition, long nowNanos) {
        return lease.isHeld(nowNanos) ? routes[partition] : control.outages.withoutLease;
    }

    @Override
    public Admission admit(int partition, int bytes, Replication replication) {
        return unreplicated[partition] ? Admission.GO : owner(partition).admit(bytes, replication);
    }

    @Override
    public boolean hasReceivers(int partition, Replication replication) {
        return !unreplicated[partition] && owner(partition).hasReceivers(replication);
    }

    @Override
    public void append(int partition, byte[] effect, Replication replication) {
        owner(partition).append(effect, replication);
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return owner(partition).backupShortBytes(totalBackups, writeBytes);
    }

    @Override
    public boolean isCommitted(int partition) {
        return unreplicated[partition] || owner(partition).isCommitted();
    }

    @Override
    public void awaitCommit(int partition, CommitWaiter waiter) {
        owner(partition).awaitCommit(waiter);
    }

    @Override
    public void awaitChange(int partition, Runnable callback) {
        partitions[partition].park(callback);
    }

    @Override
    public void forward(int partition, byte[] request, ForwardCallback callback) {
        Partition target = partitions[partition];
        if (target.route() == Route.FORWARD) {
            target.forwards.send(target.ownerMember(), request, callback);
        } else {
            callback.notExecuted();
        }
    }

    @Override
    public @Nullable Outage outage() {
        return control.outages.current;
    }

    @Override
    public int memberCount() {
        return control.memberCount;
    }

    @Override
    public Standing standing() {
        return control.standing;
    }

    /** Has an entry that this member cannot read fetched from another replica. Called under the partition's lock. */
    public void repair(int partition, DamagedEntry entry) {
        partitions[partition].repairs.add(entry);
    }

    /** Says, under its lock, that some of a partition's tickets are done. One thread makes these calls. */
    public void onStored(int partition) {
        control.data.onStored(partition);
    }

    /** Follows them on that thread, without a lock, and sends the acknowledgements that they have made due. */
    public void endOfStored() {
        control.data.endOfStored();
    }

    // On the control thread, without a lock.

    /** Says what this member's file asks for, before the first view. */
    public void prefer(OnSplit onSplit) {
        control.onSplit = onSplit;
    }

    /** Takes up the id, the votes, the hash seed and the catalog that {@code Storage.saveState} was last given, if any. */
    public void restore(byte @Nullable [] state) {
        if (state != null) {
            control.restore(state);
        }
    }

    /** Follows {@link #restore}, once the log has been replayed and before the first view. Returns whether the member has been in a cluster. */
    public boolean resume(Restored found) {
        return control.resume(found);
    }

    /** Takes the failure detector's view: the nodes, this one included, coordinator first. */
    public void onView(List<UUID> nodes) {
        control.onView(nodes);
    }

    /** Takes a message from {@code Links.sendControl}. */
    public void onControlMessage(UUID fromNode, byte[] message) {
        control.mailbox.receive(fromNode, message);
    }

    /**
     * Says that a process is known to be dead: it has ended for certain, and every table that it accepted after one of
     * this member's listed this member. So it is part of no other side, and nothing need wait for it.
     */
    public void onDeath(UUID node) {
        control.onDeath(node);
    }

    /** Begins to leave, and runs the callback once the others know of that. */
    public void announceStop(Runnable callback) {
        control.announceStop(callback);
    }

    /**
     * Whether the others may count on this member, which has only an image and has not joined yet. They would take a stop
     * for a crash and give its entries up, so it has to join first, and then leave.
     */
    public boolean isBeingTakenIn() {
        return control.isBeingTakenIn();
    }

    /** Goes on without the members that are missing now, and what only they hold. Returns the outage, if any. */
    public @Nullable Outage acceptLoss() {
        return control.acceptLoss();
    }

    /** Asks for a higher wire level. Nothing follows unless all members speak it, and the request may be lost. */
    public void raiseLevel(int level) {
        control.raiseLevel(level);
    }

    /** Stops serving and voting for good, after which the others may count this process as dead. */
    public void stop() {
        control.stop();
    }

    /** Drives time-outs, pings and repeats. */
    public void tick() {
        control.tick();
    }

    /**
     * Hands everything over, then runs the callback on the control thread: once this member holds nothing, or no
     * staying member is left. The member can still forward afterwards. The caller sets the deadline.
     */
    public void leave(Runnable callback) {
        control.leave(false, callback);
    }

    /** Like {@link #leave}, but the others do not wait for this member to return, whatever the rebalance delay. */
    public void leaveForGood(Runnable callback) {
        control.leave(true, callback);
    }

    // On any thread, with or without a lock.

    /**
     * Whether a table may yet count on entries as they were read from the log. They lack the maps that are not stored, so an
     * image must not pass them off as all that this member had.
     */
    public boolean hasCopiesFromLog() {
        return control.data.storedCopies().stream()
                .anyMatch(copy -> copy.kind() != StoredCopy.Kind.LEFTOVERS && copy.kind() != StoredCopy.Kind.ATTACHED);
    }

    /** Makes the reader for a connection from another process. */
    public PeerReader newReader(UUID fromNode) {
        return new LinkReader(fromNode, context, control.data, control.mailbox, lease::isHeld);
    }

    /** Says that messages to a process may have been lost, because a connection broke or could not be made. */
    public void onLinkReset(UUID node) {
        control.data.onLinkReset(node);
    }

    /** Says that the store has done what it can after a result that was short of room, or a pending chunk. */
    public void onRoom() {
        control.roomMade.run();
    }

    /** This member's copy. It has the member's own settings until it has joined. */
    public Catalog catalog() {
        return context.catalog;
    }

    /**
     * Asks for a change to the catalog. The callback runs on the control thread, once every member has the outcome in
     * force. The caller bounds how many requests it has open.
     */
    public void request(CatalogRequest request, Consumer<CatalogAnswer> callback) {
        context.post(() -> control.request(request, callback));
    }

    /** This member in its present life. */
    public ClusterMember self() {
        return context.self;
    }

    /** The view for clients, or null while this member has not joined. */
    public @Nullable ClusterView view() {
        return control.view;
    }

    /** The wire level in force, at which all that goes to other members is written. Before joining, the lowest spoken. */
    public int level() {
        ClusterView view = view();
        return view == null ? self().release().lowestLevel() : view.level();
    }

    /** Refuses a client's call if a feature needs a higher wire level than is in force. */
    public void requireLevel(int needed, String feature) {
        int level = level();
        if (level < needed) {
            throw new RequestException(
                    ErrorCode.UNSUPPORTED,
                    feature + " needs wire level " + needed + ", and this cluster is at level " + level
                            + ". Run 'filbert upgrade' once every member runs a release that speaks it");
        }
    }

    /** Whether no other member is there, or all the others are leaving. */
    public boolean isLast() {
        return control.last;
    }

    /** Health and figures. */
    public ClusterStats stats() {
        return control.stats();
    }

    private Owner owner(int partition) {
        Owner owner = partitions[partition].owner;
        if (owner == null) {
            throw new IllegalStateException("This member does not own partition " + partition);
        }
        return owner;
    }
}
