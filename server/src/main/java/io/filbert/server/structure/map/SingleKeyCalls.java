package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.structure.map.MapServices.mapOf;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.map.Condition;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.object.Outcome;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.processor.ComparingWrites;
import io.filbert.server.structure.map.processor.InterceptedWrites;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.Visits;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.SlotWords;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Executes each {@link KeyCall}, under its shard's lock. */
final class SingleKeyCalls {
    /** What an entry view says of times and hits that the map does not keep. */
    private static final long NOT_KEPT = -1;

    private final MapServices services;
    private final ComparingWrites comparingWrites;
    private final BackedKeyCalls backedCalls;

    /** By shard, each used under its lock. */
    private final KeyWrite[] writes;

    SingleKeyCalls(MapServices services) {
        this.services = services;
        comparingWrites = new ComparingWrites(services);
        backedCalls = new BackedKeyCalls(services);
        writes = new KeyWrite[services.maps().store().shards().size()];
        Arrays.setAll(writes, shard -> new KeyWrite());
    }

    List<Operation> operations() {
        return Arrays.stream(KeyCall.values()).map(this::operation).toList();
    }

    private Operation operation(KeyCall call) {
        boolean reads = call.does == KeyCall.Does.READ;
        Operation.InPartition handler = call == KeyCall.GET
                ? this::get
                : reads ? (request, out) -> read(call, request, out) : (request, out) -> write(call, request, out);
        return inPartition(call.type, reads ? READ : WRITE, need(call.does.permission), handler)
                .on(services.maps())
                .decodedBy(call::decode)
                .blocking(
                        reads ? services.interceptedCalls().before(Visits.BLOCKING) : services.claims(),
                        reads ? Operation.Order.FOLLOWS_BUSY : Operation.Order.FOLLOWS);
    }

    private Outcome get(Request request, Outbox out) {
        return mapOf(request).isIntercepted()
                ? services.interceptedCalls().read(request, out, (same, sameOut) -> read(KeyCall.GET, same, sameOut))
                : read(KeyCall.GET, request, out);
    }

    private Outcome read(KeyCall call, Request request, Outbox out) {
        GridMap map = mapOf(request);
        Backing backing = Backing.of(map);
        if (backing != null && call != KeyCall.GET_ENTRY_VIEW) {
            return backedCalls.read(backing, call, request, out);
        }
        MapShard shard = services.maps().shardOf(request.partition);
        boolean written = true;
        if (call == KeyCall.GET) {
            EntryRecord entry = shard.get(map, request.key);
            if (entry == null) {
                out.nullFrame();
            } else {
                written = Entries.writeValue(entry, out);
            }
        } else if (call == KeyCall.CONTAINS_KEY) {
            out.putBoolean(shard.use(map, request.key) != null);
        } else {
            written = writeEntryView(shard.peek(map, request.key), out);
        }
        return written ? Outcome.APPLIED : Outcome.NEEDS_BUFFER;
    }

    private Outcome write(KeyCall call, Request request, Outbox out) {
        GridMap map = mapOf(request);
        MapShard shard = services.maps().shardOf(request.partition);
        KeyWrite write = writes[shard.shard().number()].wrap(call, request, out);
        int bareLength = out.position();
        Backing backing = Backing.of(map);
        Outcome outcome;
        if (backing != null) {
            outcome = backedCalls.write(backing, call, request, write, out);
        } else if (map.isIntercepted() && call.meetsInterceptors()) {
            outcome = new InterceptedWrites(services)
                    .execute(
                            request,
                            write,
                            call.answer == KeyCall.Answer.VALUE ? out : null,
                            (made, reader) -> shard.write(map, made, reader));
        } else if (call.condition == Condition.IF_EQUAL && !call.isImport && comparingWrites.serves(request)) {
            outcome = comparingWrites.execute(request, write);
        } else if (!services.claims().letsPass(request)) {
            outcome = Outcome.BUSY;
        } else if (!services.mayWrite(request)) {
            outcome = request.timeoutMillis == 0 ? Outcome.SKIPPED : Outcome.BLOCKED;
        } else if (call == KeyCall.SET_TTL) {
            outcome = shard.setTtl(map, write);
        } else {
            outcome = shard.write(map, write, call.answer == KeyCall.Answer.VALUE ? write.oldValueWriter : null);
        }
        if (call.answer == KeyCall.Answer.SUCCESS) {
            out.putBoolean(outcome == Outcome.APPLIED);
        } else if (call.answer != KeyCall.Answer.NOTHING && out.position() == bareLength) {
            out.nullFrame();
        }
        return outcome;
    }

    private static boolean writeEntryView(@Nullable EntryRecord entry, Outbox out) {
        if (entry == null) {
            out.putLong(0).nullFrame();
            return true;
        }
        EntryMeta meta = entry.readMeta(new EntryMeta());
        boolean kept = meta.hasStatistics();
        out.putLong(orForever(meta.maxIdleMillis));
        // Cost, creation, expiration, hits, last access, last store, last update, version, time-to-live, max-idle.
        out.begin().frame().putLong((long) entry.keyLength() + entry.valueLength());
        out.putLong(kept ? meta.createdMillis : NOT_KEPT).putLong(orForever(meta.deadline));
        out.putLong(kept ? meta.hits : NOT_KEPT).putLong(kept ? meta.lastAccessMillis : NOT_KEPT);
        out.putLong(kept ? 0 : NOT_KEPT).putLong(kept ? meta.updatedMillis : NOT_KEPT);
        out.putLong(entry.version()).putLong(orForever(meta.ttlMillis)).putLong(orForever(meta.maxIdleMillis));
        boolean written = Entries.writeKey(entry, out) && Entries.writeValue(entry, out);
        out.end();
        return written;
    }

    private static long orForever(long millis) {
        return millis == SlotWords.NEVER ? Long.MAX_VALUE : millis;
    }
}
