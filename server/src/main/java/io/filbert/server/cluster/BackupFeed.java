package io.filbert.server.cluster;

import io.filbert.catalog.Replication;
import io.filbert.cluster.port.Routing;
import io.filbert.map.Effect;
import io.filbert.map.EffectConsumer;
import io.filbert.map.EffectFormat;
import io.filbert.map.GridMap;
import io.filbert.map.Outcome;
import io.filbert.map.Reservation;
import java.util.function.LongSupplier;

/** Feeds a shard's effects to the cluster. They are encoded only if some member will receive them. */
final class BackupFeed implements EffectConsumer {
    private final Routing routing;
    private final BackupRoom room;
    private final LongSupplier clock;

    BackupFeed(Routing routing, BackupRoom room, LongSupplier clock) {
        this.clock = clock;
        this.routing = routing;
        this.room = room;
    }

    @Override
    public Outcome admit(GridMap map, int partition, int bytes) {
        if (routing.memberCount() > 1 && !room.admits(bytes)) {
            return Outcome.NEEDS_ROOM;
        }
        Routing.Admission admission = routing.admit(partition, bytes, map.replication(partition));
        if (admission == Routing.Admission.GO) {
            return Outcome.APPLIED;
        }
        return admission == Routing.Admission.WAIT ? Outcome.NEEDS_WINDOW : Outcome.BACKUP_FULL;
    }

    @Override
    public boolean wants(GridMap map, int partition) {
        return routing.hasReceivers(partition, map.replication(partition));
    }

    /** The array is the effect's place in the log and in the links' queues, which keep a large one by reference. */
    @Override
    public Reservation reserve(GridMap map, Effect effect) {
        int partition = effect.partition;
        Replication replication = map.replication(partition);
        if (!routing.hasReceivers(partition, replication)) {
            return Reservation.NONE;
        }
        byte[] bytes = EffectFormat.encode(map, effect, clock);
        return () -> routing.append(partition, bytes, replication);
    }
}
