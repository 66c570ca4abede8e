package io.filbert.object;

import static java.util.Objects.requireNonNull;

import io.filbert.store.Shard;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.util.function.Predicate;

/**
 * Moves one shard's objects between members as effects: applies another member's, and copies its own out. Callers hold
 * the shard's lock. A range {@code from, to} selects objects as {@link Replication#isIn} says.
 */
public final class Replicator {
    /** A cursor is a keyspace id above the cursor within that keyspace. */
    static final int ID_SHIFT = 48;

    private final ObjectStore objects;
    private final ObjectShard shard;
    private final EffectReader reader;
    private final EntryMeta meta = new EntryMeta();

    /** One chunk of a partition's copy. */
    public static final class Copy extends EffectWriter {
        /** Where the next chunk begins, or {@link Shard#END}. */
        public long nextCursor = Shard.END;

        /** The entries left out because the disk has lost them. */
        public int unreadable;

        private Copy(int maxBytes) {
            super(maxBytes);
        }
    }

    Replicator(ObjectStore objects, ObjectShard shard) {
        this.objects = objects;
        this.shard = shard;
        reader = new EffectReader(objects);
    }

    /**
     * Applies an owner's effects. Returns false at the first that has no room; offering them all again is harmless.
     *
     * @param inStep whether the partition is just as its owner's was before these effects. Then they tell which keys are
     *     present, and an entry on disk need not be read to be replaced
     */
    public boolean apply(int partition, ByteBuffer effects, boolean inStep) {
        if (!inStep) {
            fetchKeys(effects);
        }
        for (reader.wrap(effects); reader.next(); ) {
            if (inStep && !reader.isLast()) {
                // An earlier try may have applied a part of this group.
                return apply(partition, effects, false);
            }
            StoredObject object = reader.object();
            Reservation reserved = object.isRecorded(partition)
                    ? requireNonNull(objects.recorder).reserve(object, partition, reader, inStep)
                    : Reservation.NONE;
            boolean applied = false;
            try {
                applied = applyOne(object, partition, reader, inStep);
            } finally {
                reserved.end(applied);
            }
            if (!applied) {
                return false;
            }
        }
        return true;
    }

    /** Applies an effect that this member has recorded, without recording it again. Otherwise like {@link #apply}. */
    public boolean replay(StoredObject object, int partition, EffectReader effect, boolean inStep) {
        return applyOne(object.current(), partition, effect, inStep);
    }

    /**
     * Writes the entries of the side that lost a merge, each as an ordinary write if its object accepts it.
     *
     * @param sideSize the members that side had, or 0 if the entries only fill a gap and so never replace any
     * @return {@link Outcome#APPLIED}, or why an entry could not be written
     */
    public Outcome merge(int partition, ByteBuffer effects, int sideSize) {
        fetchKeys(effects);
        Outcome whole = Outcome.APPLIED;
        for (reader.wrap(effects); reader.next(); ) {
            try {
                StoredObject object = reader.object();
                Outcome outcome = reader.kind() == EffectFormat.PUT
                        ? mergeEntry(object, sideSize)
                        : object.mergeState(partition, reader);
                if (outcome != Outcome.APPLIED) {
                    return outcome;
                }
                if (!reader.hasKey()) {
                    recordState(object.current(), partition);
                }
            } catch (ObjectRefusedException refused) {
                // This cluster cannot have that object, which is no reason to lose the others.
                whole = Outcome.BACKUP_FULL;
            }
        }
        return whole;
    }

    /** Copies about {@code maxBytes} of a partition, object after object. The first cursor is 0. May throw {@link OnDisk}. */
    public Copy copy(int partition, long cursor, int from, int to, int maxBytes) {
        Copy copy = new Copy(maxBytes);
        long cursorId = cursor >>> ID_SHIFT;
        for (StoredObject object : objects.fromId((int) cursorId)) {
            if (!object.replication(partition).isIn(from, to)) {
                continue;
            }
            long id = object.keyspace().id();
            long start = id == cursorId ? cursor ^ (id << ID_SHIFT) : Shard.START;
            if (start == Shard.START) {
                // It goes first and whole, since it can decide what a clear in the middle of the copy spares.
                object.copyState(partition, copy);
            }
            // Expired entries travel too, so that their new owner sends their events.
            Predicate<EntryRecord> add = entry -> {
                copy.addEntry(object, entry, entry.readMeta(meta));
                return copy.length < maxBytes;
            };
            long next;
            try {
                next = shard.shard()
                        .scanner()
                        .scan(object.keyspace(), partition, start, add, fault -> copy.unreadable++);
            } catch (OnDisk onDisk) {
                if (id == cursorId) {
                    throw onDisk;
                }
                next = Shard.START;
            }
            if (copy.length >= maxBytes || next != Shard.END) {
                copy.nextCursor = next == Shard.END ? (id + 1) << ID_SHIFT : id << ID_SHIFT | next;
                break;
            }
        }
        return copy;
    }

    /** Discards a partition of the objects with fewer than {@code to} backups, without any effect. */
    public void drop(int partition, int to) {
        for (StoredObject object : objects.all()) {
            if (object.replication(partition).isIn(0, to)) {
                if (object.isRecorded(partition) && holdsAny(object, partition)) {
                    requireNonNull(objects.recorder).dropped(object, partition);
                }
                discard(object, partition);
            }
        }
    }

    /** Forgets an object's entries and state in a partition. Nobody hears of it. */
    public void discard(StoredObject object, int partition) {
        shard.tellWatcher(object, partition);
        object.dropState(partition);
        shard.empty(object, partition, false);
    }

    /** The effects that would give another replica what an object has in a partition beside its entries. */
    public ByteBuffer stateOf(StoredObject object, int partition) {
        EffectWriter state = new EffectWriter(0);
        object.copyState(partition, state);
        return ByteBuffer.wrap(state.effects, 0, state.length);
    }

    boolean holdsAny(StoredObject object, int partition) {
        return object.keyspace().size(partition) > 0
                || stateOf(object, partition).hasRemaining();
    }

    public long bytes(int partition, int from, int to) {
        long bytes = 0;
        for (StoredObject object : objects.all()) {
            bytes += object.replication(partition).isIn(from, to) ? object.copyBytes(partition) : 0;
        }
        return bytes;
    }

    private boolean applyOne(StoredObject object, int partition, EffectReader effect, boolean inStep) {
        if (effect.hasKey()) {
            if (effect.key().partition() != partition) {
                throw new IllegalArgumentException("An effect has a key of another partition");
            }
            boolean present =
                    inStep && !object.readsOldEntries() && (effect.kind() != EffectFormat.PUT || effect.version > 0);
            effect.key().assume(present ? Key.Assumption.PRESENT : Key.Assumption.UNREADABLE);
        }
        switch (effect.kind()) {
            case EffectFormat.PUT -> {
                return shard.store(object, effect.key(), effect.value, effect.version, effect.meta);
            }
            case EffectFormat.REMOVE -> shard.erase(object, effect.key());
            case EffectFormat.TOUCH -> {
                EntryRecord entry = shard.shard().find(object.keyspace(), effect.key());
                if (entry != null) {
                    entry.words().postpone(effect.meta.deadline);
                }
            }
            case EffectFormat.CLEAR -> shard.empty(object, partition, false);
            case EffectFormat.DESTROY -> shard.empty(object, partition, true);
            default -> {
                return object.applyState(partition, effect);
            }
        }
        return true;
    }

    /** What a merge adds to the state has no effect of its own. */
    private void recordState(StoredObject object, int partition) {
        shard.tellWatcher(object, partition);
        if (object.isRecorded(partition)) {
            EffectReader state = new EffectReader(objects);
            for (state.wrap(stateOf(object, partition)); state.next(); ) {
                if (!state.hasKey()) {
                    requireNonNull(objects.recorder)
                            .reserve(object, partition, state, false)
                            .end(true);
                }
            }
        }
    }

    private Outcome mergeEntry(StoredObject object, int sideSize) {
        boolean expired = reader.meta.deadline != SlotWords.NEVER && reader.meta.deadline <= objects.nowMillis();
        // A side too small to write has nothing new, and could bring back what was deleted since.
        if ((expired && !object.removesItsExpired()) || (sideSize > 0 && sideSize < object.minimumMembers(true))) {
            return Outcome.APPLIED;
        }
        Key key = reader.key();
        key.assume(Key.Assumption.UNREADABLE);
        EntryRecord old = object.find(shard.shard(), key);
        if (object.mirrorsDatabase()) {
            boolean differs = old != null && (old.isUnknown() || !old.hasValue(reader.value));
            return differs ? evict(object, key, requireNonNull(old)) : Outcome.APPLIED;
        }
        if (!object.acceptsMerged(reader.meta, old == null || old.isUnknown() ? null : old.readMeta(meta), sideSize)) {
            return Outcome.APPLIED;
        }
        Outcome admission = shard.admit(object, key.partition(), key.length() + reader.value.length());
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        return shard.put(object, Effect.Kind.MERGED, key, reader.value, reader.meta, old, null)
                ? Outcome.APPLIED
                : Outcome.NEEDS_ROOM;
    }

    private Outcome evict(StoredObject object, Key key, EntryRecord entry) {
        Outcome admission = shard.admit(object, key.partition(), 0);
        if (admission == Outcome.APPLIED) {
            shard.remove(object, Effect.Kind.EVICTED, key, entry, null);
        }
        return admission;
    }

    /** Has all the keys' entries read from the disk at once, since the effects are offered again from their start. */
    private void fetchKeys(ByteBuffer effects) {
        if (objects.store().disk() == null) {
            return;
        }
        Scanner scanner = shard.shard().scanner();
        try {
            for (reader.wrap(effects.duplicate()); reader.next(); ) {
                StoredObject object = reader.hasKey() ? reader.objectIfPresent() : null;
                if (object != null && objects.shardOf(reader.key().partition()) == shard) {
                    scanner.want(object.keyspace(), reader.key());
                }
            }
        } finally {
            scanner.requireWanted();
        }
    }
}
