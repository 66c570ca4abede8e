package io.filbert.map.index;

import io.filbert.failure.Fatal;
import io.filbert.map.GridMap;
import io.filbert.map.MapReplica;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.object.ObjectShard;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.store.Shard;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import io.filbert.store.term.TermTable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the secondary indexes of one shard, on owners and backups alike. Callers hold the shard's lock.
 *
 * <p>Every change to an indexed map comes through {@link #put}, {@link #remove} or {@link #drop}. A write adds its new
 * rows before it stores the entry and removes the old ones after, so that one without room can be taken back.
 */
public final class Indexes {
    // What one step of a build may do; each is a few tenths of a millisecond.
    private static final int BUILD_STEP_ENTRIES = 256;
    private static final int BUILD_STEP_BYTES = 128 << 10;
    private static final int BUILD_STEP_WORDS = 4096;

    private final Maps maps;
    private final MapShard mapShard;
    private final Shard shard;
    private final ObjectShard entries;
    private final Terms added = new Terms();
    private final Terms removed = new Terms();

    public Indexes(Maps maps, MapShard mapShard) {
        this.maps = maps;
        this.mapShard = mapShard;
        entries = mapShard.entries();
        shard = mapShard.shard();
    }

    /**
     * Gives a map an index, and does one bounded step of filling it in one partition. Backups do the same.
     *
     * @throws ObjectRefusedException if the map has too many indexes
     */
    public Outcome add(GridMap map, int partition, IndexSpec spec) {
        Outcome admission = entries.admitState(map, partition);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        Reservation reserved = entries.reserveState(map, partition, MapReplica.INDEX, null, spec::toBytes);
        boolean built = false;
        try {
            built = defineAndBuild(map, partition, spec, 1);
        } catch (Error halfDone) {
            throw Fatal.stop(halfDone);
        } finally {
            reserved.end(built);
        }
        return built ? Outcome.APPLIED : entries.needsRoom(BUILD_STEP_WORDS * Long.BYTES);
    }

    /** Whether an index has all the entries of a partition. So has one that the map has lost by being destroyed. */
    public boolean isBuilt(GridMap map, int partition, IndexSpec spec) {
        return !map.hasIndexes()
                || Arrays.stream(of(map, partition))
                        .noneMatch(index -> index.indexer.spec().equals(spec) && !index.isBuilt());
    }

    /** This shard's rows of one of a map's indexes. */
    public ShardIndex rowsOf(GridMap map, Indexer indexer) {
        ShardIndex[] known = map.shardIndexes[shard.number()];
        for (int i = 0; known != null && i < known.length; i++) {
            if (known[i].indexer.equals(indexer)) {
                return known[i];
            }
        }
        ShardIndex index = new ShardIndex(map, indexer, shard.terms());
        for (int partition = 0; partition < maps.store().partitionCount(); partition++) {
            if (maps.shardOf(partition).equals(mapShard) && map.keyspace().size(partition) > 0) {
                index.unbuilt.set(partition);
            }
        }
        List<Indexer> current = List.of(map.indexers);
        Stream<ShardIndex> kept =
                known == null ? Stream.empty() : Arrays.stream(known).filter(other -> current.contains(other.indexer));
        map.shardIndexes[shard.number()] = Stream.concat(kept, Stream.of(index)).toArray(ShardIndex[]::new);
        return index;
    }

    /** Does a step of each build that a failover or full memory has left unfinished, if there is room now. */
    public void resumeBuilds(GridMap map, int partition) {
        PartitionIndex[] indexes = of(map, partition);
        for (int i = 0; i < indexes.length; i++) {
            if (!indexes[i].isBuilt()) {
                build(map, partition, indexes, i, 1);
            }
        }
    }

    /** Visits the entries that a row names, unless they have expired. That is nearly always one. */
    public void visit(GridMap map, int partition, long cursor, Consumer<EntryRecord> visitor) {
        shard.scanner().visit(map.keyspace(), partition, cursor, entry -> {
            if (!map.hasMeta || !mapShard.isExpired(entry) || mapShard.isLocked(map, entry)) {
                visitor.accept(entry);
            }
        });
    }

    /** Returns false if there is no room. */
    public boolean defineAndBuild(GridMap map, int partition, IndexSpec spec, int steps) {
        GridMap current = map.maps().addIndex(map, spec);
        PartitionIndex[] indexes = of(current, partition);
        for (int i = 0; i < indexes.length; i++) {
            if (!indexes[i].isBuilt() && indexes[i].indexer.spec().equals(spec)) {
                return build(current, partition, indexes, i, steps);
            }
        }
        return true;
    }

    /** Like {@link Shard#put}. */
    public long put(GridMap map, Key key, Value value, long version, EntryMeta meta) {
        PartitionIndex[] indexes = of(map, key.partition());
        long cursor = TermTable.cursorOf(key.hash(maps.store().hashSeed()));
        EntryRecord old = known(shard.find(map.keyspace(), key));
        added.size = 0;
        removed.size = 0;
        for (int i = 0; i < indexes.length; i++) {
            if (indexes[i].covers(cursor)) {
                noteChange(indexes[i], i, cursor, old, key, value);
            }
        }
        if (!addAll(indexes)) {
            return Shard.NO_ROOM;
        }
        long stored = shard.put(map.keyspace(), key, value, version, meta);
        if (stored < 0) {
            takeBack(indexes, added.size);
        } else {
            removeAll(indexes);
        }
        return stored;
    }

    /** Like {@link Shard#remove}. */
    public void remove(GridMap map, Key key) {
        EntryRecord old = shard.find(map.keyspace(), key);
        if (old == null) {
            return;
        }
        PartitionIndex[] indexes = of(map, key.partition());
        long cursor = TermTable.cursorOf(key.hash(maps.store().hashSeed()));
        removed.size = 0;
        for (int i = 0; i < indexes.length; i++) {
            if (indexes[i].covers(cursor) && known(old) != null) {
                noteRemoval(indexes[i], i, cursor, old);
            }
        }
        removeAll(indexes);
        shard.remove(map.keyspace(), key);
        if (map.keyspace().size(key.partition()) == 0) {
            drop(map, key.partition());
        }
    }

    /** Forgets a partition's rows. */
    public void drop(GridMap map, int partition) {
        PartitionIndex[] indexes = map.indexesIn(partition);
        if (indexes.length > 0) {
            Arrays.stream(indexes).forEach(PartitionIndex::discard);
            map.setIndexes(partition, GridMap.NO_INDEXES);
        }
    }

    /** Forgets a partition's rows in the indexes that the map no longer has. */
    public void dropObsolete(GridMap map, int partition) {
        if (map.indexesIn(partition).length > 0) {
            of(map, partition);
        }
    }

    public long bytes(GridMap map, int partition) {
        PartitionIndex[] indexes = map.indexesIn(partition);
        return indexes.length == 0
                ? 0
                : Arrays.stream(indexes).mapToLong(PartitionIndex::bytes).sum();
    }

    /** A partition's indexes, brought in line with the map's, which another shard can change at any moment. */
    private PartitionIndex[] of(GridMap map, int partition) {
        Indexer[] indexers = map.indexers;
        PartitionIndex[] old = map.indexesIn(partition);
        boolean same = old.length == indexers.length;
        for (int i = 0; same && i < old.length; i++) {
            same = old[i].indexer.equals(indexers[i]);
        }
        if (same) {
            return old;
        }
        PartitionIndex[] indexes = new PartitionIndex[indexers.length];
        boolean empty = map.keyspace().size(partition) == 0;
        Arrays.setAll(
                indexes,
                i -> Arrays.stream(old)
                        .filter(index -> index.indexer.equals(indexers[i]))
                        .findAny()
                        .orElseGet(() -> new PartitionIndex(rowsOf(map, indexers[i]), partition, empty)));
        Arrays.stream(old)
                .filter(index -> !Arrays.asList(indexes).contains(index))
                .forEach(PartitionIndex::discard);
        map.setIndexes(partition, indexes);
        return indexes;
    }

    /** The rows of an entry that the disk has lost cannot be found. They stay, and name nothing or a wrong candidate. */
    private static @Nullable EntryRecord known(@Nullable EntryRecord entry) {
        return entry == null || entry.isUnknown() ? null : entry;
    }

    private void noteChange(
            PartitionIndex index, int which, long cursor, @Nullable EntryRecord old, Key key, Value value) {
        int addedBefore = added.size;
        int removedBefore = removed.size;
        index.indexer.addTerms(key, value, added.begin(which, cursor));
        if (old != null) {
            noteRemoval(index, which, cursor, old);
            // An update that leaves the attributes alone needs no room in the index.
            if (Arrays.equals(added.words, addedBefore, added.size, removed.words, removedBefore, removed.size)) {
                added.size = addedBefore;
                removed.size = removedBefore;
            }
        }
    }

    private void noteRemoval(PartitionIndex index, int which, long cursor, EntryRecord old) {
        int first = removed.size;
        index.indexer.addTerms(old, removed.begin(which, cursor));
        if (index.hasUnreadable() && removed.size > first && !index.contains(removed.words, first)) {
            // The value came before its Compact schema, so it could not be read then.
            removed.addUnreadable();
        }
    }

    private boolean build(GridMap map, int partition, PartitionIndex[] indexes, int which, int steps) {
        PartitionIndex index = indexes[which];
        long seed = maps.store().hashSeed();
        long[] work = {0};
        added.size = 0;
        long next = shard.scanner()
                .scan(
                        map.keyspace(),
                        partition,
                        index.builtUpTo,
                        entry -> {
                            index.indexer.addTerms(entry, added.begin(which, TermTable.cursorOf(entry.keyHash(seed))));
                            work[0] += Math.max(entry.valueLength(), BUILD_STEP_BYTES / BUILD_STEP_ENTRIES);
                            return work[0] < (long) steps * BUILD_STEP_BYTES && added.size < steps * BUILD_STEP_WORDS;
                        },
                        unreadable -> {});
        if (!addAll(indexes)) {
            return false;
        }
        index.advanceTo(next);
        return true;
    }

    /** Adds all the new rows, or none. */
    private boolean addAll(PartitionIndex[] indexes) {
        for (int item = 0; item < added.size; item = added.next(item)) {
            if (!indexes[(int) added.words[item + Terms.INDEX]].add(added.words, item)) {
                takeBack(indexes, item);
                return false;
            }
        }
        return true;
    }

    private void takeBack(PartitionIndex[] indexes, int end) {
        for (int item = 0; item < end; item = added.next(item)) {
            indexes[(int) added.words[item + Terms.INDEX]].remove(added.words, item);
        }
        shard.terms().trim();
    }

    private void removeAll(PartitionIndex[] indexes) {
        for (int item = 0; item < removed.size; item = removed.next(item)) {
            indexes[(int) removed.words[item + Terms.INDEX]].remove(removed.words, item);
        }
    }
}
