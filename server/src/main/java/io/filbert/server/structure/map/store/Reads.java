package io.filbert.server.structure.map.store;

import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.failure.NoMemoryException;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Effect;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.Outcome;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.PlainWrite;
import io.filbert.server.usercode.BackingStore;
import io.filbert.server.usercode.BackingStore.Row;
import io.filbert.store.record.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Read-through for one map: finds what the database has for a key that has no entry, and keeps it. Every method is called
 * under the partition's lock, between {@link Visits#arrive} and {@link Visits#leave}.
 */
public final class Reads {

    static final Row ABSENT = new Row(new byte[0], 0);

    private final Backing backing;
    private final Visits visits;

    Reads(Backing backing) {
        this.backing = backing;
        visits = backing.visits;
    }

    /** The misses of one try of a read. */
    public final class Misses {

        private final Request request;
        private final boolean inBatch;
        private final List<byte[]> unknown = new ArrayList<>();
        private Outcome outcome = Outcome.APPLIED;

        private Misses(Request request, boolean inBatch) {
            this.request = request;
            this.inBatch = inBatch;
        }

        /** The value of a key that has no entry; null if there is none, or it is not known yet. */
        public byte @Nullable [] valueOf(Key key) {
            Row row = find(key, false);
            if (row == null || isAbsent(row)) {
                return null;
            }
            try {
                // A read is answered even if the map has no room for what it has found.
                if (keep(request, key, row, Effect.Kind.LOADED) == Outcome.NOT_READY && outcome == Outcome.APPLIED) {
                    outcome = Outcome.NOT_READY;
                }
                return row.value();
            } catch (ObjectRefusedException | NoMemoryException notKept) {
                return row.value();
            }
        }

        /** Like {@link #valueOf}, for a structure that keeps the value by itself, whatever its expiry. */
        public byte @Nullable [] valueToKeep(Key key) {
            Row row = find(key, false);
            return row == null || row.value().length == 0 ? null : row.value();
        }

        /** {@link Outcome#APPLIED} if all were known. Else the request has to wait, and what it lacks is being loaded. */
        public Outcome end() {
            return end(false);
        }

        private Outcome end(boolean anew) {
            return outcome != Outcome.APPLIED || unknown.isEmpty()
                    ? outcome
                    : visits.load(request, unknown, inBatch, anew);
        }

        /** A write that waits is newer than the database. With {@code once}, a load that was voided is not repeated. */
        private @Nullable Row find(Key key, boolean once) {
            if (outcome == Outcome.BUSY || !visits.mayEnter(request, key)) {
                outcome = Outcome.BUSY;
                return null;
            }
            Row queued = backing.hasQueued(key.partition()) ? backing.queue().rowOf(key, backing.keepsExpiry()) : null;
            if (queued != null) {
                return queued;
            }
            WriteThrough store = visits.storeOf(request);
            if (store != null) {
                if (store.before == null) {
                    throw Failures.outcomeUnknown();
                }
                return store.before;
            }
            Load.Read read = visits.readOf(request, key);
            if (read != null && read.isVoid() && once) {
                return ABSENT;
            }
            if (read == null || read.isVoid() || (read.row == null && read.failure == null)) {
                unknown.add(Entries.of(key));
                return null;
            }
            if (read.failure != null) {
                throw read.failure;
            }
            return read.row;
        }
    }

    /** {@code inBatch} says which of the store's methods loads them. */
    public Misses misses(Request request, boolean inBatch) {
        return new Misses(request, inBatch);
    }

    /**
     * Makes sure that the request's key has its entry, if the database has one. The request may go on if the outcome is
     * {@link Outcome#APPLIED}.
     *
     * @param announced whether listeners hear of the load
     */
    public Outcome resolve(Request request, boolean announced) {
        GridMap map = mapOf(request);
        if (map.maps().shardOf(request.partition).peek(map, request.key) != null) {
            return Outcome.APPLIED;
        }
        Misses misses = new Misses(request, false);
        Row row = misses.find(request.key, false);
        if (row == null) {
            return misses.end();
        }
        return isAbsent(row)
                ? Outcome.APPLIED
                : keep(request, request.key, row, announced ? Effect.Kind.LOADED : Effect.Kind.FETCHED);
    }

    /** Loads the list of keys at which the request stands. A key that is written meanwhile keeps what it has got. */
    Outcome loadAll(Request request, boolean replaces) {
        GridMap map = mapOf(request);
        MapShard shard = map.maps().shardOf(request.partition);
        Misses misses = new Misses(request, true);
        List<Map.Entry<byte[], Row>> found = new ArrayList<>();
        for (request.message.begin(); !request.message.skipEnd(); ) {
            Key key = request.nextKey();
            boolean waitsForStore =
                    backing.hasQueued(request.partition) && backing.queue().has(key);
            if ((replaces && !waitsForStore) || shard.peek(map, key) == null) {
                Row row = misses.find(key, replaces);
                if (row != null && !isAbsent(row)) {
                    found.add(Map.entry(Entries.of(key), row));
                }
            }
        }
        Outcome outcome = misses.end(replaces);
        for (var each = found.iterator(); outcome == Outcome.APPLIED && each.hasNext(); ) {
            Map.Entry<byte[], Row> entry = each.next();
            Key key = backing.writes.keyOf(entry.getKey());
            outcome = keep(request, key, entry.getValue(), Effect.Kind.LOADED);
            if (outcome == Outcome.APPLIED && replaces) {
                // So a later try passes it over.
                visits.voidReads(request.partition, key);
            }
        }
        return outcome;
    }

    private boolean isAbsent(Row row) {
        return row.expiresMillis() != BackingStore.UNSAID && row.expiresMillis() <= backing.nowMillis();
    }

    private Outcome keep(Request request, Key key, Row row, Effect.Kind kind) {
        long expires = row.expiresMillis();
        long ttlMillis = expires == BackingStore.UNSAID
                ? Write.MAP_DEFAULT
                : expires == BackingStore.NEVER ? 0 : Math.max(1, expires - backing.nowMillis());
        GridMap map = mapOf(request);
        Write write = new PlainWrite(key, Writes.valueOf(row.value()), ttlMillis, request.client);
        return map.maps().shardOf(request.partition).putLoaded(map, write, kind);
    }
}
