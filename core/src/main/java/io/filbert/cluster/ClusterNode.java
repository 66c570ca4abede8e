package io.filbert.cluster;

import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Cluster}. It does nothing until its first view. */
public final class ClusterNode implements Cluster {
    private final Context context;
    private final ControlPlane control;
    private final Lease lease;
    private final Partition[] partitions;

    /** Calls {@link Replicas#lock} and the clock, and no other port. */
    public ClusterNode(Settings settings, ClusterMember self, Ports ports) {
        this.context = new Context(settings, self, ports);
        this.control = new ControlPlane(context);
        this.lease = control.lease();
        this.partitions = control.data().partitions;
    }

    @Override
    public Route route(int partition, long nowNanos) {
        return lease.isHeld(nowNanos) ? partitions[partition].route() : Route.WAIT;
    }

    @Override
    public Admission admit(int partition, int bytes, int syncBackups, int asyncBackups) {
        return owner(partition).admit(bytes, syncBackups + asyncBackups);
    }

    @Override
    public boolean hasReceivers(int partition, int totalBackups) {
        return owner(partition).hasReceivers(totalBackups);
    }

    @Override
    public void append(int partition, byte[] effect, int syncBackups, int asyncBackups) {
        owner(partition).append(effect, syncBackups, syncBackups + asyncBackups);
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return owner(partition).backupShortBytes(totalBackups, writeBytes);
    }

    @Override
    public boolean isCommitted(int partition) {
        return owner(partition).isCommitted();
    }

    @Override
    public void awaitCommit(int partition, CommitWaiter waiter) {
        owner(partition).awaitCommit(waiter);
    }

    private Owner owner(int partition) {
        Owner owner = partitions[partition].owner;
        if (owner == null) {
            throw new IllegalStateException("This member does not own partition " + partition);
        }
        return owner;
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
    public void onView(List<UUID> nodes) {
        control.onView(nodes);
    }

    @Override
    public void onControlMessage(UUID fromNode, byte[] message) {
        control.mailbox().receive(fromNode, message);
    }

    @Override
    public void tick() {
        control.tick();
    }

    @Override
    public void publishSchema(byte[] schema, Consumer<List<UUID>> callback) {
        control.schemas().publish(schema, callback);
    }

    @Override
    public void raiseBackupCount(int backupCount) {
        control.raiseBackupCount(backupCount);
    }

    @Override
    public void leave(Runnable callback) {
        control.leave(callback);
    }

    @Override
    public PeerReader newReader(UUID fromNode) {
        return new Inbox(fromNode, context, control);
    }

    @Override
    public void onLinkReset(UUID node) {
        control.data().onLinkReset(node);
    }

    @Override
    public void onRoom() {
        control.data().onRoom();
    }

    @Override
    public ClusterMember self() {
        return context.self;
    }

    @Override
    public @Nullable ClusterView view() {
        return control.view;
    }

    @Override
    public int memberCount() {
        return control.memberCount;
    }

    @Override
    public ClusterStats stats() {
        return control.stats;
    }
}
