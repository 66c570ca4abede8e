package io.filbert.cluster.replication;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.wire.PeerMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** This member's part in one partition. Everything here is guarded by {@link #lock}. */
public final class Partition {
    final int id;
    final Object lock;
    final Context context;
    final DataPlane data;
    public final Forwards forwards = new Forwards(this);
    public final Repairs repairs = new Repairs(this);
    private final PeerMessage message;
    private final List<Runnable> parked = new ArrayList<>();
    private Placement placement = Placement.UNASSIGNED;
    private int index = -1;

    /** The highest sequence number applied here. A backup sees only the numbers of the maps that it holds. */
    long position;

    EffectLog log = new EffectLog();

    public @Nullable Owner owner;

    @Nullable
    Backup backup;

    @Nullable
    CopyReceiver learner;

    /** What a migration waits for from this member, as its target's owner. */
    private @Nullable ReplicaScan inspection;

    // An offer to copy that came before its table, kept so that the copy need not wait for a repeat.
    private int earlyOfferEpoch;
    private long earlyOfferBytes;

    Partition(int id, Context context, DataPlane data) {
        this.id = id;
        this.lock = context.store.lock(id);
        this.context = context;
        this.data = data;
        this.message = new PeerMessage(context.ports.links());
    }

    int epoch() {
        return placement.epoch();
    }

    /** Where requests go, provided that the member holds its lease. */
    public Route route() {
        return data.routes[id];
    }

    ReplicaList replicas() {
        return placement.replicas();
    }

    public ClusterMember ownerMember() {
        return placement.replicas().owner();
    }

    /** Whether a message is from the owner, in this epoch. This check is what fences an old owner. */
    boolean isFromOwner(UUID node, int epoch) {
        return epoch == placement.epoch() && epoch != 0 && ownerMember().node().equals(node);
    }

    /** Starts the header of a message about this partition in this epoch. */
    PeerMessage message(byte type) {
        return message.start(type, id, placement.epoch());
    }

    /**
     * Starts a new epoch.
     *
     * @param lostBelow maps with a lower backup total restart empty, so a partial copy of them must go
     * @param stranded its owner is absent, so a replica here only keeps what it has
     */
    void install(Placement next, int lostBelow, boolean stranded) {
        ClusterMember self = context.self;
        int nextIndex = next.replicas().indexOf(self);
        int keepFrom = Math.max(next.replicas().heldFrom(self), lostBelow);
        context.store.followBackups(id, next.backupsVersion(), next.targetBackupsVersion());
        if (keepFrom > 0 && (index >= 0 || learner != null)) {
            context.store.drop(id, keepFrom);
        }
        endRoles(nextIndex);
        placement = next;
        if (nextIndex < 0) {
            log = new EffectLog();
        } else if (owner == null) {
            log.trim(next.base());
        }
        position = nextIndex < 0 ? 0 : Math.max(position, next.base());
        if (index != nextIndex) {
            index = nextIndex;
            context.store.roleChanged(id, nextIndex);
        }
        if (stranded) {
            data.routes[id] = Route.WAIT;
        } else {
            beginRoles(self);
        }
        repairs.restart();
        wake();
    }

    private void endRoles(int nextIndex) {
        data.withdrawReport(id);
        inspection = null;
        if (backup != null) {
            backup.close();
            backup = null;
        }
        if (learner != null) {
            learner.close();
            learner = null;
        }
        if (owner != null && nextIndex != 0) {
            owner.close();
            owner = null;
        }
    }

    private void beginRoles(ClusterMember self) {
        data.routes[id] = placement.epoch() == 0 ? Route.WAIT : Route.FORWARD;
        if (index == 0) {
            freeze(false);
            if (owner == null) {
                owner = new Owner(this);
            }
            owner.begin(placement);
        } else if (index > 0) {
            backup = new Backup(this, placement.replicas(), index);
        }
        if (placement.learners().contains(self)) {
            learner = new CopyReceiver(this, ownerMember());
            if (earlyOfferEpoch == placement.epoch()) {
                learner.onOffer(0, earlyOfferBytes);
            }
        }
        ReplicaList target = placement.target();
        if (target != null && target.owner().equals(self)) {
            ReplicaScan.Range range = ReplicaScan.neededFor(placement, target);
            inspection = range == null ? null : new ReplicaScan(this, range);
            inspect(0);
        }
    }

    /** Goes on with the inspection, if there is one. */
    void inspect(long elapsedNanos) {
        if (inspection != null && !inspection.isDone()) {
            inspection.tick(elapsedNanos);
            inspection.advance();
            if (owner != null || inspection.isDone()) {
                reportInspection();
            }
        }
    }

    void reportInspection() {
        if (inspection != null && owner != null) {
            onInspected(inspection.progress());
        } else if (inspection != null) {
            message(PeerMessage.INSPECTED).put(inspection.progress(), 0, 0).send(ownerMember());
        }
    }

    void onInspected(long progress) {
        Migration migration = owner == null ? null : owner.migration();
        if (migration != null) {
            migration.onInspected(progress);
        }
    }

    void onCopyOffer(UUID node, int epoch, long sent, long expectedBytes) {
        if (learner != null && isFromOwner(node, epoch)) {
            learner.onOffer(sent, expectedBytes);
        } else if (epoch > placement.epoch()) {
            earlyOfferEpoch = epoch;
            earlyOfferBytes = expectedBytes;
        }
    }

    /** Stops or resumes an owner's serving. */
    void freeze(boolean frozen) {
        data.routes[id] = frozen || data.retired ? Route.WAIT : Route.SERVE;
    }

    void report(ReplicaReport.Kind kind, ClusterMember member) {
        data.report(new ReplicaReport(id, placement.epoch(), kind, member.id(), position));
    }

    public void park(Runnable callback) {
        parked.add(callback);
    }

    void wake() {
        if (!parked.isEmpty()) {
            List<Runnable> callbacks = List.copyOf(parked);
            parked.clear();
            callbacks.forEach(Runnable::run);
        }
    }
}
