package io.filbert.server.structure.map.processor;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.map.MapServices.mapOf;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.PlainWrite;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.Visits;
import io.filbert.server.usercode.Adapter.Lock;
import io.filbert.server.usercode.OfferedClasses;
import io.filbert.server.usercode.Processed;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Executes a processor's request for one key, under its shard's lock. It comes here twice: to begin its job, and to
 * store the outcome; see {@link Claims}.
 */
public final class ProcessorCalls {

    private final MapServices services;
    private final Claims claims;

    public ProcessorCalls(MapServices services) {
        this.services = services;
        claims = services.claims();
    }

    public List<Operation> operations() {
        return List.of(
                onKey(MessageType.MAP_EXECUTE_ON_KEY),
                onKey(MessageType.MAP_SUBMIT_TO_KEY),
                onKey(MessageType.PARTITION_PROCESS),
                onConnection(MessageType.CLIENT_DEPLOY_CLASSES, NONE, Need.NOTHING, (session, request) -> {
                    OfferedClasses.requirePresent(request.message, services.userClasses());
                    session.respond(request).endMessage();
                }));
    }

    /** Its fixed part begins with the thread, and its frames are the map's name, the processor and the key. */
    private Operation onKey(MessageType type) {
        return inPartition(type, WRITE, need(Action.PUT, Action.REMOVE), this::execute)
                .on(services.maps())
                .blocking(claims, Operation.Order.FOLLOWS)
                .decodedBy(request -> {
                    request.nextValue(request.value);
                    request.onlyKey();
                    request.thread = request.message.fixedLong(0);
                });
    }

    private Outcome execute(Request request, Outbox out) {
        MapShard shard = services.maps().shardOf(request.partition);
        ProcessorStep step = ProcessorStep.read(request);
        if (step.kind() != ProcessorJob.Kind.REMOVE && !services.userClasses().isPresent()) {
            throw services.userClasses().missing("The entry processor", Entries.of(request.value));
        }
        Backing backing = Backing.of(mapOf(request));
        if (backing == null) {
            return execute(request, out, step, shard);
        }
        Visits visits = backing.visits;
        Outcome outcome =
                visits.arrive(request) && visits.mayEnter(request, request.key) ? Outcome.APPLIED : Outcome.BUSY;
        if (outcome == Outcome.APPLIED && (!step.onlyIfPresent() || visits.hasStored(request))) {
            outcome = backing.reads.resolve(request, !visits.hasStored(request));
        }
        return visits.leave(request, outcome == Outcome.APPLIED ? execute(request, out, step, shard) : outcome);
    }

    private Outcome execute(Request request, Outbox out, ProcessorStep step, MapShard shard) {
        if (claims.blocks(request)) {
            return Outcome.BUSY;
        }
        ProcessorJob job = claims.takeTurn(request, ProcessorJob.class);
        if (job != null && !job.isDone()) {
            return Outcome.BUSY;
        }
        boolean mayWrite = services.mayWrite(request);
        Outcome outcome = job == null
                ? begin(request, out, step, shard, mayWrite)
                : finish(request, out, step, shard, mayWrite, job);
        // A request that fails gives its claim up in Claims.failed, and one that is parked keeps it.
        if (outcome == Outcome.APPLIED || outcome == Outcome.BLOCKED) {
            claims.release(request);
        }
        return outcome;
    }

    private Outcome begin(Request request, Outbox out, ProcessorStep step, MapShard shard, boolean mayWrite) {
        GridMap map = mapOf(request);
        boolean locked = map.usesLocks() && shard.locks().isLocked(map, request.key);
        EntryRecord entry = shard.peek(map, request.key);
        if (entry == null ? step.onlyIfPresent() : step.hasMatchedValue() && !entry.hasValue(request.expected)) {
            return respond(request, out, entry != null, null);
        }
        if (step.kind() == ProcessorJob.Kind.REMOVE && step.predicate() == null && !map.isIntercepted()) {
            Outcome removal = mayWrite ? store(request, Processed.REMOVED) : Outcome.BLOCKED;
            return removal == Outcome.APPLIED ? respond(request, out, false, null) : removal;
        }
        if (claims.hasRoomForJob()) {
            Lock lock = !mayWrite ? Lock.OF_ANOTHER : locked ? Lock.OF_CALLER : Lock.NONE;
            ProcessorJob job = new ProcessorJob(services, request, step, entry, lock);
            claims.begin(request, job, services.userClasses().threads(request.type.isInternal()));
        }
        return Outcome.BUSY;
    }

    private Outcome finish(
            Request request, Outbox out, ProcessorStep step, MapShard shard, boolean mayWrite, ProcessorJob job) {
        Processed made = job.outcome();
        byte[] result = made.result();
        if (result != null && !out.reserve(result.length)) {
            return Outcome.NEEDS_BUFFER;
        }
        if (made.change() == Processed.Change.NONE) {
            if (step.predicate() == null) {
                shard.use(mapOf(request), request.key);
            }
            return respond(request, out, false, result);
        }
        if (!mayWrite) {
            return Outcome.BLOCKED;
        }
        if (made.change() == Processed.Change.AWAIT_LOCK || !job.saw(shard.peek(mapOf(request), request.key))) {
            claims.discardJob(request);
            return begin(request, out, step, shard, true);
        }
        Outcome outcome = store(request, made);
        if (outcome == Outcome.APPLIED) {
            job.stored(request.partition);
        }
        // If the entry has expired in this very instant, it has done so after the processor.
        return outcome.isDone() ? respond(request, out, false, result) : outcome;
    }

    private Outcome store(Request request, Processed made) {
        byte[] bytes = made.value();
        if (bytes == null) {
            Outcome outcome = services.write(request, new PlainWrite(request.key, null, -1, request.client), false);
            return outcome == Outcome.SKIPPED ? Outcome.APPLIED : outcome;
        }
        Buffer copy = services.budget().copyOfRequest(ByteBuffer.wrap(bytes), 0, bytes.length);
        try {
            Value value = new Value().wrap(copy.bytes, copy.start, copy.length());
            Write change = new PlainWrite(request.key, value, made.ttlMillis(), request.client);
            return services.write(request, change, made.change() != Processed.Change.STORE);
        } finally {
            copy.release();
        }
    }

    private static Outcome respond(Request request, Outbox out, boolean changed, byte @Nullable [] result) {

        if (request.type.isInternal()) {
            out.putBoolean(changed);
        }
        if (result == null) {
            out.nullFrame();
        } else {
            out.bytes(result);
        }
        return Outcome.APPLIED;
    }
}
