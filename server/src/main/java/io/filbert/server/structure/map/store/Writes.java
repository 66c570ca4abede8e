package io.filbert.server.structure.map.store;

import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Effect;
import io.filbert.object.ObjectShard;
import io.filbert.object.Outcome;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.PlainWrite;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.server.usercode.BackingStore.Row;
import io.filbert.store.Store;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import io.filbert.store.record.Value;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Write-through and write-behind for one map. Every method is called under the partition's lock, between {@link
 * Visits#arrive} and {@link Visits#leave}.
 */
public final class Writes {

    /** What a write does to its entry. */
    public enum Mode {
        /** Stores it, or removes it if there is one. */
        PLAIN,
        /** Removes it, also from the database if the map lacks it. */
        DELETE,
        /** As {@link MapShard#rewrite}. */
        KEEP_EXPIRY,
        /** As {@link MapShard#setTtl}. The write's value is the entry's own. */
        SET_TTL
    }

    /** How the changes of many keys are made. */
    public enum Bulk {
        ONE_BY_ONE,
        IN_BATCH,
        /** In a batch, without events, and whether or not the queue is full. */
        CLEAR
    }

    /** A record and an index segment of each, the queue and the map, may need a new page. */
    private static final long SPARE_PAGES = 4;

    private static final int MAX_UNDONE_IN_A_ROW = 16;

    /** Beyond this, copying two effects into one record costs more than a second record. */
    private static final int MAX_GROUPED_BYTES = 2048;

    private final Backing backing;
    private final Visits visits;

    Writes(Backing backing) {
        this.backing = backing;
        visits = backing.visits;
    }

    /** Like {@link MapShard#write}, for a key that the request may {@linkplain Visits#mayEnter enter}. */
    public Outcome write(Request request, Write write, Mode mode, @Nullable Predicate<EntryRecord> oldValueReader) {
        GridMap map = mapOf(request);
        MapShard shard = map.maps().shardOf(request.partition);
        Outcome checked = shard.check(map, write, oldValueReader);
        if (checked != Outcome.APPLIED) {
            return checked;
        }
        Key key = write.key();
        Value value = write.value();
        if (value != null) {
            MapShard.checkFits(map, key, value);
        } else if (mode != Mode.DELETE && shard.peek(map, key) == null) {
            return Outcome.SKIPPED;
        }
        if (!backing.takesWrites() && !visits.hasStored(request)) {
            return apply(map, write, mode, false);
        }
        return isBehind(request) ? writeBehind(map, write, mode, false) : writeThrough(request, write, mode);
    }

    /** Says that a write which passes the database by has been made. */
    public void passedBy(Key key) {
        visits.voidReads(key.partition(), key);
    }

    /**
     * Changes several keys of one partition. It is not atomic: after a failure, the changes that the database has stay.
     *
     * @param gather asked for the changes on each try that needs them
     * @param onDone told of them, right before {@link Outcome#APPLIED}
     */
    public Outcome writeAll(Request request, Bulk bulk, Supplier<List<Change>> gather, Consumer<List<Change>> onDone) {
        WriteThrough store = visits.storeOf(request);
        if (store != null && store.isDecided()) {
            Outcome outcome = applyAll(request, store, bulk);
            if (outcome == Outcome.APPLIED) {
                onDone.accept(store.changes);
            }
            return outcome;
        }
        List<Change> changes = gather.get();
        GridMap map = mapOf(request);
        boolean direct = store == null && (changes.isEmpty() || !backing.takesWrites() || isBehind(request));
        long bytes = 0;
        for (Change change : changes) {
            Key key = keyOf(change.key);
            if (!visits.mayEnter(request, key)) {
                return Outcome.BUSY;
            }
            if (!direct && isQueued(key)) {
                return visits.pause(request);
            }
            if (change.value != null) {
                MapShard.checkFits(map, key, valueOf(change.value));
                bytes += change.bytes();
            }
        }
        Outcome outcome = map.maps().shardOf(request.partition).admit(map, request.partition, (int) bytes);
        if (outcome == Outcome.APPLIED && !direct && !changes.isEmpty()) {
            return visits.store(
                    request,
                    changes,
                    null,
                    bulk == Bulk.ONE_BY_ONE ? WriteThrough.Calls.ONE_BY_ONE : WriteThrough.Calls.IN_BATCH);
        }
        // A clear gathers only what is left.
        int step = bulk == Bulk.CLEAR ? 0 : 1;
        for (int i = request.progress; outcome.isDone() && i < changes.size(); i++) {
            Write write = writeOf(request, changes.get(i));
            outcome = backing.takesWrites()
                    ? writeBehind(map, write, Mode.PLAIN, bulk == Bulk.CLEAR)
                    : apply(map, write, Mode.PLAIN, bulk == Bulk.CLEAR);
            request.progress += outcome.isDone() ? step : 0;
        }
        if (outcome.isDone()) {
            onDone.accept(changes);
        }
        return outcome.isDone() ? Outcome.APPLIED : outcome;
    }

    /** A change that gives a key the map's own lifetimes. */
    public Change changeOf(byte[] key, byte @Nullable [] value) {
        return new Change(key, value, expiry(backing.map, Write.MAP_DEFAULT, Write.MAP_DEFAULT));
    }

    /** Takes a key out of the map alone, if it is there. */
    void evict(byte[] key) {
        evict(keyOf(key));
    }

    Key keyOf(byte[] serialized) {
        return new Key().wrap(backing.engine.store(), HeapMessageWriter.littleEndian(serialized), 0, serialized.length);
    }

    static Value valueOf(byte[] serialized) {
        return new Value().wrap(HeapMessageWriter.littleEndian(serialized), 0, serialized.length);
    }

    private void evict(Key key) {
        GridMap map = backing.map;
        MapShard shard = map.maps().shardOf(key.partition());
        EntryRecord entry = shard.peek(map, key);
        if (entry != null) {
            shard.entries().remove(map, Effect.Kind.EVICTED, key, entry, null);
        }
    }

    private boolean isBehind(Request request) {
        return backing.config.writeDelaySeconds() > 0 && !visits.hasStored(request);
    }

    /** Only after a change of the settings can a write-through meet its key in the queue. */
    private boolean isQueued(Key key) {
        return backing.hasQueued(key.partition()) && backing.queue().has(key);
    }

    /**
     * The queue changes first, so a backup that takes over never has a value that the database will not get. If the map then
     * cannot follow, the queue goes back.
     */
    private Outcome writeBehind(GridMap map, Write write, Mode mode, boolean isClear) {
        Key key = write.key();
        WriteQueue queue = backing.queue();
        if (!queue.isOpen()) {
            return Outcome.NOT_READY;
        }
        if (backing.engine.store().disk() != null) {
            // What is on disk is asked for now, while nothing has to be undone.
            map.maps().shardOf(key.partition()).shard().scanner().want(map.keyspace(), key);
            queue.requireAtHand(key);
        }
        ObjectShard shard = backing.engine.objects().shardOf(key.partition());
        WriteQueues.Scratch scratch = backing.stores.queues.scratchOf(shard.shard());
        Value value = write.value();
        if (scratch.undoneInARow > 0 && value != null) {
            // What an undone write frees would pass for progress, and earn it another try for ever.
            Store store = backing.engine.store();
            long bothBytes = (key.length() + (long) value.length()) * 5 / 2 + SPARE_PAGES * store.pageBytes();
            if (scratch.undoneInARow == MAX_UNDONE_IN_A_ROW) {
                scratch.undoneInARow = 1;
                throw Failures.outOfMemory(store.disk());
            }
            if (store.unusedMemoryBytes() < bothBytes) {
                return shard.needsRoom((int) Math.min(bothBytes, Integer.MAX_VALUE));
            }
        }
        Outcome outcome;
        boolean isQueued = false;
        try {
            boolean groups = travelTogether(map, queue, key, value);
            if (groups) {
                shard.beginGroup();
            }
            try {
                outcome = queue.add(key, value, expiry(map, write, mode), backing.drain, isClear);
                if (outcome != Outcome.APPLIED) {
                    return outcome;
                }
                isQueued = true;
                outcome = apply(map, write, mode, isClear);
            } finally {
                if (groups) {
                    shard.endGroup();
                }
            }
        } catch (RuntimeException failure) {
            if (!isQueued || queue.takeBack(key, backing.drain)) {
                throw failure;
            }
            return keepInQueueOnly(key);
        }
        scratch.undoneInARow = outcome == Outcome.NEEDS_ROOM ? scratch.undoneInARow + 1 : 0;
        return outcome.isDone() || queue.takeBack(key, backing.drain) ? outcome : keepInQueueOnly(key);
    }

    /** Whether backups get the queue's effect and the map's as one record. Without coalescing, a write of any size may move too. */
    private boolean travelTogether(GridMap map, WriteQueue queue, Key key, @Nullable Value value) {
        int partition = key.partition();
        return key.length() + (value == null ? 0 : value.length()) <= MAX_GROUPED_BYTES
                && backing.drain.coalesces()
                && queue.gainsByGroups(partition)
                && queue.replication(partition).equals(map.replication(partition));
    }

    /** There is no room to go on or back. The write stands, and reads find it in the queue. */
    private Outcome keepInQueueOnly(Key key) {
        try {
            evict(key);
        } catch (RuntimeException failure) {
            backing.drain.reconcile(key.partition());
            throw Failures.outcomeUnknown();
        }
        return Outcome.APPLIED;
    }

    private Outcome writeThrough(Request request, Write write, Mode mode) {
        GridMap map = mapOf(request);
        Key key = write.key();
        Value given = write.value();
        byte[] value = given == null ? null : Entries.of(given);
        WriteThrough store = visits.storeOf(request);
        // A processor that has run again may have come to another value.
        if (store != null && store.isDecided() && Arrays.equals(store.changes.get(0).value, value)) {
            if (store.failure != null) {
                throw store.failure;
            }
            byte[] kept = store.changes.get(0).kept;
            Outcome outcome = apply(map, kept == null ? write : new Rewritten(write, valueOf(kept)), mode, false);
            store.applied = outcome.isDone() ? 1 : 0;
            return outcome;
        }
        if (isQueued(key)) {
            return visits.pause(request);
        }
        Change change = new Change(Entries.of(key), value, expiry(map, write, mode));
        EntryRecord entry = map.maps().shardOf(request.partition).peek(map, key);
        Row before = entry == null ? Reads.ABSENT : new Row(Entries.valueOf(entry), BackingStore.UNSAID);
        return visits.store(request, List.of(change), before, WriteThrough.Calls.ONE_BY_ONE);
    }

    private Outcome applyAll(Request request, WriteThrough store, Bulk bulk) {
        GridMap map = mapOf(request);
        long bytes = store.unapplied()
                .mapToLong(change -> change.value == null ? 0 : change.bytes())
                .sum();
        Outcome outcome = map.maps().shardOf(request.partition).admit(map, request.partition, (int) bytes);
        while (outcome.isDone() && store.applied < store.changes.size()) {
            Change change = store.changes.get(store.applied);
            if (change.done) {
                outcome = apply(map, writeOf(request, change), Mode.PLAIN, bulk == Bulk.CLEAR);
            } else if (store.repeats) {
                evict(change.key);
            }
            store.applied += outcome.isDone() ? 1 : 0;
        }
        if (outcome.isDone() && store.failure != null) {
            throw store.failure;
        }
        return outcome.isDone() ? Outcome.APPLIED : outcome;
    }

    private Outcome apply(GridMap map, Write write, Mode mode, boolean isClear) {
        Key key = write.key();
        MapShard shard = map.maps().shardOf(key.partition());
        visits.voidReads(key.partition(), key);
        if (isClear) {
            EntryRecord entry = shard.peekAdmitted(map, key);
            if (entry != null) {
                shard.entries().remove(map, Effect.Kind.DROPPED, key, entry, null);
            }
            return Outcome.APPLIED;
        }
        return switch (mode) {
            case PLAIN, DELETE -> shard.writeAdmitted(map, write);
            case KEEP_EXPIRY -> shard.rewrite(map, write);
            case SET_TTL -> shard.setTtl(map, write);
        };
    }

    private Write writeOf(Request request, Change change) {
        byte[] value = change.kept != null ? change.kept : change.value;
        return new PlainWrite(
                keyOf(change.key), value == null ? null : valueOf(value), Write.MAP_DEFAULT, request.client);
    }

    private long expiry(GridMap map, Write write, Mode mode) {
        EntryRecord entry = mode == Mode.KEEP_EXPIRY
                ? map.maps().shardOf(write.key().partition()).peek(map, write.key())
                : null;
        if (entry == null) {
            return expiry(map, write.ttlMillis(), write.maxIdleMillis());
        }
        return entry.words().deadline() == SlotWords.NEVER
                ? BackingStore.NEVER
                : entry.words().deadline();
    }

    private long expiry(GridMap map, long ttlMillis, long maxIdleMillis) {
        long ttl = ttlMillis < 0 ? map.settings().ttlMillis() : ttlMillis;
        long idle = maxIdleMillis < 0 ? map.settings().maxIdleMillis() : maxIdleMillis;
        long millis = ttl == 0 || idle == 0 ? Math.max(ttl, idle) : Math.min(ttl, idle);
        return millis == 0 || millis > SlotWords.MAX_TIME ? BackingStore.NEVER : backing.nowMillis() + millis;
    }

    /** A write whose value the store has changed. */
    private record Rewritten(
            Key key,
            Value value,
            long ttlMillis,
            long maxIdleMillis,
            @Nullable UUID client) implements Write {

        Rewritten(Write write, Value value) {
            this(write.key(), value, write.ttlMillis(), write.maxIdleMillis(), write.client());
        }
    }
}
