package io.filbert.server.cluster;

import io.filbert.cluster.Routing;
import io.filbert.map.EffectConsumer;
import io.filbert.map.EffectFormat;
import io.filbert.map.GridMap;
import io.filbert.map.MapSettings;
import io.filbert.map.Outcome;
import io.filbert.store.Key;
import io.filbert.store.Value;
import org.jspecify.annotations.Nullable;

/** Feeds a shard's effects to the cluster. They are encoded only if some member will receive them. */
final class BackupFeed implements EffectConsumer {
    private final Routing routing;
    private final BackupRoom room;

    BackupFeed(Routing routing, BackupRoom room) {
        this.routing = routing;
        this.room = room;
    }

    @Override
    public Outcome admit(GridMap map, int partition, int bytes) {
        if (routing.memberCount() > 1 && !room.admits(bytes)) {
            return Outcome.NEEDS_ROOM;
        }
        MapSettings settings = map.settings();
        Routing.Admission admission = routing.admit(partition, bytes, settings.syncBackups(), settings.asyncBackups());
        if (admission == Routing.Admission.GO) {
            return Outcome.APPLIED;
        }
        return admission == Routing.Admission.WAIT ? Outcome.NEEDS_WINDOW : Outcome.BACKUP_FULL;
    }

    @Override
    public void changed(GridMap map, Key key, @Nullable Value value, long version) {
        if (routing.hasReceivers(key.partition(), map.settings().totalBackups())) {
            append(map, key.partition(), EffectFormat.changed(map, key, value, version));
        }
    }

    @Override
    public void cleared(GridMap map, int partition, boolean destroyed) {
        if (routing.hasReceivers(partition, map.settings().totalBackups())) {
            append(map, partition, EffectFormat.cleared(map, destroyed));
        }
    }

    private void append(GridMap map, int partition, byte[] effect) {
        routing.append(
                partition, effect, map.settings().syncBackups(), map.settings().asyncBackups());
    }
}
