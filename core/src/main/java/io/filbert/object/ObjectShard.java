package io.filbert.object;

import static java.util.Objects.requireNonNull;

import io.filbert.failure.Fatal;
import io.filbert.store.Shard;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Changes the objects of one shard on their owner. Callers hold the monitor of {@link #shard}.
 *
 * <p>Each change goes by the steps that {@link EffectConsumer} describes. A method that throws an exception, such as
 * {@link NoMemoryException}, has not made its change.
 */
public final class ObjectShard {
    private final ObjectStore objects;
    private final Shard shard;
    private final EffectConsumer lastingConsumer;
    private final Replicator replicator;
    private final WaitQueues waitQueues;
    private final Effect effect = new Effect();
    private int refusedBytes;

    /** Includes the watcher while there is one, so that no write has to ask whether there is. */
    private EffectConsumer consumer;

    @Nullable
    Watcher watcher;

    ObjectShard(ObjectStore objects, Shard shard, EffectConsumer consumer) {
        this.objects = objects;
        this.shard = shard;
        this.consumer = consumer;
        lastingConsumer = consumer;
        replicator = new Replicator(objects, this);
        waitQueues = new WaitQueues(objects);
    }

    public Shard shard() {
        return shard;
    }

    public Replicator replicator() {
        return replicator;
    }

    public WaitQueues waitQueues() {
        return waitQueues;
    }

    /** Replaces the watcher. Null ends the watching. */
    public void watchWith(@Nullable Watcher newWatcher) {
        watcher = newWatcher;
        consumer = newWatcher == null ? lastingConsumer : lastingConsumer.andThen(newWatcher);
    }

    /** The serialized size of the last write that was not admitted or found no room. */
    public int refusedBytes() {
        return refusedBytes;
    }

    /** For a change that has found no room for so many bytes. */
    public Outcome needsRoom(int bytes) {
        refusedBytes = bytes;
        return Outcome.NEEDS_ROOM;
    }

    /**
     * Asks whether changes may be made now. One admission serves all that follow in the same hold of the lock.
     *
     * @param bytes the serialized size of what would be stored; 0 for removals
     */
    public Outcome admit(StoredObject object, int partition, int bytes) {
        Outcome outcome = bytes == 0 || object.isOpen() ? consumer.admit(object, partition, bytes) : Outcome.NOT_READY;
        if (outcome != Outcome.APPLIED) {
            refusedBytes = bytes;
        }
        return outcome;
    }

    /** Likewise for new state beside the entries. */
    public Outcome admitState(StoredObject object, int partition) {
        return object.isOpen() ? admit(object, partition, 0) : Outcome.NOT_READY;
    }

    /** Makes an {@link EffectGroup} of the changes up to {@link #endGroup}. They have been admitted, and are of one object. */
    public void beginGroup() {
        effect.group = new EffectGroup();
    }

    public void endGroup() {
        Reservation group = requireNonNull(effect.group)::publish;
        effect.group = null;
        group.end(true);
    }

    /** Whether a backup or a listener hears of an object's changes. */
    public boolean isWatched(StoredObject object, int partition) {
        return consumer.wants(object, partition);
    }

    /**
     * Stores an entry, with its effect. Returns false if there is no room.
     *
     * @param old the entry that the key has now. Without one, an update is an addition
     */
    public boolean put(
            StoredObject object,
            Effect.Kind kind,
            Key key,
            Value value,
            EntryMeta meta,
            @Nullable EntryRecord old,
            @Nullable UUID client) {
        Reservation reserved = Reservation.NONE;
        if (isWatched(object, key.partition())) {
            effect.key = key;
            effect.value = value;
            effect.version = old == null ? 0 : old.version() + 1;
            effect.meta = meta;
            Effect.Kind actual = old == null && kind == Effect.Kind.UPDATED ? Effect.Kind.ADDED : kind;
            reserved = reserve(object, actual, key.partition(), old, client);
        }
        boolean stored = false;
        try {
            stored = store(object, key, value, Shard.NEXT_VERSION, meta);
        } finally {
            reserved.end(stored);
        }
        return stored;
    }

    /** Removes the entry {@code old}, with its effect. */
    public void remove(StoredObject object, Effect.Kind kind, Key key, EntryRecord old, @Nullable UUID client) {
        Reservation reserved = Reservation.NONE;
        if (isWatched(object, key.partition())) {
            effect.key = key;
            reserved = reserve(object, kind, key.partition(), old, client);
        }
        boolean erased = false;
        try {
            erase(object, key);
            erased = true;
        } finally {
            reserved.end(erased);
        }
    }

    /**
     * Empties an object's partition, with one effect. It asks for admission itself.
     *
     * @param kind {@code CLEARED}, {@code EVICTED_ALL} or {@code DESTROYED}
     */
    public Outcome clear(StoredObject object, int partition, Effect.Kind kind, @Nullable UUID client) {
        Outcome admission = consumer.admitClear(object, partition);
        if (admission != Outcome.APPLIED) {
            refusedBytes = 0;
            return admission;
        }
        boolean destroy = kind == Effect.Kind.DESTROYED;
        // A try that the disk has cut short may have dropped some of the entries, with no effect yet.
        long sizeBefore = object.keyspace().size(partition);
        boolean mayHaveDropped = objects.store().disk() != null && (sizeBefore > 0 || isOutdated(object, partition));
        Reservation reserved =
                isWatched(object, partition) ? reserve(object, kind, partition, null, client) : Reservation.NONE;
        boolean changed = false;
        try {
            changed = empty(object, partition, destroy) > 0 || destroy || mayHaveDropped;
        } finally {
            reserved.end(changed);
            if (!changed && object.keyspace().size(partition) < sizeBefore) {
                erasedUnread(object, partition);
            }
        }
        return Outcome.APPLIED;
    }

    /** Reserves the effect of putting an entry's deadline off. */
    public Reservation reserveTouch(StoredObject object, Key key, EntryRecord entry, EntryMeta meta) {
        if (!isWatched(object, key.partition())) {
            return Reservation.NONE;
        }
        effect.key = key;
        effect.meta = meta;
        return reserve(object, Effect.Kind.TOUCHED, key.partition(), entry, null);
    }

    /**
     * Reserves the effect of a change to the state beside the entries, which reaches {@link StoredObject#applyState}.
     *
     * @param kind the structure's own, from {@link EffectFormat#FIRST_STATE_KIND} on
     */
    public Reservation reserveState(
            StoredObject object, int partition, int kind, @Nullable Key key, Supplier<byte[]> state) {
        if (!isWatched(object, partition)) {
            return Reservation.NONE;
        }
        effect.state = new Effect.State(kind, key, state.get());
        return reserve(object, Effect.Kind.STATE, partition, null, null);
    }

    /** Stores an entry without an effect, which only a replica or an unwatched object may. Returns false if there is no room. */
    public boolean store(StoredObject object, Key key, Value value, long version, EntryMeta meta) {
        // Another shard can retire an empty object at any moment. The name then stands for a new, equally empty one.
        for (StoredObject current = object; ; current = current.current()) {
            long stored;
            try {
                stored = current.store(shard, key, value, version, meta);
            } catch (Error halfDone) {
                throw Fatal.stop(halfDone);
            }
            if (stored == Shard.NO_ROOM) {
                refusedBytes = key.length() + value.length();
            }
            if (stored != Shard.RETIRED) {
                return stored != Shard.NO_ROOM;
            }
        }
    }

    /** Says that an entry has gone whose key could not be read, so that no effect names it. */
    public void erasedUnread(StoredObject object, int partition) {
        if (object.isRecorded(partition)) {
            requireNonNull(objects.recorder).outdated(partition);
        }
        tellWatcher(object, partition);
    }

    /** Follows the removal of a key that has no entry. It may be one that has gone unread, and is still recorded. */
    public void removedAbsent(StoredObject object, Key key) {
        if (isOutdated(object, key.partition())) {
            requireNonNull(objects.recorder).removed(object, key);
        }
    }

    /** Whether a change that takes no admission should be put off, since it could use up the last of a full disk. */
    public boolean lacksDiskFor(StoredObject object, int partition) {
        return object.isRecorded(partition) && !requireNonNull(objects.recorder).takesRemovals();
    }

    private boolean isOutdated(StoredObject object, int partition) {
        return object.isRecorded(partition) && requireNonNull(objects.recorder).isOutdated(partition);
    }

    /** Says that an object changes without an effect. */
    void tellWatcher(StoredObject object, int partition) {
        if (watcher != null) {
            watcher.outdated(object, partition);
        }
    }

    /** Like the next, it emits no effect. */
    void erase(StoredObject object, Key key) {
        try {
            object.erase(shard, key);
        } catch (Error halfDone) {
            throw Fatal.stop(halfDone);
        }
    }

    /** Returns the number of entries that went. A destroyed object is forgotten once all its partitions are empty. */
    long empty(StoredObject object, int partition, boolean destroy) {
        try {
            if (destroy) {
                object.dropState(partition);
            }
            long entries = object.clear(shard, partition);
            if (destroy) {
                object.destroyed();
                object.siblings.retireIfUnused(object);
            }
            return entries;
        } catch (Error halfDone) {
            throw Fatal.stop(halfDone);
        }
    }

    private Reservation reserve(
            StoredObject object, Effect.Kind kind, int partition, @Nullable EntryRecord old, @Nullable UUID client) {
        effect.kind = kind;
        effect.partition = partition;
        effect.old = old == null || old.isUnknown() ? null : old;
        effect.client = client;
        return consumer.reserve(object, effect);
    }
}
