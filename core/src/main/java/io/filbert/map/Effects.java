package io.filbert.map;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import io.filbert.store.EntryMeta;
import io.filbert.store.EntryRecord;
import io.filbert.store.Key;
import io.filbert.store.Value;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Fills in one shard's {@link Effect} and hands it to the consumer, if that is interested. */
final class Effects {
    /** Old values up to this size are copied without asking. */
    private static final int SMALL_VALUE_BYTES = 256 << 10;

    /** The larger ones that all shards may have on the Java heap at one instant. One is always allowed. */
    private static final long MAX_OLD_VALUE_BYTES = 96 << 20;

    private final EffectConsumer consumer;
    private final AtomicLong oldValueBytes;
    private final Effect effect = new Effect();

    /** This shard's part of {@link #oldValueBytes}. */
    private long heldBytes;

    Effects(EffectConsumer consumer, AtomicLong oldValueBytes) {
        this.oldValueBytes = oldValueBytes;
        this.consumer = consumer;
    }

    Outcome admit(GridMap map, int partition, int bytes) {
        return consumer.admit(map, partition, bytes);
    }

    boolean wantOldValues(GridMap map, int partition) {
        return consumer.interest(map, partition) == EffectConsumer.Interest.EFFECTS_WITH_OLD_VALUES;
    }

    /** Copies an entry's value before it changes, if that is wanted and the heap has room for it. */
    byte @Nullable [] oldValue(GridMap map, int partition, @Nullable EntryRecord old) {
        if (old == null || !wantOldValues(map, partition) || !hold(old.valueLength())) {
            return null;
        }
        byte[] copy = new byte[old.valueLength()];
        old.copyValue(littleEndian(copy), 0);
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
        endChange();
    }

    void removed(GridMap map, Effect.Kind kind, Key key, byte @Nullable [] oldValue, @Nullable UUID client) {
        if (isWanted(map, key.partition())) {
            effect.key = key;
            emit(map, kind, key.partition(), oldValue, client);
        }
        endChange();
    }

    /** Says that the copy of an old value is garbage. A change that has an effect says so by itself. */
    void endChange() {
        if (heldBytes != 0) {
            oldValueBytes.addAndGet(-heldBytes);
            heldBytes = 0;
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

    void indexed(GridMap map, int partition, IndexSpec index) {
        if (isWanted(map, partition)) {
            effect.index = index;
            emit(map, Effect.Kind.INDEXED, partition, null, null);
        }
    }

    void cleared(GridMap map, Effect.Kind kind, int partition, @Nullable UUID client) {
        if (isWanted(map, partition)) {
            emit(map, kind, partition, null, client);
        }
    }

    private boolean hold(int bytes) {
        if (bytes <= SMALL_VALUE_BYTES) {
            return true;
        }
        long before = oldValueBytes.getAndAdd(bytes);
        if (before > 0 && before + bytes > MAX_OLD_VALUE_BYTES) {
            oldValueBytes.addAndGet(-bytes);
            return false;
        }
        heldBytes += bytes;
        return true;
    }

    boolean isWanted(GridMap map, int partition) {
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
