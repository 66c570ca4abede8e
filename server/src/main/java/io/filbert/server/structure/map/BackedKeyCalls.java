package io.filbert.server.structure.map;

import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.map.Condition;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.CopyBuffer;
import io.filbert.object.Outcome;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.processor.ComparingWrites;
import io.filbert.server.structure.map.processor.InterceptedWrites;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.Reads;
import io.filbert.server.structure.map.store.Visits;
import io.filbert.server.structure.map.store.Writes;
import io.filbert.server.usercode.BackingStore.Change;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Executes the calls on keys of a map that has a database behind it, under the shard's lock. */
final class BackedKeyCalls {

    private final MapServices services;
    private final ComparingWrites comparingWrites;

    BackedKeyCalls(MapServices services) {
        this.services = services;
        comparingWrites = new ComparingWrites(services);
    }

    /** A {@code get} or a {@code containsKey}. */
    Outcome read(Backing backing, KeyCall call, Request request, Outbox out) {
        Visits visits = backing.visits;
        EntryRecord entry = find(backing, request, request.key, call == KeyCall.GET);
        if (entry != null) {
            backing.use();
            if (call != KeyCall.GET) {
                out.putBoolean(true);
            } else if (!Entries.writeValue(entry, out)) {
                return Outcome.NEEDS_BUFFER;
            }
            return visits.leave(request, Outcome.APPLIED);
        }
        if (!visits.arrive(request)) {
            return Outcome.BUSY;
        }
        Reads.Misses misses = backing.reads.misses(request, false);
        byte[] value = misses.valueOf(request.key);
        if (call != KeyCall.GET) {
            out.putBoolean(value != null);
        } else if (value == null) {
            out.nullFrame();
        } else if (out.reserve(value.length)) {
            out.bytes(value);
        } else {
            return Outcome.NEEDS_BUFFER;
        }
        return visits.leave(request, misses.end());
    }

    /** The request stands in its list of keys. */
    Outcome getAll(Backing backing, Request request, Outbox out) {
        if (!backing.visits.arrive(request)) {
            return Outcome.BUSY;
        }
        Reads.Misses misses = backing.reads.misses(request, true);
        while (!request.message.skipEnd()) {
            Key key = request.nextKey();
            EntryRecord entry = find(backing, request, key, true);
            byte[] value = entry == null ? misses.valueOf(key) : null;
            if (value != null && out.reserve((long) key.length() + value.length)) {
                out.bytes(Entries.of(key)).bytes(value);
            } else if (value != null
                    || (entry != null && !(Entries.writeKey(entry, out) && Entries.writeValue(entry, out)))) {
                return Outcome.NEEDS_BUFFER;
            }
        }
        out.end();
        return backing.visits.leave(request, misses.end());
    }

    /** The request stands in its list of entries, which has been checked. As in Hazelcast, they are stored one by one. */
    static Outcome putAll(Backing backing, Request request) {
        if (!backing.visits.arrive(request)) {
            return Outcome.BUSY;
        }
        Supplier<List<Change>> gather = () -> {
            List<Change> changes = new ArrayList<>();
            while (!request.message.skipEnd()) {
                changes.add(
                        backing.writes.changeOf(Entries.nextData(request.message), Entries.nextData(request.message)));
            }
            return changes;
        };
        return backing.visits.leave(
                request, backing.writes.writeAll(request, Writes.Bulk.ONE_BY_ONE, gather, done -> {}));
    }

    Outcome write(Backing backing, KeyCall call, Request request, KeyWrite write, Outbox out) {
        Visits visits = backing.visits;
        if (!visits.arrive(request) || !visits.mayEnter(request, request.key)) {
            return visits.leave(request, Outcome.BUSY);
        }
        return visits.leave(request, writeInTurn(backing, call, request, write, out));
    }

    private Outcome writeInTurn(Backing backing, KeyCall call, Request request, KeyWrite write, Outbox out) {
        boolean intercepted = mapOf(request).isIntercepted() && call.meetsInterceptors();
        boolean comparesObjects =
                call.condition == Condition.IF_EQUAL && !call.isImport && comparingWrites.serves(request);
        boolean needsJob = intercepted || comparesObjects;
        if (!needsJob
                && !backing.visits.hasStored(request)
                && !services.claims().letsPass(request)) {
            return Outcome.BUSY;
        }
        if (!needsJob && !services.mayWrite(request)) {
            return request.timeoutMillis == 0 ? Outcome.SKIPPED : Outcome.BLOCKED;
        }
        Outcome resolved = call.loads() ? backing.reads.resolve(request, call.announcesLoad()) : Outcome.APPLIED;
        if (resolved != Outcome.APPLIED) {
            return resolved;
        }
        boolean answersValue = call.answer == KeyCall.Answer.VALUE;
        if (intercepted) {
            return new InterceptedWrites(services)
                    .execute(
                            request,
                            write,
                            answersValue ? out : null,
                            (made, reader) -> store(backing, call, request, made, reader));
        }
        return comparesObjects
                ? comparingWrites.execute(request, write)
                : store(backing, call, request, write, answersValue ? write.oldValueWriter : null);
    }

    private Outcome store(
            Backing backing,
            KeyCall call,
            Request request,
            Write write,
            @Nullable Predicate<EntryRecord> oldValueReader) {
        GridMap map = mapOf(request);
        MapShard shard = services.maps().shardOf(request.partition);
        if (call.passesStore()) {
            Outcome outcome = shard.write(map, write, null);
            if (outcome == Outcome.APPLIED && call != KeyCall.EVICT) {
                backing.writes.passedBy(request.key);
            }
            return outcome;
        }
        if (call == KeyCall.SET_TTL) {
            EntryRecord entry = shard.peek(map, request.key);
            if (entry == null) {
                return Outcome.SKIPPED;
            }
            Write same =
                    new PlainWrite(request.key, new CopyBuffer().valueOf(entry), write.ttlMillis(), request.client);
            return backing.writes.write(request, same, Writes.Mode.SET_TTL, null);
        }
        return backing.writes.write(
                request, write, call == KeyCall.DELETE ? Writes.Mode.DELETE : Writes.Mode.PLAIN, oldValueReader);
    }

    /** Only a request's first try counts as a hit or a miss. */
    private @Nullable EntryRecord find(Backing backing, Request request, Key key, boolean counts) {
        MapShard shard = services.maps().shardOf(request.partition);
        return counts && !backing.visits.knows(request)
                ? shard.get(mapOf(request), key)
                : shard.use(mapOf(request), key);
    }
}
