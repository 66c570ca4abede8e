package io.filbert.map;

import io.filbert.catalog.Replication;
import io.filbert.store.Shard;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Moves one shard's entries between members as effects: applies another member's, and copies its own out. Callers hold
 * the shard's lock. A range {@code from, to} selects maps as {@link Replication#isIn} says.
 */
public final class Replicator {
    /** A copy's cursor is a keyspace id above the cursor within that keyspace. */
    private static final int ID_SHIFT = 48;

    private final Maps maps;
    private final MapShard shard;
    private final EffectReader reader;
    private final EntryMeta meta = new EntryMeta();

    /** One chunk of a partition's copy. */
    public static final class Copy extends EffectWriter {
        /** Where the next chunk begins, or {@link Shard#END}. */
        public long nextCursor = Shard.END;

        /** The entries left out because the disk has lost them. */
        public int unreadable;

        private Copy(LongSupplier clock, int maxBytes) {
            super(clock, maxBytes);
        }
    }

    Replicator(Maps maps, MapShard shard) {
        this.maps = maps;
        this.shard = shard;
        reader = new EffectReader(maps);
    }

    /** Applies an owner's effects. Returns false at the first that has no room; offering them all again is harmless. */
    public boolean apply(int partition, ByteBuffer effects) {
        return apply(partition, effects, false);
    }

    /**
     * Likewise. With {@code inStep}, the partition is just as its owner's was before these effects. Then they tell which
     * keys are present, and an entry on disk need not be read to be replaced.
     */
    public boolean apply(int partition, ByteBuffer effects, boolean inStep) {
        if (!inStep) {
            fetchKeys(effects);
        }
        reader.wrap(effects);
        while (reader.next()) {
            if (reader.kind == EffectFormat.RELEASE) {
                shard.locks().table.releases.add(partition, reader.release());
                continue;
            }
            if (reader.hasKey() && reader.key.partition() != partition) {
                throw new IllegalArgumentException("An effect has a key of another partition");
            }
            GridMap map = reader.map();
            boolean present = inStep && !map.hasIndexes() && (reader.kind != EffectFormat.PUT || reader.version > 0);
            reader.key.assume(present ? Key.Assumption.PRESENT : Key.Assumption.UNREADABLE);
            switch (reader.kind) {
                case EffectFormat.PUT -> {
                    if (shard.store(map, reader.key, reader.value, reader.version, reader.meta) == Shard.NO_ROOM) {
                        return false;
                    }
                }
                case EffectFormat.REMOVE -> shard.erase(map, reader.key);
                case EffectFormat.INDEX -> {
                    // A backup's steps do not end where its owner's do, so it takes longer ones to keep up.
                    if (!shard.indexes().defineAndBuild(map, partition, reader.index(), 2)) {
                        return false;
                    }
                }
                case EffectFormat.TOUCH -> {
                    EntryRecord entry = shard.shard().find(map.keyspace(), reader.key);
                    if (entry != null) {
                        entry.words().postpone(reader.meta.deadline);
                    }
                }
                case EffectFormat.LOCK -> shard.locks().table.apply(map, reader.key, reader.lock());
                case EffectFormat.CLEAR -> shard.clearing.drop(map, partition, false);
                case EffectFormat.DESTROY -> shard.clearing.drop(map, partition, true);
                default -> throw new IllegalArgumentException("unknown effect " + reader.kind);
            }
        }
        return true;
    }

    /**
     * Writes the entries of the side that lost a merge, each as an ordinary write under its map's policy. Its
     * locks are lost.
     *
     * @param sideSize the members that side had, or 0 if the entries only fill a gap and so never replace any
     * @return {@link Outcome#APPLIED}, or why an entry could not be written
     */
    public Outcome merge(ByteBuffer effects, int sideSize) {
        fetchKeys(effects);
        Outcome whole = Outcome.APPLIED;
        for (reader.wrap(effects); reader.next(); ) {
            try {
                Outcome outcome = mergeOne(sideSize);
                if (outcome != Outcome.APPLIED) {
                    return outcome;
                }
            } catch (MapRefusedException refused) {
                // This cluster cannot have that map, which is no reason to lose the others.
                whole = Outcome.BACKUP_FULL;
            }
        }
        return whole;
    }

    private Outcome mergeOne(int sideSize) {
        if (reader.kind == EffectFormat.INDEX) {
            if (!maps.isOpen(reader.map())) {
                return Outcome.NEEDS_WINDOW;
            }
            maps.addIndex(reader.map(), reader.index());
        }
        boolean expired = reader.meta.deadline != SlotWords.NEVER && reader.meta.deadline <= maps.nowMillis();
        if (reader.kind != EffectFormat.PUT || expired) {
            return Outcome.APPLIED;
        }
        GridMap map = reader.map();
        MergePolicy policy =
                sideSize == 0 ? MergePolicy.PUT_IF_ABSENT : map.settings().mergePolicy();
        // A side too small to write has nothing new, and could bring back what was deleted since.
        if (policy == MergePolicy.DISCARD
                || (sideSize > 0 && sideSize < map.settings().minMembersToWrite())) {
            return Outcome.APPLIED;
        }
        reader.key.assume(Key.Assumption.UNREADABLE);
        EntryRecord old = shard.peek(map, reader.key);
        if (old != null && !old.isUnknown() && !policy.replaces(reader.meta, old.readMeta(meta))) {
            return Outcome.APPLIED;
        }
        Outcome outcome = shard.admit(map, reader.key.partition(), reader.key.length() + reader.value.length());
        return outcome == Outcome.APPLIED
                ? shard.put(map, reader.key, reader.value, reader.meta, old, Effect.Kind.MERGED, null)
                : outcome;
    }

    /** Copies about {@code maxBytes} of a partition, map after map. The first cursor is 0. May throw {@link OnDisk}. */
    public Copy copy(int partition, long cursor, int from, int to, int maxBytes) {
        Copy copy = new Copy(maps.clock(), maxBytes);
        if (cursor == 0) {
            shard.locks().table.releases.in(partition).forEach(copy::addRelease);
        }
        long cursorId = cursor >>> ID_SHIFT;
        for (GridMap map : maps.fromId((int) cursorId)) {
            if (!map.replication(partition).isIn(from, to)
                    || (map.keyspace().size(partition) == 0
                            && map.locksIn(partition) == null
                            && !map.hasAddedIndexes())) {
                continue;
            }
            long id = map.keyspace().id();
            Predicate<EntryRecord> add = entry -> {
                copy.addEntry(map, entry, entry.readMeta(meta));
                return copy.length < maxBytes;
            };
            // Expired entries travel too, so that their new owner sends their events.
            long start = id == cursorId ? cursor ^ (id << ID_SHIFT) : Shard.START;
            if (start == Shard.START) {
                map.addedIndexes().forEach(index -> copy.addIndex(map, index));
                // Locks go first and together, so that a clear in the middle of the copy spares their entries.
                copy.addLocks(map, shard.locks().table.all(map, partition));
            }
            long next;
            try {
                next = shard.shard().scanner().scan(map.keyspace(), partition, start, add, fault -> copy.unreadable++);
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

    /** Discards a partition's entries and locks of the maps with fewer than {@code to} backups, without any effect. */
    public void drop(int partition, int to) {
        for (GridMap map : maps.all()) {
            if (map.replication(partition).isIn(0, to)) {
                shard.locks().table.drop(map, partition);
                shard.clearing.drop(map, partition, false);
            }
        }
    }

    public long bytes(int partition, int from, int to) {
        long bytes = 0;
        for (GridMap map : maps.all()) {
            bytes += map.replication(partition).isIn(from, to)
                    ? map.keyspace().bytes(partition) + shard.indexes().bytes(map, partition)
                    : 0;
        }
        return bytes;
    }

    /** Has all the keys' entries read from the disk at once, since the effects are offered again from their start. */
    private void fetchKeys(ByteBuffer effects) {
        if (maps.store().disk() == null) {
            return;
        }
        Scanner scanner = shard.shard().scanner();
        try {
            for (reader.wrap(effects.duplicate()); reader.next(); ) {
                GridMap map = reader.hasKey() ? reader.mapIfPresent() : null;
                if (map != null && maps.shardOf(reader.key.partition()) == shard) {
                    scanner.want(map.keyspace(), reader.key);
                }
            }
        } finally {
            scanner.requireWanted();
        }
    }
}
