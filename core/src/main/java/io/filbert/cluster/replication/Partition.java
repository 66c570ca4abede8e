package io.filbert.cluster.replication;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.port.Storage;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.table.StoredCopy;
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

    /** Null without persistence. */
    final @Nullable DiskWaits disk;

    /** It is no listed replica, but has entries of an earlier life, which spare it a whole copy if it becomes one. */
    boolean leftovers;

    /** The index that it has, or last had while it keeps leftovers. */
    private int formerIndex = -1;

    /** What its entries are, while they are as they were read from the disk and a table may count on them. */
    private StoredCopy.@Nullable Kind restored;

    /** The epoch in which the entries were last known to be in place. */
    private int heldEpoch;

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
        Storage storage = context.ports.storage();
        this.disk = storage == null || !context.self.hasLog() ? null : new DiskWaits(storage, id);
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

    /** Takes up what the log has left in the store. */
    void resume(ReplicaMark mark, StoredCopy.Kind kind) {
        restored = kind;
        leftovers = true;
        formerIndex = mark.index();
        heldEpoch = mark.epoch();
        position = Math.max(0, mark.position());
    }

    @Nullable
    StoredCopy storedCopy() {
        return restored == null && !leftovers
                ? null
                : new StoredCopy(id, formerIndex, position, restored == null ? StoredCopy.Kind.LEFTOVERS : restored);
    }

    void moveTo(long newPosition) {
        position = newPosition;
        Storage storage = context.ports.storage();
        if (storage != null) {
            storage.setPosition(id, newPosition);
        }
    }

    /** Runs an action under the lock once all that has been logged is synced; at once without persistence. */
    void whenSynced(Runnable action) {
        if (disk == null) {
            action.run();
        } else {
            disk.whenSynced(action);
        }
    }

    void onStored() {
        if (disk != null) {
            disk.onStored();
        }
        if (backup != null) {
            backup.onStored();
        }
    }

    /** Discards leftovers, unless a copy is using them. */
    void dropLeftovers() {
        if (leftovers && learner == null) {
            context.store.drop(id, Replicas.ALL);
            leftovers = false;
            restored = null;
            formerIndex = -1;
            position = 0;
            mark();
        }
    }

    /**
     * Starts a new epoch.
     *
     * @param stranded it waits for absent members, so a replica here only keeps what it has
     */
    void install(Placement next, boolean stranded) {
        ClusterMember self = context.self;
        int nextIndex = next.replicas().indexOf(self);
        boolean held = index >= 0 || learner != null || leftovers;
        context.store.followBackups(id, next.backupsVersion(), next.targetBackupsVersion());
        boolean keeps = nextIndex < 0 && keepsLeftovers(next);
        if (held && !keeps) {
            // Maps with a lower backup total restart empty, so a partial copy of them must go.
            int keepFrom = Math.max(next.replicas().heldFrom(self), next.loss().belowSince(heldEpoch));
            boolean unlevelled = leftovers && restored == null && learner == null;
            if (keepFrom > 0 || unlevelled) {
                context.store.drop(id, unlevelled ? Replicas.ALL : keepFrom);
            }
        }
        if (next.ownerIsBehind() && nextIndex > 0 && next.target() != null) {
            context.store.drop(id, next.lackedBy(self));
        }
        leftovers = keeps;
        formerIndex = keeps ? formerIndex : nextIndex;
        restored = stranded && nextIndex >= 0 ? restored : null;
        heldEpoch = next.epoch();
        endRoles(nextIndex);
        placement = next;
        if (nextIndex < 0) {
            log = new EffectLog();
        } else if (owner == null) {
            log.trim(next.base());
        }
        position = nextIndex < 0 ? 0 : restored != null ? position : Math.max(position, next.base());
        if (held || next.involves(self)) {
            mark();
        }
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

    /** A replica that has handed its place over has no use for its entries, unless it is expected back. */
    private boolean keepsLeftovers(Placement next) {
        if (restored != null) {
            return formerIndex >= 0 || context.store.bytes(id, 0, Replicas.ALL) > 0;
        }
        boolean handedOver = next.replicas().equals(placement.target()) && !placement.ownerIsBehind();
        return leftovers || (context.self.isPersistent() && index >= 0 && (data.expectedBack || !handedOver));
    }

    private void mark() {
        Storage storage = context.ports.storage();
        boolean suspect = restored == StoredCopy.Kind.SUSPECT || restored == StoredCopy.Kind.ACCEPTED_DAMAGE;
        if (storage != null) {
            storage.mark(id, new ReplicaMark(heldEpoch, suspect ? ReplicaMark.SUSPECT : position, formerIndex));
        }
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
                learner.onOffer(0, earlyOfferBytes, false);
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

    void onCopyOffer(UUID node, int epoch, long sent, long expectedBytes, boolean wantsSync) {
        if (learner != null && isFromOwner(node, epoch)) {
            learner.onOffer(sent, expectedBytes, wantsSync);
        } else if (epoch > placement.epoch()) {
            earlyOfferEpoch = epoch;
            earlyOfferBytes = expectedBytes;
        }
    }

    /** Stops or resumes an owner's serving. */
    void freeze(boolean frozen) {
        data.routes[id] = frozen || data.retired || placement.ownerIsBehind() ? Route.WAIT : Route.SERVE;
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
