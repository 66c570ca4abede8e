package io.filbert.simulation;

import io.filbert.catalog.Replication;
import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.table.Outage;
import io.filbert.cluster.table.Standing;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageType;
import io.filbert.server.engine.executor.Envelope;
import io.filbert.store.tier.Admission;
import java.nio.ByteBuffer;

/** The cluster as a member's engine sees it: the real one, unless a {@link Sabotage} says otherwise. */
final class SimRouting implements Routing {
    private final SimMember member;
    private final World world;
    private final Cluster cluster;

    /** Whether the request that was routed last has asked to write. */
    private boolean writes;

    SimRouting(SimMember member, World world) {
        this.member = member;
        this.world = world;
        cluster = member.cluster;
    }

    @Override
    public Route route(int partition, long nowNanos) {
        writes = false;
        Route route = cluster.route(partition, world.sabotage == Sabotage.IGNORE_LEASE ? Long.MIN_VALUE : nowNanos);
        boolean thawed = world.sabotage == Sabotage.IGNORE_FREEZE
                && route == Route.WAIT
                && member.store.role(partition) == 0
                && cluster.stats().ready();
        return thawed ? Route.SERVE : route;
    }

    @Override
    public Admission admit(int partition, int bytes, Replication replication) {
        writes = true;
        return cluster.admit(partition, bytes, replication);
    }

    @Override
    public void append(int partition, byte[] effect, Replication replication) {
        cluster.append(partition, member.store.stamped(effect, effect.length), replication);
    }

    @Override
    public boolean isCommitted(int partition) {
        return cluster.isCommitted(partition)
                || world.sabotage == (writes ? Sabotage.ANSWER_WRITES_EARLY : Sabotage.ANSWER_READS_EARLY);
    }

    @Override
    public void forward(int partition, byte[] request, ForwardCallback callback) {
        SimDatabase database = world.cacheClients == null ? null : world.cacheClients.database;
        if (database != null
                && database.losesNotes
                && HeapMessageWriter.littleEndian(request).getInt(Envelope.HEADER_BYTES + Frames.TYPE_OFFSET)
                        == MessageType.PARTITION_HANDOVER.id()) {
            member.later(0, callback::unknown);
            return;
        }
        cluster.forward(partition, request, new ForwardCallback() {
            @Override
            public void answered(ByteBuffer response) {
                callback.answered(response);
            }

            @Override
            public void notExecuted() {
                callback.notExecuted();
            }

            @Override
            public void unknown() {
                if (world.cacheClients != null) {
                    world.cacheClients.sawStrayCall(partition);
                }
                if (world.sabotage == Sabotage.REPEAT_UNKNOWN_WRITES) {
                    callback.notExecuted();
                } else {
                    callback.unknown();
                }
            }
        });
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return cluster.backupShortBytes(partition, totalBackups, writeBytes);
    }

    @Override
    public boolean hasReceivers(int partition, Replication replication) {
        return cluster.hasReceivers(partition, replication);
    }

    @Override
    public void awaitCommit(int partition, CommitWaiter waiter) {
        cluster.awaitCommit(partition, waiter);
    }

    @Override
    public void awaitChange(int partition, Runnable callback) {
        cluster.awaitChange(partition, callback);
    }

    @Override
    public Outage outage() {
        return cluster.outage();
    }

    @Override
    public int memberCount() {
        return cluster.memberCount();
    }

    @Override
    public Standing standing() {
        return cluster.standing();
    }
}
