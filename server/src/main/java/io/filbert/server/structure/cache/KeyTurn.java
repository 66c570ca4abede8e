package io.filbert.server.structure.cache;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.structure.map.MapServices.mapOf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.filbert.failure.NoMemoryException;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.Outcome;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.TypeId;
import io.filbert.query.read.CanonicalForm;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.cache.CacheCall.Step;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.processor.Claims;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.Reads;
import io.filbert.server.structure.map.store.Writes;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Executes one try of a {@link CacheCall}: finds the {@link Step} that is due, writes the answer, and takes the step. Each
 * shard has one, which is used under its lock.
 *
 * <p>A try keeps nothing for the next. What it cannot have at once, it asks for and ends as {@link Outcome#BUSY}: a load or a
 * write-through from the map's {@link Backing}, and the verdict of a processor or of a policy from a {@link CacheJob}. Those
 * remember their results for the request, so each try gets further.
 */
@SuppressWarnings("NullAway.Init") // Each try sets them first.
final class KeyTurn {
    private final MapServices services;
    private final Claims claims;
    private final Caches caches;
    private final CacheListeners listeners;
    private final MapShard shard;
    private final TimedWrite write = new TimedWrite();

    // Of the try that is under way.
    private CacheCall call;
    private Request request;
    private GridMap map;
    private Cache cache;
    private @Nullable Backing backing;
    private boolean hasExpected;

    /** Whether the writer has had the change, so that it has to be made whatever has become of the entry. */
    private boolean isWritten;

    KeyTurn(MapServices services, Caches caches, CacheListeners listeners, MapShard shard) {
        this.services = services;
        this.caches = caches;
        this.listeners = listeners;
        this.shard = shard;
        claims = services.claims();
    }

    Outcome execute(CacheCall newCall, Request newRequest, Outbox out) {
        call = newCall;
        request = newRequest;
        map = mapOf(request);
        int completionId = call.completionId(request);
        try {
            cache = caches.require(map.name());
            backing = Backing.of(map);
            isWritten = false;
            // The map follows the catalog a moment after the cache.
            if (cache.hasDatabase()
                    && (backing == null || !backing.isFor(cache.parts().database()))) {
                return Outcome.NOT_READY;
            }
            Outcome outcome = backing == null ? run(out) : runBacked(backing, out);
            if (outcome.isDone()) {
                claims.release(request);
                listeners.complete(request, map, completionId);
            }
            return outcome;
        } catch (RequestException failure) {
            // Otherwise a client with synchronous listeners would see the error only after a second.
            listeners.complete(request, map, completionId);
            throw failure;
        }
    }

    private Outcome runBacked(Backing database, Outbox out) {
        if (!database.visits.arrive(request)) {
            return Outcome.BUSY;
        }
        if (!call.onlyReads() && !database.visits.mayEnter(request, request.key)) {
            claims.release(request);
            return database.visits.leave(request, Outcome.BUSY);
        }
        if (database.visits.hasStoredElsewhere(request)) {
            throw UserParts.outdated();
        }
        isWritten = database.visits.hasStored(request);
        return database.visits.leave(request, run(out));
    }

    private Outcome run(Outbox out) {
        ByteBuffer givenPolicy = readParts();
        EntryRecord entry = peek();
        byte[] loaded = null;
        if (backing != null && needsLoad(entry != null)) {
            Reads.Misses misses = backing.reads.misses(request, call == CacheCall.LOAD);
            loaded = misses.valueToKeep(request.key);
            Outcome loading = misses.end();
            if (loading != Outcome.APPLIED) {
                claims.release(request);
                return loading;
            }
        }

        Step step = loaded != null ? Step.FILL : stepFor(entry);
        long note = write.noteOn(entry);
        Expiry policy = givenPolicy != null
                ? StandardPolicies.read(givenPolicy)
                : note != 0 ? Expiry.ofNote(note) : cache.expiry();
        boolean needsJob = step == null || (policy == null && step.asksPolicy());
        if (!isWritten && (needsJob || step == Step.FILL || !call.onlyReads()) && claims.blocks(request)) {
            return Outcome.BUSY;
        }
        if (step != null && !needsJob) {
            return finish(entry, step, requireNonNullElse(policy, Expiry.NEVER), loaded, loaded, out);
        }
        CacheJob.Verdict verdict = ask(entry, step, policy, givenPolicy);
        if (verdict == null) {
            return Outcome.BUSY;
        }
        return call == CacheCall.INVOKE
                ? finish(entry, verdict.step(), verdict.policy(), verdict.value(), verdict.result(), out)
                : finish(entry, verdict.step(), verdict.policy(), loaded, loaded, out);
    }

    /** Returns the policy that the request brings, if any. */
    private @Nullable ByteBuffer readParts() {
        MessageReader in = request.message;
        hasExpected = call.takesExpected && !in.skipNull();
        if (hasExpected) {
            request.nextValue(request.expected);
        }
        if (call.takesValue) {
            request.nextValue(request.value);
        }
        if (!call.takesPolicy || (call != CacheCall.SET_EXPIRY && in.skipNull())) {
            return null;
        }
        in.nextData();
        return in.buffer().slice(in.frameOffset(), in.frameLength());
    }

    /** An entry that the disk tier has lost can still be overwritten and removed. */
    private @Nullable EntryRecord peek() {
        try {
            return shard.peek(map, request.key);
        } catch (DiskFault fault) {
            if (fault.overloaded
                    || !(call == CacheCall.PUT || call == CacheCall.REMOVE)
                    || call.looksUp(request, hasExpected)) {
                throw fault;
            }
            return null;
        }
    }

    private boolean needsLoad(boolean present) {
        if (call == CacheCall.LOAD) {
            return cache.config().loader() != null && (!present || request.message.fixedByte(0) != 0);
        }
        return call == CacheCall.GET && !present && cache.readsThrough();
    }

    /** Null if only user code can tell. */
    private @Nullable Step stepFor(@Nullable EntryRecord entry) {
        if (call == CacheCall.INVOKE) {
            return null;
        }
        if (isWritten) {
            return call.stepIf(true);
        }
        if (!hasExpected || entry == null) {
            return hasExpected ? Step.NONE : call.stepFor(entry != null);
        }
        boolean equal = entry.hasValue(request.expected);
        boolean mayBeEqual = cache.config().objectFormat() && !CanonicalForm.isPlain(request.expected.type());
        return !equal && mayBeEqual ? null : call.stepIf(equal);
    }

    /** Returns null until a job has answered for the entry as it is now. */
    private CacheJob.@Nullable Verdict ask(
            @Nullable EntryRecord entry,
            @Nullable Step step,
            @Nullable Expiry policy,
            @Nullable ByteBuffer givenPolicy) {
        if (claims.blocks(request)) {
            return null;
        }
        CacheJob job = claims.takeTurn(request, CacheJob.class);
        if (job != null) {
            if (!job.isDone()) {
                return null;
            }
            if (job.isOf(cache) && (isWritten || job.isAbout(entry, step))) {
                return job.verdict();
            }
            claims.discardJob(request);
        }
        if (claims.hasRoomForJob()) {
            claims.begin(
                    request,
                    new CacheJob(services, cache, call, request, entry, step, policy, givenPolicy),
                    cache.parts().threads());
        }
        return null;
    }

    /**
     * @param made the value to store, unless that is the request's
     * @param result a processor's, or what has been loaded
     */
    private Outcome finish(
            @Nullable EntryRecord entry,
            Step due,
            Expiry policy,
            byte @Nullable [] made,
            byte @Nullable [] result,
            Outbox out) {
        boolean stores = due == Step.STORE || due == Step.FILL;
        // As JCache has it, what would expire at once is given to no writer and no listener either.
        Step step = stores && entry == null && policy.creation() == 0 && !isWritten ? Step.NONE : due;
        byte[] vanished =
                entry == null && isWritten ? requireNonNull(backing).visits.valueBefore(request) : null;
        boolean existed = entry != null || vanished != null;
        boolean looksUp = call.looksUp(request, hasExpected);
        if (!answer(
                entry, step, existed, looksUp, call == CacheCall.INVOKE || vanished == null ? result : vanished, out)) {
            return Outcome.NEEDS_BUFFER;
        }
        Outcome outcome = take(step, entry, policy, made);
        if (outcome.isDone() && cache.block().statisticsEnabled()) {
            cache.statistics().count(looksUp, existed, step);
        }
        return outcome;
    }

    /** Returns false if there is no buffer for it now. */
    private boolean answer(
            @Nullable EntryRecord entry,
            Step step,
            boolean existed,
            boolean looksUp,
            byte @Nullable [] result,
            Outbox out) {
        switch (call.answer) {
            case PRESENCE -> out.putBoolean(existed);
            case SUCCESS -> out.putBoolean(step == Step.STORE);
            case REMOVAL -> out.putBoolean(step == Step.REMOVE && existed);
            case SERIALIZED_SUCCESS ->
                out.frame()
                        .putInt(0)
                        .putInt(Integer.reverseBytes(TypeId.BOOLEAN))
                        .putBoolean(step == Step.STORE);
            case VALUE, RESULT -> {
                if (looksUp && entry != null && call.answer == CacheCall.Answer.VALUE) {
                    return Entries.writeValue(entry, out);
                } else if (!looksUp || result == null) {
                    out.nullFrame();
                } else if (out.reserve(result.length)) {
                    out.bytes(result);
                } else {
                    return false;
                }
            }
        }
        return true;
    }

    private Outcome take(Step step, @Nullable EntryRecord entry, Expiry policy, byte @Nullable [] made) {
        return switch (step) {
            case NONE -> Outcome.SKIPPED;
            case READ -> read(requireNonNull(entry), policy.access());
            case REMOVE -> change(write.removal(request), true);
            case GIVE_POLICY -> shard.setTtl(map, timed(null, entry, policy.update(), policy, policy.toNote()));
            case STORE, FILL -> {
                Value value = made == null
                        ? request.value
                        : new Value().wrap(HeapMessageWriter.littleEndian(made), 0, made.length);
                Write timed = timed(
                        value, entry, entry == null ? policy.creation() : policy.update(), policy, write.noteOn(entry));
                yield call == CacheCall.GET ? forRead(timed) : change(timed, step == Step.STORE);
            }
        };
    }

    private Outcome read(EntryRecord entry, long millis) {
        boolean isUsual = millis == entry.maxIdleMillis() && millis > 0;
        if (isUsual
                || millis == Expiry.UNCHANGED
                || (millis == Expiry.ETERNAL
                        && !TimedWrite.hasEnd(entry, map.maps().nowMillis()))) {
            shard.use(map, request.key, entry, isUsual);
            return Outcome.APPLIED;
        }
        Write retimed = write.wrap(
                request,
                null,
                entry,
                millis,
                true,
                write.noteOn(entry),
                map.maps().nowMillis());
        return forRead(retimed);
    }

    /** Keeps what a read has loaded, or its entry's new deadline. The read is answered even if there is no room for that. */
    private Outcome forRead(Write change) {
        try {
            Outcome outcome = change.value() == null ? shard.setTtl(map, change) : shard.write(map, change, null);
            return outcome == Outcome.NOT_READY ? outcome : Outcome.APPLIED;
        } catch (ObjectRefusedException | NoMemoryException notKept) {
            return Outcome.APPLIED;
        }
    }

    private Outcome change(Write change, boolean isForWriter) {
        Backing database = backing;
        if (database != null && isForWriter && cache.writesThrough()) {
            return database.writes.write(
                    request, change, change.value() == null ? Writes.Mode.DELETE : Writes.Mode.PLAIN, null);
        }
        Outcome outcome = shard.write(map, change, null);
        if (database != null && isForWriter && outcome.isDone()) {
            database.writes.passedBy(request.key);
        }
        return outcome;
    }

    private Write timed(@Nullable Value value, @Nullable EntryRecord entry, long millis, Expiry policy, long note) {
        return write.wrap(
                request,
                value,
                entry,
                millis,
                millis == policy.access(),
                note,
                map.maps().nowMillis());
    }
}
