package io.filbert.object;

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
            if (reader.hasKey() && reader.key().partition() != partition) {
                throw new IllegalArgumentException("An effect has a key of another partition");
            }
            StoredObject object = reader.object();
            if (reader.hasKey()) {
                boolean present = inStep
                        && !object.readsOldEntries()
                        && (reader.kind() != EffectFormat.PUT || reader.version > 0);
                reader.key().assume(present ? Key.Assumption.PRESENT : Key.Assumption.UNREADABLE);
            }
            if (!applyOne(object, partition)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Writes the entries of the side that lost a merge, each as an ordinary write if its object accepts it.
     *
     * @param sideSize the members that side had, or 0 if the entries only fill a gap and so never replace any
     * @return {@link Outcome#APPLIED}, or why an entry could not be written
     */
    public Outcome merge(ByteBuffer effects, int sideSize) {
        fetchKeys(effects);
        Outcome whole = Outcome.APPLIED;
        for (reader.wrap(effects); reader.next(); ) {
            try {
                StoredObject object = reader.object();
                Outcome outcome =
                        reader.kind() == EffectFormat.PUT ? mergeEntry(object, sideSize) : object.mergeState(reader);
                if (outcome != Outcome.APPLIED) {
                    return outcome;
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
                object.dropState(partition);
                shard.empty(object, partition, false);
            }
        }
    }

    public long bytes(int partition, int from, int to) {
        long bytes = 0;
        for (StoredObject object : objects.all()) {
            bytes += object.replication(partition).isIn(from, to) ? object.copyBytes(partition) : 0;
        }
        return bytes;
    }

    private boolean applyOne(StoredObject object, int partition) {
        switch (reader.kind()) {
            case EffectFormat.PUT -> {
                return shard.store(object, reader.key(), reader.value, reader.version, reader.meta);
            }
            case EffectFormat.REMOVE -> shard.erase(object, reader.key());
            case EffectFormat.TOUCH -> {
                EntryRecord entry = shard.shard().find(object.keyspace(), reader.key());
                if (entry != null) {
                    entry.words().postpone(reader.meta.deadline);
                }
            }
            case EffectFormat.CLEAR -> shard.empty(object, partition, false);
            case EffectFormat.DESTROY -> shard.empty(object, partition, true);
            default -> {
                return object.applyState(partition, reader);
            }
        }
        return true;
    }

    private Outcome mergeEntry(StoredObject object, int sideSize) {
        boolean expired = reader.meta.deadline != SlotWords.NEVER && reader.meta.deadline <= objects.nowMillis();
        // A side too small to write has nothing new, and could bring back what was deleted since.
        if (expired || (sideSize > 0 && sideSize < object.minimumMembers(true))) {
            return Outcome.APPLIED;
        }
        Key key = reader.key();
        key.assume(Key.Assumption.UNREADABLE);
        EntryRecord old = object.find(shard.shard(), key);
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
