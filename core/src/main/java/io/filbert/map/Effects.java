package io.filbert.map;

import io.filbert.failure.Fatal;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Describes a change that is about to be made in one shard, and has the consumer reserve for it if that wants it. */
final class Effects {
    private final EffectConsumer consumer;
    private final Effect effect = new Effect();

    Effects(EffectConsumer consumer) {
        this.consumer = consumer;
    }

    /** Publishes a reservation if its change has been made, and else cancels it. */
    static void end(Reservation reserved, boolean changed) {
        if (reserved == Reservation.NONE) {
            return;
        }
        try {
            if (changed) {
                reserved.publish();
            } else {
                reserved.cancel();
            }
        } catch (RuntimeException | Error failure) {
            throw Fatal.stop(failure);
        }
    }

    Outcome admit(GridMap map, int partition, int bytes) {
        return consumer.admit(map, partition, bytes);
    }

    boolean isWanted(GridMap map, int partition) {
        return consumer.wants(map, partition);
    }

    /** With no {@code old} entry, an update is an addition. */
    Reservation reservePut(
            GridMap map,
            Effect.Kind kind,
            Key key,
            Value value,
            EntryMeta meta,
            @Nullable EntryRecord old,
            @Nullable UUID client) {
        if (!isWanted(map, key.partition())) {
            return Reservation.NONE;
        }
        effect.key = key;
        effect.value = value;
        effect.version = old == null ? 0 : old.version() + 1;
        effect.meta = meta;
        return reserve(
                map,
                old == null && kind == Effect.Kind.UPDATED ? Effect.Kind.ADDED : kind,
                key.partition(),
                old,
                client);
    }

    Reservation reserveRemoval(GridMap map, Effect.Kind kind, Key key, EntryRecord old, @Nullable UUID client) {
        if (!isWanted(map, key.partition())) {
            return Reservation.NONE;
        }
        effect.key = key;
        return reserve(map, kind, key.partition(), old, client);
    }

    Reservation reserveTouch(GridMap map, Key key, EntryMeta meta) {
        if (!isWanted(map, key.partition())) {
            return Reservation.NONE;
        }
        effect.key = key;
        effect.meta = meta;
        return reserve(map, Effect.Kind.TOUCHED, key.partition(), null, null);
    }

    Reservation reserveLock(GridMap map, Key key, LockState lock) {
        if (!isWanted(map, key.partition())) {
            return Reservation.NONE;
        }
        effect.key = key;
        effect.lock = lock;
        return reserve(map, Effect.Kind.LOCK_CHANGED, key.partition(), null, null);
    }

    Reservation reserveIndex(GridMap map, int partition, IndexSpec index) {
        if (!isWanted(map, partition)) {
            return Reservation.NONE;
        }
        effect.index = index;
        return reserve(map, Effect.Kind.INDEXED, partition, null, null);
    }

    Reservation reserveClear(GridMap map, Effect.Kind kind, int partition, @Nullable UUID client) {
        return isWanted(map, partition) ? reserve(map, kind, partition, null, client) : Reservation.NONE;
    }

    private Reservation reserve(
            GridMap map, Effect.Kind kind, int partition, @Nullable EntryRecord old, @Nullable UUID client) {
        effect.kind = kind;
        effect.partition = partition;
        effect.old = old == null || old.isUnknown() ? null : old;
        effect.client = client;
        return consumer.reserve(map, effect);
    }
}
