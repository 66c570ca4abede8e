package io.filbert.server.structure.map.processor;

import static io.filbert.server.structure.map.MapServices.mapOf;
import static java.util.Objects.requireNonNull;

import io.filbert.map.Condition;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Outcome;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.usercode.Callbacks.Hook;
import io.filbert.server.usercode.Processed;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Executes a write to one key of a map that has interceptors, under its shard's lock. It goes the way of an entry processor: a
 * job shows them a copy of the entry, and what they make is written if the entry has not changed meanwhile; see {@link Claims}.
 */
public record InterceptedWrites(MapServices services) {
    /** What the interceptors have made of a write whose condition holds. */
    private record Made(
            Key key,
            @Nullable Value value,
            long ttlMillis,
            long maxIdleMillis,
            boolean isEviction,
            @Nullable UUID client)
            implements Write {}

    /** Makes a write as the map would without interceptors. */
    public interface Plain {
        Outcome write(Write write, @Nullable Predicate<EntryRecord> oldValueReader);
    }

    /** {@code oldValueTo} is null unless the call answers with the value that the key had. */
    public Outcome execute(Request request, Write write, @Nullable Outbox oldValueTo, Plain plain) {
        Claims claims = services.claims();
        if (claims.blocks(request)) {
            return Outcome.BUSY;
        }
        ProcessorJob job = claims.takeTurn(request, ProcessorJob.class);
        if (job != null && !job.isDone()) {
            return Outcome.BUSY;
        }
        Outcome outcome = services.mayWrite(request)
                ? write(request, write, oldValueTo, plain, job)
                : request.timeoutMillis == 0 ? Outcome.SKIPPED : Outcome.BLOCKED;
        if (outcome.isDone() || outcome == Outcome.BLOCKED) {
            claims.release(request);
        }
        return outcome;
    }

    private Outcome write(
            Request request, Write write, @Nullable Outbox oldValueTo, Plain plain, @Nullable ProcessorJob job) {
        EntryRecord entry = services.maps().shardOf(request.partition).peek(mapOf(request), request.key);
        Interceptors.Chain chain = services.interceptors().of(mapOf(request));
        boolean comparesObjects = entry != null
                && write.condition() == Condition.IF_EQUAL
                && !entry.hasValue(write.expected())
                && ObjectEquality.isNeeded(
                        services, request.objectName(), write.expected().type());
        boolean changes = comparesObjects || (MapShard.holds(write, entry) && (entry != null || write.value() != null));
        if (chain == null || !changes) {
            return plain.write(write, readerFor(oldValueTo));
        }
        // A mere comparison has begun before the map had interceptors.
        if (job != null && job.saw(entry) && job.outcome().change() != Processed.Change.AS_REQUESTED) {
            return finish(request, write, oldValueTo, plain, job);
        }
        if (job != null) {
            services.claims().discardJob(request);
        }
        if (services.claims().hasRoomForJob()) {
            ProcessorJob next = jobFor(request, write, entry, chain, comparesObjects);
            services.claims().begin(request, next, services.userClasses().threads(false));
        }
        return Outcome.BUSY;
    }

    /** For a removal, its outcome's result is what the interceptors have made of the old value. */
    private ProcessorJob jobFor(
            Request request,
            Write write,
            @Nullable EntryRecord entry,
            Interceptors.Chain chain,
            boolean comparesObjects) {
        Value given = write.value();
        byte[] value = given == null ? null : Entries.of(given);
        byte[] expected = comparesObjects ? Entries.of(write.expected()) : null;
        String map = request.objectName();
        // As in Hazelcast, these ignore what interceptRemove returns.
        boolean keepsOld = write.isEviction() || write.condition() == Condition.IF_EQUAL;
        Function<byte @Nullable [], Processed> work = old -> {
            if (expected != null && !new ObjectEquality(services, map, expected).test(requireNonNull(old))) {
                return Processed.UNTOUCHED;
            }
            if (value != null) {
                return new Processed(Processed.Change.STORE, chain.pass(Hook.PUT, old, value), -1, null);
            }
            byte[] shown = chain.pass(Hook.REMOVE, null, old);
            return new Processed(Processed.Change.REMOVE, null, -1, keepsOld ? old : shown);
        };
        long heldBytes = (value == null ? 0L : value.length) + (expected == null ? 0 : expected.length);
        return new ProcessorJob(services, entry, heldBytes, work);
    }

    private Outcome finish(Request request, Write write, @Nullable Outbox oldValueTo, Plain plain, ProcessorJob job) {
        Processed made = job.outcome();
        if (made.change() == Processed.Change.NONE) {
            return Outcome.SKIPPED;
        }
        byte[] stored = made.value();
        byte[] removed = made.result();
        if (removed != null && oldValueTo != null) {
            if (!oldValueTo.reserve(removed.length)) {
                return Outcome.NEEDS_BUFFER;
            }
            oldValueTo.bytes(removed);
        }
        Value value =
                stored == null ? null : new Value().wrap(HeapMessageWriter.littleEndian(stored), 0, stored.length);
        Outcome outcome = plain.write(
                new Made(
                        write.key(),
                        value,
                        write.ttlMillis(),
                        write.maxIdleMillis(),
                        write.isEviction(),
                        write.client()),
                removed == null ? readerFor(oldValueTo) : null);
        Interceptors.Chain chain = services.interceptors().of(mapOf(request));
        if (outcome == Outcome.APPLIED && chain != null) {
            chain.after(
                    request.partition,
                    stored == null ? Hook.AFTER_REMOVE : Hook.AFTER_PUT,
                    stored == null ? removed : stored);
        }
        return outcome;
    }

    private static @Nullable Predicate<EntryRecord> readerFor(@Nullable Outbox out) {
        return out == null ? null : entry -> Entries.writeValue(entry, out);
    }
}
