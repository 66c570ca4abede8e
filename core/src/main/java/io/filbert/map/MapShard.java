package io.filbert.map;

import io.filbert.store.EntryRecord;
import io.filbert.store.Key;
import io.filbert.store.Shard;
import io.filbert.store.Value;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The IMap operations on one shard. Callers hold the monitor of {@link #shard}. */
public final class MapShard {
    private final Maps maps;
    private final Shard shard;
    private final EffectConsumer effects;
    private final Replicator replicator;

    MapShard(Maps maps, Shard shard, EffectConsumer effects) {
        this.maps = maps;
        this.shard = shard;
        this.effects = effects;
        replicator = new Replicator(maps, this);
    }

    public Shard shard() {
        return shard;
    }

    public Replicator replicator() {
        return replicator;
    }

    /** Reads an entry and counts a hit or a miss. The view is valid until the shard is next used. */
    public @Nullable EntryRecord get(GridMap map, Key key) {
        EntryRecord entry = peek(map, key);
        GridMap.Counters counters = map.counters(shard.number());
        if (entry == null) {
            counters.misses++;
        } else {
            counters.hits++;
        }
        return entry;
    }

    /** Reads an entry without counting. */
    public @Nullable EntryRecord peek(GridMap map, Key key) {
        return shard.find(map.keyspace(), key);
    }

    /**
     * Every single-key write: stores a value, or with null removes the key, if the condition holds.
     *
     * @param expected what {@link Condition#IF_EQUAL} compares with
     * @param oldValueReader sees the present entry, if there is one, before any change; returns false if it cannot
     *     take it
     */
    public Outcome write(
            GridMap map,
            Key key,
            @Nullable Value value,
            Condition condition,
            @Nullable Value expected,
            @Nullable Predicate<EntryRecord> oldValueReader) {
        if (condition != Condition.ALWAYS || oldValueReader != null) {
            EntryRecord old = peek(map, key);
            if (old != null && oldValueReader != null && !oldValueReader.test(old)) {
                return Outcome.NEEDS_BUFFER;
            }
            if (!holds(condition, old, expected)) {
                return Outcome.SKIPPED;
            }
        }
        Outcome admission = admit(map, key.partition(), value == null ? 0 : key.length() + value.length());
        return admission != Outcome.APPLIED ? admission : writeAdmitted(map, key, value, Shard.NEXT_VERSION);
    }

    /** Asks once for several writes to one partition, so that none of them is held up by a consumer of effects. */
    public Outcome admit(GridMap map, int partition, int bytes) {
        return effects.admit(map, partition, bytes);
    }

    /** Stores or removes after {@link #admit}, in the same hold of the lock. */
    public Outcome writeAdmitted(GridMap map, Key key, @Nullable Value value, long version) {
        if (value == null) {
            if (!shard.remove(map.keyspace(), key)) {
                return Outcome.SKIPPED;
            }
            map.counters(shard.number()).removes++;
            effects.changed(map, key, null, 0);
            return Outcome.APPLIED;
        }
        long stored = store(map, key, value, version);
        if (stored == Shard.NO_ROOM) {
            return Outcome.NEEDS_ROOM;
        }
        map.counters(shard.number()).puts++;
        effects.changed(map, key, value, stored);
        return Outcome.APPLIED;
    }

    /** Removes a map's entries in one partition. A destroyed map is forgotten once all its partitions are empty. */
    public Outcome clear(GridMap map, int partition, boolean destroy) {
        Outcome admission = admit(map, partition, 0);
        if (admission == Outcome.APPLIED && (drop(map, partition, destroy) > 0 || destroy)) {
            effects.cleared(map, partition, destroy);
        }
        return admission;
    }

    /** See {@link Shard#scan}. */
    public long scan(GridMap map, int partition, long cursor, Predicate<EntryRecord> visitor) {
        return shard.scan(map.keyspace(), partition, cursor, visitor);
    }

    /** Stores an entry without an effect, and returns its version or {@link Shard#NO_ROOM}. */
    long store(GridMap map, Key key, Value value, long version) {
        GridMap current = map;
        long stored;
        // Another shard can retire an empty map at any moment. The name then stands for a new, equally empty one.
        while ((stored = shard.put(current.keyspace(), key, value, version)) == Shard.RETIRED) {
            current = maps.get(map.key);
        }
        return stored;
    }

    /** Clears without an effect, and returns the number of entries. */
    long drop(GridMap map, int partition, boolean destroy) {
        long entries = shard.clear(map.keyspace(), partition);
        if (destroy) {
            map.declared = false;
            maps.retireIfUnused(map);
        }
        return entries;
    }

    private static boolean holds(Condition condition, @Nullable EntryRecord old, @Nullable Value expected) {
        if (old == null) {
            return condition == Condition.ALWAYS || condition == Condition.IF_ABSENT;
        }
        return condition == Condition.IF_EQUAL
                ? expected != null && old.hasValue(expected)
                : condition != Condition.IF_ABSENT;
    }
}
