package io.filbert.server.request;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Outcome;
import io.filbert.server.usercode.Adapter.Lock;
import io.filbert.server.usercode.Processed;
import io.filbert.store.record.EntryRecord;
import org.jspecify.annotations.Nullable;

/**
 * Executes a {@code replace} or {@code remove} whose expected value needs {@link ObjectEquality}, under its shard's lock.
 * Unless the bytes are the same, it goes the way of an entry processor: a job compares a copy, and the write is made if
 * the entry has not changed meanwhile; see {@link Claims}.
 */
final class ComparingWrites {
    private final Services services;
    private final Claims claims;

    ComparingWrites(Services services) {
        this.services = services;
        claims = services.claims();
    }

    /** For a request that has an expected value. */
    boolean serves(Request request) {
        return ObjectEquality.isNeeded(services, request.mapName(), request.expected.type());
    }

    Outcome execute(Request request, GridMap map, MapShard shard) {
        if (claims.blocks(request)) {
            return ProcessorCalls.awaitProcessor(request);
        }
        ProcessorJob job = claims.jobOf(request);
        if (job != null && !job.isDone()) {
            return ProcessorCalls.awaitProcessor(request);
        }
        boolean mayWrite = !map.usesLocks() || shard.locks().letsWrite(map, request.key, request.holder());
        Outcome outcome = mayWrite ? write(request, map, shard, job) : Outcome.BLOCKED;
        if (outcome == Outcome.APPLIED || outcome == Outcome.SKIPPED || outcome == Outcome.BLOCKED) {
            claims.release(request);
        }
        return outcome;
    }

    private Outcome write(Request request, GridMap map, MapShard shard, @Nullable ProcessorJob job) {
        EntryRecord entry = shard.peek(map, request.key);
        if (entry == null || entry.hasValue(request.expected)) {
            return shard.write(map, request, null);
        }
        if (job != null) {
            if (job.outcome().change() != Processed.Change.AS_REQUESTED) {
                return Outcome.SKIPPED;
            }
            if (job.saw(entry)) {
                Write change =
                        new ProcessorCalls.Change(request.key, request.value(), Write.MAP_DEFAULT, request.client);
                return shard.write(map, change, null);
            }
            claims.discardJob(request);
        }
        if (claims.hasRoomForJob()) {
            ProcessorJob next = new ProcessorJob(services, request, ProcessorStep.COMPARISON, entry, Lock.NONE);
            claims.begin(request, next, services.userClasses().threads(false));
        }
        return ProcessorCalls.awaitProcessor(request);
    }
}
