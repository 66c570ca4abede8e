package io.filbert.server.structure.map.processor;

import static io.filbert.server.structure.map.MapServices.mapOf;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Outcome;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.PlainWrite;
import io.filbert.server.usercode.Adapter.Lock;
import io.filbert.server.usercode.Processed;
import io.filbert.store.record.EntryRecord;
import org.jspecify.annotations.Nullable;

/**
 * Executes a {@code replace} or {@code remove} whose expected value needs {@link ObjectEquality}, under its shard's lock.
 * Unless the bytes are the same, it goes the way of an entry processor: a job compares a copy, and the write is made if
 * the entry has not changed meanwhile; see {@link Claims}.
 */
public final class ComparingWrites {
    private final MapServices services;
    private final Claims claims;

    public ComparingWrites(MapServices services) {
        this.services = services;
        claims = services.claims();
    }

    /** For a request that has an expected value. */
    public boolean serves(Request request) {
        return ObjectEquality.isNeeded(services, request.objectName(), request.expected.type());
    }

    public Outcome execute(Request request, Write write) {
        if (claims.blocks(request)) {
            return Outcome.BUSY;
        }
        ProcessorJob job = claims.takeTurn(request, ProcessorJob.class);
        if (job != null && !job.isDone()) {
            return Outcome.BUSY;
        }

        Outcome outcome = services.mayWrite(request) ? write(request, write, job) : Outcome.BLOCKED;
        if (outcome.isDone() || outcome == Outcome.BLOCKED) {
            claims.release(request);
        }
        return outcome;
    }

    private Outcome write(Request request, Write write, @Nullable ProcessorJob job) {
        GridMap map = mapOf(request);
        MapShard shard = services.maps().shardOf(request.partition);
        EntryRecord entry = shard.peek(map, request.key);
        if (entry == null || entry.hasValue(request.expected)) {
            return services.write(request, write, false);
        }
        if (job != null) {
            if (job.outcome().change() == Processed.Change.NONE) {
                return Outcome.SKIPPED;
            }
            if (job.saw(entry)) {
                Write change = new PlainWrite(request.key, write.value(), Write.MAP_DEFAULT, request.client);
                return services.write(request, change, false);
            }
            claims.discardJob(request);
        }
        if (claims.hasRoomForJob()) {
            ProcessorJob next = new ProcessorJob(services, request, ProcessorStep.COMPARISON, entry, Lock.NONE);
            claims.begin(request, next, services.userClasses().threads(false));
        }
        return Outcome.BUSY;
    }
}
