package io.filbert.map;

import static java.util.Objects.requireNonNull;

import io.filbert.failure.NoMemoryException;
import io.filbert.map.eviction.EvictionCause;
import io.filbert.map.eviction.PendingEviction;
import io.filbert.map.eviction.Usage;
import io.filbert.map.index.Indexes;
import io.filbert.map.lock.Locks;
import io.filbert.object.CopyBuffer;
import io.filbert.object.Effect;
import io.filbert.object.Lifetimes;
import io.filbert.object.ObjectShard;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.store.Shard;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import io.filbert.store.record.Value;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The IMap operations on one shard. Callers hold the monitor of {@link #shard} and own the partition. An entry that
 * one of them returns is valid until the shard is next used.
 */
public final class MapShard {
    public final PendingEviction pendingEviction = new PendingEviction();
    final MapClearing clearing;

    private final Maps maps;
    private final Shard shard;
    private final ObjectShard entries;

    private final Expirer expirer;
    private final Locks locks;
    private final Indexes indexes;
    private final EntryMeta meta = new EntryMeta();
    private final CopyBuffer keyScratch = new CopyBuffer();
    private final CopyBuffer valueScratch = new CopyBuffer();

    MapShard(Maps maps, ObjectShard entries) {
        this.maps = maps;
        this.entries = entries;
        shard = entries.shard();
        expirer = new Expirer(maps, this);
        locks = new Locks(maps, this);
        indexes = new Indexes(maps, this);
        clearing = new MapClearing(maps, this);
    }

    public Shard shard() {
        return shard;
    }

    /** The same shard, as all structures see it. */
    public ObjectShard entries() {
        return entries;
    }

    public Expirer expirer() {
        return expirer;
    }

    public Indexes indexes() {
        return indexes;
    }

    public Locks locks() {
        return locks;
    }

    /** Whether an entry's key is locked, so that it must neither expire nor be evicted. The entry stays valid. */
    public boolean isLocked(GridMap map, EntryRecord entry) {
        return map.usesLocks() && locks.covers(map, entry);
    }

    /** Reads an entry, as a use of it, and counts a hit or a miss. */
    public @Nullable EntryRecord get(GridMap map, Key key) {
        EntryRecord entry = use(map, key);
        GridMap.Counters counters = map.counters(shard.number());
        if (entry == null) {
            counters.misses++;
        } else {
            counters.hits++;
        }
        return entry;
    }

    /** Reads an entry and restarts its idle clock. */
    public @Nullable EntryRecord use(GridMap map, Key key) {
        EntryRecord entry = peek(map, key);
        if (entry != null) {
            use(map, key, entry, true);
        }
        return entry;
    }

    /** Likewise for the entry that {@link #peek} has just returned. */
    public void use(GridMap map, Key key, EntryRecord entry, boolean restartsIdleClock) {
        if (shard.noteRead(map.keyspace(), key)) {
            map.recount(key.partition());
        }
        if (map.hasMeta) {
            noteUse(map, key, entry, restartsIdleClock);
        }
    }

    /** Reads an entry without using it. One that has expired is removed here, if the sweep has not come yet. */
    public @Nullable EntryRecord peek(GridMap map, Key key) {
        return peek(map, key, false);
    }

    /** Likewise after {@link #admit}, when an expired entry is sure to be removed. */
    public @Nullable EntryRecord peekAdmitted(GridMap map, Key key) {
        return peek(map, key, true);
    }

    /** On a full disk, an expired entry only counts as absent, unless a write has been admitted. */
    private @Nullable EntryRecord peek(GridMap map, Key key, boolean admitted) {
        EntryRecord entry = shard.find(map.keyspace(), key);
        if (entry != null && map.hasMeta && isExpired(entry) && !locks.covers(map, key)) {
            if (admitted || !entries.lacksDiskFor(map, key.partition())) {
                remove(map, key, entry, Effect.Kind.EXPIRED, null);
            }
            return null;
        }
        return entry;
    }

    /**
     * Every single-key write: stores a value or removes the key, if the condition holds.
     *
     * @param oldValueReader sees the present entry, if there is one, before any change; returns false if it cannot
     *     take it
     */
    public Outcome write(GridMap map, Write write, @Nullable Predicate<EntryRecord> oldValueReader) {
        Outcome checked = check(map, write, oldValueReader);
        return checked != Outcome.APPLIED ? checked : writeAdmitted(map, write);
    }

    /** All of {@link #write} that comes before the change. After {@link Outcome#APPLIED}, the write is admitted. */
    public Outcome check(GridMap map, Write write, @Nullable Predicate<EntryRecord> oldValueReader) {
        Key key = write.key();
        if (write.condition() != Condition.ALWAYS || oldValueReader != null) {
            EntryRecord old = peek(map, key);
            if (old != null && oldValueReader != null && !oldValueReader.test(old)) {
                return Outcome.NEEDS_BUFFER;
            }
            if (!holds(write, old)) {
                // A putIfAbsent that finds its key has read it.
                if (old != null && write.condition() == Condition.IF_ABSENT && map.hasMeta) {
                    noteUse(map, key, old, true);
                }
                return Outcome.SKIPPED;
            }
        }
        Value value = write.value();
        Outcome admission = admit(map, key.partition(), value == null ? 0 : key.length() + value.length());
        if (admission != Outcome.APPLIED && value != null) {
            // No room is made for what would then be refused.
            checkFits(map, key, value);
        }
        return admission;
    }

    /** Asks once for several writes to one partition, so that none of them is held up by a consumer of effects. */
    public Outcome admit(GridMap map, int partition, int bytes) {
        return entries.admit(map, partition, bytes);
    }

    /** Stores or removes whatever the condition, after {@link #admit} and in the same hold of the lock. */
    public Outcome writeAdmitted(GridMap map, Write write) {
        try {
            return storeOrRemove(map, write);
        } catch (DiskFault fault) {
            if (fault.overloaded) {
                throw fault;
            }
            // Or an entry that the disk has lost could never be replaced.
            write.key().assume(Key.Assumption.UNREADABLE);
            try {
                return storeOrRemove(map, write);
            } finally {
                write.key().assume(Key.Assumption.NONE);
            }
        }
    }

    private Outcome storeOrRemove(GridMap map, Write write) {
        Key key = write.key();
        Value value = write.value();
        if (value == null) {
            EntryRecord old = peekAdmitted(map, key);
            if (old == null) {
                entries.removedAbsent(map, key);
                return Outcome.SKIPPED;
            }
            remove(map, key, old, write.isEviction() ? Effect.Kind.EVICTED : Effect.Kind.REMOVED, write.client());
            map.counters(shard.number()).removes++;
            return Outcome.APPLIED;
        }
        boolean plain = !map.hasMeta && write.ttlMillis() <= 0 && write.maxIdleMillis() <= 0;
        if (plain && !entries.isWatched(map, key.partition())) {
            checkFits(map, key, value);
            return count(map, key, value, entries.store(map, key, value, Shard.NEXT_VERSION, EntryMeta.NONE));
        }
        EntryRecord old = peekAdmitted(map, key);
        EntryMeta newMeta = EntryMeta.NONE;
        if (!plain) {
            newMeta = nextMeta(map, key, old, write.ttlMillis(), write.maxIdleMillis());
            write.adjust(newMeta);
        }
        return put(map, key, value, newMeta, old, Effect.Kind.UPDATED, write.client());
    }

    /** Gives an entry a new time-to-live, counted from now, and keeps its max-idle. */
    public Outcome setTtl(GridMap map, Write write) {
        Key key = write.key();
        EntryRecord old = peek(map, key);
        if (old == null) {
            return Outcome.SKIPPED;
        }
        Outcome admission = admit(map, key.partition(), key.length() + old.valueLength());
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        EntryMeta newMeta = nextMeta(map, key, old, write.ttlMillis(), old.maxIdleMillis());
        write.adjust(newMeta);
        return put(map, key, valueScratch.valueOf(old), newMeta, old, Effect.Kind.RETIMED, write.client());
    }

    /** Gives an entry a new value, and keeps the end of its time-to-live. Its idle clock restarts. */
    public Outcome rewrite(GridMap map, Write write) {
        Key key = write.key();
        Value value = requireNonNull(write.value());
        EntryRecord old = peek(map, key);
        if (old == null) {
            return Outcome.SKIPPED;
        }
        Outcome admission = admit(map, key.partition(), key.length() + value.length());
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        long ttlMillis = old.readMeta(meta).ttlMillis;
        EntryMeta newMeta = nextMeta(map, key, old, ttlMillis, old.maxIdleMillis());
        newMeta.ttlDeadline = old.ttlDeadline();
        newMeta.deadline =
                old.maxIdleMillis() == 0 ? old.words().deadline() : Lifetimes.deadlineAfterUse(old, maps.nowMillis());
        return put(map, key, value, newMeta, old, Effect.Kind.UPDATED, write.client());
    }

    /**
     * Stores what the database behind a map has for a key.
     *
     * @param kind {@code LOADED} or {@code FETCHED}. If the key has an entry, it is an update
     */
    public Outcome putLoaded(GridMap map, Write write, Effect.Kind kind) {
        Key key = write.key();
        Value value = requireNonNull(write.value());
        Outcome admission = admit(map, key.partition(), key.length() + value.length());
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        EntryRecord old = peekAdmitted(map, key);
        EntryMeta newMeta = nextMeta(map, key, old, write.ttlMillis(), write.maxIdleMillis());
        return put(map, key, value, newMeta, old, old == null ? kind : Effect.Kind.UPDATED, write.client());
    }

    /** Like {@link Shard#scan}, without the expired entries. It is no use of an entry. */
    public long scan(GridMap map, int partition, long cursor, Predicate<EntryRecord> visitor) {
        if (!map.hasMeta) {
            return shard.scan(map.keyspace(), partition, cursor, visitor);
        }
        long nowMillis = maps.nowMillis();
        return shard.scan(
                map.keyspace(),
                partition,
                cursor,
                entry -> (entry.words().isExpired(nowMillis) && !isLocked(map, entry)) || visitor.test(entry));
    }

    /** Stores an entry, with its effect. {@code old} is the entry that the key has now. */
    private Outcome put(
            GridMap map,
            Key key,
            Value value,
            EntryMeta newMeta,
            @Nullable EntryRecord old,
            Effect.Kind kind,
            @Nullable UUID client) {
        checkFits(map, key, value);
        return count(map, key, value, entries.put(map, kind, key, value, newMeta, old, client));
    }

    private Outcome count(GridMap map, Key key, Value value, boolean stored) {
        if (!stored) {
            return Outcome.NEEDS_ROOM;
        }
        if (map.evicts()) {
            pendingEviction.add(map, key.partition(), key.hash(maps.store().hashSeed()), key.length() + value.length());
        }
        map.counters(shard.number()).puts++;
        return Outcome.APPLIED;
    }

    /** Throws unless the map's limit could ever allow such an entry. */
    public static void checkFits(GridMap map, Key key, Value value) {
        if (map.evicts()) {
            map.quota().checkFits(map.name(), key.length() + value.length());
        }
    }

    /** Removes an entry that the member itself has picked, with its effect. Returns false if it has to stay for now. */
    public boolean remove(GridMap map, EntryRecord entry, Effect.Kind kind) {
        try {
            remove(map, keyScratch.keyOf(entry, maps.store()), entry, kind, null);
            return true;
        } catch (NoMemoryException unchanged) {
            return false;
        }
    }

    /** Stores an entry without an effect. The result is that of {@link Shard#put}. */
    long store(GridMap map, Key key, Value value, long version, EntryMeta newMeta) {
        if (newMeta.deadline != SlotWords.NEVER && !map.hasMeta) {
            map.hasMeta = true;
        }
        EntryMeta kept = map.evicts() && !newMeta.tracksUsage ? adopt(map, newMeta) : newMeta;
        long stored = map.hasIndexes()
                ? indexes.put(map, key, value, version, kept)
                : shard.put(map.keyspace(), key, value, version, kept);
        map.recount(key.partition());
        return stored;
    }

    /** Returns false if the entry has to stay for now. */
    public boolean evict(GridMap map, EntryRecord entry, EvictionCause cause, int usage) {
        long keyHash = entry.keyHash(maps.store().hashSeed());
        if (!remove(map, entry, Effect.Kind.EVICTED)) {
            return false;
        }
        map.usage().evicted(keyHash, usage);
        map.quota().countEviction(cause);
        return true;
    }

    /** Whether removing an entry takes its key or its value. Otherwise one on disk goes without being read. */
    public boolean needsEntryToRemove(GridMap map, int partition) {
        return entries.isWatched(map, partition) || map.locksIn(partition) != null || map.hasIndexes();
    }

    /** Removes an entry on disk without reading it, and so without an effect. */
    public boolean discard(GridMap map, int partition, long place, long address) {
        boolean removed = shard.discard(map.keyspace(), partition, place, address);
        entries.erasedUnread(map, partition);
        map.recount(partition);
        return removed;
    }

    /** Removes a key without an effect. */
    void erase(GridMap map, Key key) {
        if (map.hasIndexes()) {
            indexes.remove(map, key);
        } else {
            shard.remove(map.keyspace(), key);
        }
        map.recount(key.partition());
    }

    private void remove(GridMap map, Key key, EntryRecord entry, Effect.Kind kind, @Nullable UUID client) {
        entries.remove(map, kind, key, entry, client);
        if (kind == Effect.Kind.EXPIRED) {
            map.counters(shard.number()).expirations++;
        }
    }

    /** Gives a usage to an entry that has none, since usage does not travel between members. */
    @SuppressWarnings("ReferenceEquality") // The shared constant must not change.
    private EntryMeta adopt(GridMap map, EntryMeta given) {
        EntryMeta adopted = given == EntryMeta.NONE ? meta.clear() : given;
        adopted.tracksUsage = map.usage().needsBits();
        adopted.usage = map.usage().adopted();
        return adopted;
    }

    public boolean isExpired(EntryRecord entry) {
        return entry.words().deadline() != SlotWords.NEVER && entry.words().isExpired(maps.nowMillis());
    }

    private void noteUse(GridMap map, Key key, EntryRecord entry, boolean restartsIdleClock) {
        if (map.evicts()) {
            entry.words().setUsage(map.usage().used(entry.words().usage(), map.counters(shard.number())));
        }
        if (map.settings().keepsStatistics()) {
            entry.words().countHit(maps.nowMillis());
        }
        if (restartsIdleClock && entry.maxIdleMillis() != 0) {
            touch(map, key, entry);
        }
    }

    private void touch(GridMap map, Key key, EntryRecord entry) {
        long deadline = Lifetimes.deadlineAfterUse(entry, maps.nowMillis());
        Reservation reserved = Reservation.NONE;
        if (Lifetimes.isNewsToBackups(entry, deadline)) {
            entry.readMeta(meta).deadline = deadline;
            reserved = entries.reserveTouch(map, key, entry, meta);
        }
        entry.words().postpone(deadline);
        reserved.end(true);
    }

    /** What an entry has beside its value after it is written now. */
    private EntryMeta nextMeta(GridMap map, Key key, @Nullable EntryRecord old, long ttlMillis, long maxIdleMillis) {
        long nowMillis = maps.nowMillis();
        meta.clear();
        if (old != null) {
            old.readMeta(meta);
        }
        if (map.evicts()) {
            Usage usage = map.usage();
            GridMap.Counters counters = map.counters(shard.number());
            usage.resize(map.quota().ownedEntries());
            meta.tracksUsage = usage.needsBits();
            meta.usage = old == null
                    ? usage.added(key.hash(maps.store().hashSeed()), counters)
                    : usage.used(meta.usage, counters);
        }
        Lifetimes.start(
                meta,
                ttlMillis < 0 ? map.settings().ttlMillis() : ttlMillis,
                maxIdleMillis < 0 ? map.settings().maxIdleMillis() : maxIdleMillis,
                nowMillis);
        if (map.settings().keepsStatistics()) {
            meta.updatedMillis = nowMillis;
            if (old == null) {
                meta.createdMillis = nowMillis;
            } else {
                // As in Hazelcast, an update counts as an access.
                meta.lastAccessMillis = nowMillis;
                meta.hits = Math.min(meta.hits + 1, SlotWords.MAX_COUNT);
            }
        }
        return meta;
    }

    /** Whether the condition of a write holds for the entry that its key has. */
    public static boolean holds(Write write, @Nullable EntryRecord old) {
        Condition condition = write.condition();
        if (old == null) {
            return condition == Condition.ALWAYS || condition == Condition.IF_ABSENT;
        }
        return condition == Condition.IF_EQUAL ? old.hasValue(write.expected()) : condition != Condition.IF_ABSENT;
    }
}
