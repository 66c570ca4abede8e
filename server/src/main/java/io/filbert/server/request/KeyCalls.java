package io.filbert.server.request;

import io.filbert.map.Condition;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.object.Outcome;
import io.filbert.server.buffer.Outbox;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.SlotWords;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Executes a {@link KeyCall} under its shard's lock and writes the reply. */
final class KeyCalls {
    /** What an entry view says of times and hits that the map does not keep. */
    private static final long NOT_KEPT = -1;

    private final Outbox out;
    private final Claims claims;
    private final ProcessorCalls processorCalls;
    private final ComparingWrites comparingWrites;
    private final Predicate<EntryRecord> valueWriter;

    KeyCalls(Services services, Outbox out) {
        this.out = out;
        claims = services.claims();
        processorCalls = new ProcessorCalls(services, out);
        comparingWrites = new ComparingWrites(services);
        valueWriter = entry -> writeValue(entry, out);
    }

    /** The reply is complete if the outcome is {@code APPLIED} or {@code SKIPPED}; otherwise the caller discards it. */
    Outcome execute(KeyCall call, Request request, GridMap map, MapShard shard) {
        if (call.action == KeyCall.Action.PROCESS) {
            return processorCalls.execute(request, map, shard);
        }
        out.beginResponse(call.type, request.correlationId);
        int bareLength = out.position();
        Outcome outcome;
        if (call.action == KeyCall.Action.READ) {
            outcome = read(call, request, map, shard);
        } else if (call.condition == Condition.IF_EQUAL && comparingWrites.serves(request)) {
            outcome = comparingWrites.execute(request, map, shard);
        } else if (call.waitsForProcessors() && !claims.letsPass(request)) {
            outcome = Outcome.BLOCKED;
        } else if (call.action == KeyCall.Action.CHANGE_LOCK || call.action == KeyCall.Action.READ_LOCK) {
            outcome = LockCalls.execute(call, request, map, shard.locks());
        } else if (map.usesLocks() && !shard.locks().letsWrite(map, request.key, request.holder())) {
            outcome = Outcome.BLOCKED;
        } else if (call.action == KeyCall.Action.SET_TTL) {
            outcome = shard.setTtl(map, request);
        } else {
            outcome = shard.write(map, request, call.answer == KeyCall.Answer.VALUE ? valueWriter : null);
        }
        if (outcome == Outcome.BLOCKED && request.timeoutMillis == 0 && call != KeyCall.AWAIT_LOCK) {
            outcome = Outcome.SKIPPED;
        }
        if (call.answer == KeyCall.Answer.SUCCESS) {
            out.putBoolean(outcome == Outcome.APPLIED);
        } else if (call.answer != KeyCall.Answer.NOTHING && out.position() == bareLength) {
            out.nullFrame();
        }
        out.endMessage();
        return outcome;
    }

    /** Adds the entry's value as a frame. Returns false if there is no buffer for it now. */
    static boolean writeValue(EntryRecord entry, Outbox out) {
        int length = entry.valueLength();
        if (!out.reserve(length)) {
            return false;
        }
        int at = out.frameOf(length);
        entry.copyValue(out.buffer(), at);
        return true;
    }

    static boolean writeKey(EntryRecord entry, Outbox out) {
        int length = entry.keyLength();
        if (!out.reserve(length)) {
            return false;
        }
        int at = out.frameOf(length);
        entry.copyKey(out.buffer(), at);
        return true;
    }

    private Outcome read(KeyCall call, Request request, GridMap map, MapShard shard) {
        EntryRecord entry = call == KeyCall.GET
                ? shard.get(map, request.key)
                : call == KeyCall.CONTAINS_KEY ? shard.use(map, request.key) : shard.peek(map, request.key);
        boolean written = true;
        if (call.answer == KeyCall.Answer.ENTRY_VIEW) {
            written = writeEntryView(entry);
        } else if (call.answer == KeyCall.Answer.VALUE && entry != null) {
            written = writeValue(entry, out);
        }
        return !written ? Outcome.NEEDS_BUFFER : entry == null ? Outcome.SKIPPED : Outcome.APPLIED;
    }

    private boolean writeEntryView(@Nullable EntryRecord entry) {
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
        boolean written = writeKey(entry, out) && writeValue(entry, out);
        out.end();
        return written;
    }

    private static long orForever(long millis) {
        return millis == SlotWords.NEVER ? Long.MAX_VALUE : millis;
    }
}
