package io.filbert.map;

import io.filbert.store.EntryMeta;
import io.filbert.store.EntryRecord;
import io.filbert.store.Key;
import io.filbert.store.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Fills in one shard's {@link Effect} and hands it to the consumer, if that is interested. */
final class Effects {
    private final EffectConsumer consumer;
    private final Effect effect = new Effect();

    Effects(EffectConsumer consumer) {
        this.consumer = consumer;
    }

    Outcome admit(GridMap map, int partition, int bytes) {
        return consumer.admit(map, partition, bytes);
    }

    boolean wantOldValues(GridMap map, int partition) {
        return consumer.interest(map, partition) == EffectConsumer.Interest.EFFECTS_WITH_OLD_VALUES;
    }

    /** Copies an entry's value before it changes, if that is wanted. */
    byte @Nullable [] oldValue(GridMap map, int partition, @Nullable EntryRecord old) {
        if (old == null || !wantOldValues(map, partition)) {
            return null;
        }
        byte[] copy = new byte[old.valueLength()];
        old.copyValue(EffectFormat.littleEndian(copy), 0);
        return copy;
    }

    void stored(
            GridMap map,
            Effect.Kind kind,
            Key key,
            Value value,
            long version,
            EntryMeta meta,
            byte @Nullable [] oldValue,
            @Nullable UUID client) {
        if (isWanted(map, key.partition())) {
            effect.value = value;
            effect.version = version;
            effect.meta = meta;
            effect.key = key;
            emit(map, kind, key.partition(), oldValue, client);
        }
    }

    void removed(GridMap map, Effect.Kind kind, Key key, byte @Nullable [] oldValue, @Nullable UUID client) {
        if (isWanted(map, key.partition())) {
            effect.key = key;
            emit(map, kind, key.partition(), oldValue, client);
        }
    }

    void touched(GridMap map, Key key, EntryMeta meta) {
        if (isWanted(map, key.partition())) {
            effect.key = key;
            effect.meta = meta;
            emit(map, Effect.Kind.TOUCHED, key.partition(), null, null);
        }
    }

    void lockChanged(GridMap map, Key key, LockState lock) {
        if (isWanted(map, key.partition())) {
            effect.key = key;
            effect.lock = lock;
            emit(map, Effect.Kind.LOCK_CHANGED, key.partition(), null, null);
        }
    }

    void cleared(GridMap map, Effect.Kind kind, int partition, @Nullable UUID client) {
        if (isWanted(map, partition)) {
            emit(map, kind, partition, null, client);
        }
    }

    private boolean isWanted(GridMap map, int partition) {
        return consumer.interest(map, partition) != EffectConsumer.Interest.NONE;
    }

    private void emit(GridMap map, Effect.Kind kind, int partition, byte @Nullable [] old, @Nullable UUID client) {
        effect.kind = kind;
        effect.partition = partition;
        effect.oldValue = old;
        effect.client = client;
        consumer.accept(map, effect);
        effect.oldValue = null;
    }
}
