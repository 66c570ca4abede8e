package io.filbert.server.request;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Outcome;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.usercode.Adapter.Lock;
import io.filbert.server.usercode.Processed;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Executes a processor's request for one key, under its shard's lock. It comes here twice: to begin its job, and to
 * store the outcome; see {@link Claims}. The contract is that of {@link KeyCalls}.
 */
final class ProcessorCalls {

    private final Services services;
    private final Claims claims;
    private final Outbox out;

    ProcessorCalls(Services services, Outbox out) {
        this.services = services;
        this.out = out;
        claims = services.claims();
    }

    Outcome execute(Request request, GridMap map, MapShard shard) {
        ProcessorStep step = ProcessorStep.read(request);
        if (step.kind() != ProcessorJob.Kind.REMOVE && !services.userClasses().isPresent()) {
            throw services.userClasses().missing("The entry processor", Copies.of(request.value));
        }
        if (claims.blocks(request)) {
            return awaitProcessor(request);
        }
        ProcessorJob job = claims.jobOf(request);
        if (job != null && !job.isDone()) {
            return awaitProcessor(request);
        }
        boolean mayWrite = !map.usesLocks() || shard.locks().letsWrite(map, request.key, request.holder());
        Outcome outcome =
                job == null ? begin(request, step, shard, mayWrite) : finish(request, step, shard, mayWrite, job);
        // A request that fails gives its claim up in the dispatcher, and one that is parked keeps it.
        if (outcome == Outcome.APPLIED || outcome == Outcome.BLOCKED) {
            claims.release(request);
        }
        return outcome;
    }

    private Outcome begin(Request request, ProcessorStep step, MapShard shard, boolean mayWrite) {
        GridMap map = request.map();
        boolean locked = map.usesLocks() && shard.locks().isLocked(map, request.key);
        EntryRecord entry = shard.peek(map, request.key);
        if (entry == null ? step.onlyIfPresent() : step.hasMatchedValue() && !entry.hasValue(request.expected)) {
            return respond(request, entry != null, null);
        }
        if (step.kind() == ProcessorJob.Kind.REMOVE && step.predicate() == null) {
            Outcome removal = mayWrite ? store(request, shard, Processed.REMOVED) : Outcome.BLOCKED;
            return removal == Outcome.APPLIED ? respond(request, false, null) : removal;
        }
        if (claims.hasRoomForJob()) {
            Lock lock = !mayWrite ? Lock.OF_ANOTHER : locked ? Lock.OF_CALLER : Lock.NONE;
            ProcessorJob job = new ProcessorJob(services, request, step, entry, lock);
            claims.begin(request, job, services.userClasses().threads(request.type.isInternal()));
        }
        return awaitProcessor(request);
    }

    private Outcome finish(Request request, ProcessorStep step, MapShard shard, boolean mayWrite, ProcessorJob job) {
        Processed made = job.outcome();
        byte[] result = made.result();
        if (result != null && !out.reserve(result.length)) {
            return Outcome.NEEDS_BUFFER;
        }
        if (made.change() == Processed.Change.NONE) {
            if (step.predicate() == null) {
                shard.use(request.map(), request.key);
            }
            return respond(request, false, result);
        }
        if (!mayWrite) {
            return Outcome.BLOCKED;
        }
        if (made.change() == Processed.Change.AWAIT_LOCK || !job.saw(shard.peek(request.map(), request.key))) {
            claims.discardJob(request);
            return begin(request, step, shard, true);
        }
        Outcome outcome = store(request, shard, made);
        // If the entry has expired in this very instant, it has done so after the processor.
        return outcome == Outcome.APPLIED || outcome == Outcome.SKIPPED ? respond(request, false, result) : outcome;
    }

    private Outcome store(Request request, MapShard shard, Processed made) {
        byte[] bytes = made.value();
        if (bytes == null) {
            Outcome outcome = shard.write(request.map(), new Change(request.key, null, -1, request.client), null);
            return outcome == Outcome.SKIPPED ? Outcome.APPLIED : outcome;
        }
        Buffer copy = services.budget().copyOfRequest(ByteBuffer.wrap(bytes), 0, bytes.length);
        try {
            Value value = new Value().wrap(copy.bytes, copy.start, copy.length());
            Change change = new Change(request.key, value, made.ttlMillis(), request.client);
            return made.change() == Processed.Change.STORE
                    ? shard.write(request.map(), change, null)
                    : shard.rewrite(request.map(), change);
        } finally {
            copy.release();
        }
    }

    private Outcome respond(Request request, boolean changed, byte @Nullable [] result) {
        out.beginResponse(request.type, request.correlationId);
        if (request.type.isInternal()) {
            out.putBoolean(changed);
        }
        (result == null ? out.nullFrame() : out.bytes(result)).endMessage();
        return Outcome.APPLIED;
    }

    static Outcome awaitProcessor(Request request) {
        request.behindProcessor = true;
        return Outcome.BLOCKED;
    }

    /** A write without a condition. */
    record Change(
            Key key,
            @Nullable Value value,
            long ttlMillis,
            @Nullable UUID client) implements Write {}
}
