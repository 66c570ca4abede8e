package io.filbert.server.engine.replica;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Routing;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectGroup;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;

/** Feeds a shard's effects to the cluster. They are encoded only if some member will receive them. */
public final class BackupFeed implements EffectConsumer {
    private final Routing routing;
    private final BackupRoom room;

    public BackupFeed(Routing routing, BackupRoom room) {
        this.routing = routing;
        this.room = room;
    }

    @Override
    public Outcome admit(StoredObject object, int partition, int bytes) {
        if (room.isKept(routing.memberCount()) && !room.admits(bytes)) {
            return Outcome.NEEDS_ROOM;
        }
        Routing.Admission admission = routing.admit(partition, bytes, object.replication(partition));
        if (admission == Routing.Admission.GO) {
            return Outcome.APPLIED;
        }
        return admission == Routing.Admission.WAIT ? Outcome.NOT_READY : Outcome.BACKUP_FULL;
    }

    @Override
    public boolean wants(StoredObject object, int partition) {
        return routing.hasReceivers(partition, object.replication(partition));
    }

    /** The array is the effect's place in the log and in the links' queues, which keep a large one by reference. */
    @Override
    public Reservation reserve(StoredObject object, Effect effect) {
        int partition = effect.partition;
        Replication replication = object.replication(partition);
        if (!routing.hasReceivers(partition, replication)) {
            return Reservation.NONE;
        }
        byte[] bytes = EffectFormat.encode(object, effect);
        EffectGroup group = effect.group();
        if (group != null) {
            return () -> group.add(bytes, record -> routing.append(partition, record, replication));
        }
        return () -> routing.append(partition, bytes, replication);
    }
}
