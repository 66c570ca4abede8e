package io.filbert.server.structure.map.store;

import io.filbert.failure.NoMemoryException;
import io.filbert.map.MapSettings;
import io.filbert.object.Effect;
import io.filbert.object.EffectFormat;
import io.filbert.object.EffectReader;
import io.filbert.object.EffectWriter;
import io.filbert.object.ObjectShard;
import io.filbert.object.ObjectStore;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.engine.Entries;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.BackingStore.Row;
import io.filbert.store.Shard;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import org.jspecify.annotations.Nullable;

/**
 * One map's writes that wait for its database, as entries in their keys' partitions; see {@link QueuedWrite}. Nothing evicts
 * them, and they never expire. Every method is called under the partition's lock, on its owner.
 *
 * <p>Each change is several effects, of which a backup that takes over may have only the first. Their order makes that
 * harmless: it can only leave an earlier write that nothing refers to, or take one away that the database has.
 *
 * <p>Beside its entries it has the mark of the initial load, in one partition.
 */
final class WriteQueue extends StoredObject {

    static final int MARK_PARTITION = 0;

    /** The state's bytes are the mark, little-endian. */
    private static final int MARK = EffectFormat.FIRST_STATE_KIND;

    /** The catalog's id of the map that has had its initial load, or 0. A map that is made again has another. */
    volatile long loadedId;

    /** Whether it may have entries. Only the {@link Drain} clears it. */
    volatile boolean stirred = true;

    /** Whether a merge has added entries, of which the {@link Drain} has yet to hear. */
    volatile boolean merged;

    private final WriteQueues queues;
    private final ObjectStore objects;

    WriteQueue(WriteQueues queues, Identity identity, MapSettings settings) {
        super(identity, settings);
        this.queues = queues;
        objects = queues.objects();
    }

    boolean has(Key key) {
        return shardOf(key).shard().find(keyspace(), key) != null;
    }

    /** Whether several effects should be one record. A backup with a disk tier would read the entries that a group replaces. */
    boolean gainsByGroups(int partition) {
        return objects.store().disk() == null && objects.shardOf(partition).isWatched(this, partition);
    }

    /** What the database will have for a key, or null if no write of it waits. */
    @Nullable
    Row rowOf(Key key, boolean withExpiry) {
        QueuedWrite latest = read(key);
        if (latest == null) {
            return null;
        }
        byte[] value = latest.value();
        return value == null ? Reads.ABSENT : new Row(value, withExpiry ? latest.expiresMillis() : BackingStore.UNSAID);
    }

    /** The copy is valid until the next is read. */
    @Nullable
    QueuedWrite read(Key key) {
        Shard shard = shardOf(key).shard();
        EntryRecord entry = shard.find(keyspace(), key);
        return entry == null ? null : queues.scratchOf(shard).old.read(entry);
    }

    /** Has the key's entry read from the disk, with all else that is wanted. */
    void requireAtHand(Key key) {
        Scanner scanner = shardOf(key).shard().scanner();
        scanner.want(keyspace(), key);
        scanner.requireWanted();
    }

    /** Adds a write for which the map has been admitted. Throws if the queue is full. */
    Outcome add(Key key, @Nullable Value value, long expiresMillis, Drain drain, boolean passesBound) {
        ObjectShard shard = shardOf(key);
        WriteQueues.Scratch scratch = queues.scratchOf(shard.shard());
        EntryRecord entry = shard.shard().find(keyspace(), key);
        int bytes = key.length() + QueuedWrite.HEADER_BYTES + (value == null ? 0 : value.length());
        boolean grows = entry == null || !drain.coalesces();
        drain.admit(grows, bytes, passesBound);
        scratch.hadOld = entry != null;
        QueuedWrite old = scratch.old;
        if (entry == null) {
            scratch.next.set(drain.noteArrival(key.partition()), expiresMillis, 0, 0, value);
        } else {
            old.read(entry);
            scratch.next.set(old.sinceMillis(), expiresMillis, old.first(), old.number() + (grows ? 1 : 0), value);
        }
        if (entry != null && grows) {
            if (!put(earlierKey(Entries.of(key), old.number()), old.setLatest(false))) {
                return shard.needsRoom(old.stored().length());
            }
            entry = shard.shard().find(keyspace(), key);
        }
        if (!shard.put(this, Effect.Kind.UPDATED, key, scratch.next.stored(), EntryMeta.NONE, entry, null)) {
            return Outcome.NEEDS_ROOM;
        }
        scratch.countedBytes = grows ? bytes : 0;
        if (grows) {
            drain.count(1, bytes);
        }
        return Outcome.APPLIED;
    }

    /** Undoes the {@link #add} that came last. Returns false if there is no room for that. */
    boolean takeBack(Key key, Drain drain) {
        WriteQueues.Scratch scratch = queues.scratchOf(shardOf(key).shard());
        drain.count(-Integer.signum(scratch.countedBytes), -scratch.countedBytes);
        try {
            if (!scratch.hadOld) {
                remove(key);
                return true;
            }
            boolean back = put(key, scratch.old.setLatest(true));
            if (back && scratch.countedBytes > 0) {
                remove(earlierKey(Entries.of(key), scratch.old.number()));
            }
            return back;
        } catch (NoMemoryException full) {
            return false;
        }
    }

    /** Returns false if there is no room. */
    boolean put(Key key, QueuedWrite write) {
        ObjectShard shard = shardOf(key);
        EntryRecord old = shard.shard().find(keyspace(), key);
        return shard.put(this, Effect.Kind.UPDATED, key, write.stored(), EntryMeta.NONE, old, null);
    }

    void remove(Key key) {
        ObjectShard shard = shardOf(key);
        EntryRecord old = shard.shard().find(keyspace(), key);
        if (old != null) {
            shard.remove(this, Effect.Kind.REMOVED, key, old, null);
        }
    }

    Key earlierKey(byte[] key, int number) {
        byte[] earlier = QueuedWrite.earlierKey(key, number);
        return new Key().wrap(objects.store(), HeapMessageWriter.littleEndian(earlier), 0, earlier.length);
    }

    /** Says that the map with this id in the catalog has had its initial load. */
    Outcome mark(long id) {
        ObjectShard shard = objects.shardOf(MARK_PARTITION);
        Outcome admission = shard.admitState(this, MARK_PARTITION);
        if (admission == Outcome.APPLIED) {
            Reservation reserved = shard.reserveState(this, MARK_PARTITION, MARK, null, () -> bytesOf(id));
            loadedId = id;
            reserved.end(true);
        }
        return admission;
    }

    @Override
    protected long store(Shard shard, Key key, Value value, long version, EntryMeta meta) {
        long stored = super.store(shard, key, value, version, meta);
        if (!stirred) {
            stirred = true;
        }
        return stored;
    }

    @Override
    protected boolean acceptsMerged(EntryMeta merging, @Nullable EntryMeta existing, int sideSize) {
        merged = true;
        return existing == null;
    }

    @Override
    protected void copyState(int partition, EffectWriter out) {
        if (partition == MARK_PARTITION && loadedId != 0) {
            out.addState(this, MARK, new byte[0], bytesOf(loadedId));
        }
    }

    @Override
    protected boolean applyState(int partition, EffectReader effect) {
        if (effect.kind() != MARK) {
            return super.applyState(partition, effect);
        }
        loadedId = effect.state().getLong(0);
        return true;
    }

    @Override
    protected void dropState(int partition) {
        if (partition == MARK_PARTITION) {
            loadedId = 0;
        }
    }

    @Override
    protected void undoState(int partition, EffectWriter out) {
        if (partition == MARK_PARTITION && loadedId != 0) {
            out.addState(this, MARK, new byte[0], bytesOf(0));
        }
    }

    private ObjectShard shardOf(Key key) {
        return objects.shardOf(key.partition());
    }

    private static byte[] bytesOf(long id) {
        byte[] bytes = new byte[Long.BYTES];
        HeapMessageWriter.littleEndian(bytes).putLong(id);
        return bytes;
    }
}
