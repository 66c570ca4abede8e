package io.filbert.server.structure.map.processor;

import static io.filbert.server.structure.map.MapServices.mapOf;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.usercode.Callbacks.Hook;
import io.filbert.server.usercode.UserClasses;
import io.filbert.server.usercode.UserErrors;
import io.filbert.store.Shard;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Executes {@code get}, {@code getAll} and {@code putAll} on a map that has interceptors. Every method is called under the
 * partition's lock.
 *
 * <p>The request hands copies of its values to another thread and ends as {@link Outcome#BUSY}. When it runs again, it takes what
 * the interceptors have made of them. Unlike {@link Claims}, this holds no key up, and it too may be forgotten at any time.
 */
public final class InterceptedCalls {
    /** Charged on top of its bytes, for a job and for each of its rows. */
    private static final int OBJECT_COST_BYTES = 256;

    private static final int MAX_IDLE_SWEEPS = 3;
    private static final int MAX_RUNS = 100;

    private final Engine engine;
    private final Interceptors interceptors;
    private final Claims claims;
    private final UserClasses classes;
    private final ShardAccess shards;

    /** By partition; null where there are none. */
    private final @Nullable Map<Ticket, Job>[] jobs;

    /** What a request and its polls have in common. A client that repeats an id must not get another map's values. */
    private record Ticket(@Nullable UUID client, long correlationId, String map, long keyHash) {
        static Ticket of(Request request) {
            return new Ticket(request.client, request.correlationId, request.objectName(), request.keyHash());
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Row(byte @Nullable [] key, byte @Nullable [] old, byte @Nullable [] value) {
        long bytes() {
            return OBJECT_COST_BYTES
                    + Stream.of(key, old, value)
                            .mapToLong(each -> each == null ? 0 : each.length)
                            .sum();
        }
    }

    private static final class Job {
        final Interceptors.Chain chain;
        final int runs;

        /** With the values that the interceptors have made. */
        @Nullable
        List<Row> made;

        @Nullable
        RequestException failure;

        WaitQueue.@Nullable Signal signal;
        long bytes;
        int idleSweeps;

        /** Whether some of a putAll may have been written, here or in the map's database. */
        boolean writing;

        Job(Interceptors.Chain chain, int runs) {
            this.chain = chain;
            this.runs = runs;
        }

        boolean isRunning() {
            return made == null && failure == null;
        }

        List<Row> made() {
            if (failure != null) {
                throw failure;
            }
            return requireNonNull(made);
        }

        void answer(boolean tryNow) {
            if (signal != null) {
                signal.answer(tryNow);
                signal = null;
            }
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // An array of a generic type.
    public InterceptedCalls(Engine engine, Interceptors interceptors, Claims claims, UserClasses classes) {
        this.engine = engine;
        this.interceptors = interceptors;
        this.claims = claims;
        this.classes = classes;
        shards = new ShardAccess(engine);
        jobs = new Map[engine.store().partitionCount()];
    }

    /** How these calls wait. For all but the interceptors, they go by {@code otherwise}. */
    public Blocking before(Blocking otherwise) {
        return new Blocking() {
            @Override
            public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
                Job job = find(request);
                if (job != null) {
                    job.idleSweeps = 0;
                }
                if (job == null || job.writing) {
                    return otherwise.await(request, patienceMillis, signal);
                }
                job.answer(false);
                job.signal = signal;
                if (!job.isRunning()) {
                    job.answer(true);
                }
                return true;
            }

            @Override
            public void timedOut(MessageWriter out) {
                otherwise.timedOut(out);
            }

            @Override
            public void failed(Request request) {
                end(request);
                otherwise.failed(request);
            }

            @Override
            public boolean usesDatabase(Request request) {
                return otherwise.usesDatabase(request);
            }

            @Override
            public boolean hasReachedDatabase(Request request) {
                return otherwise.hasReachedDatabase(request);
            }
        };
    }

    /** A {@code get} or a {@code getAll}. It takes the values out of the response that {@code plain} writes. */
    public Outcome read(Request request, Outbox out, Operation.InPartition plain) {
        boolean isGet = request.type == MessageType.MAP_GET;
        Job job = find(request);
        if (job == null) {
            int start = out.position() - Frames.RESPONSE_HEADER_BYTES;
            Outcome outcome = claims.hasRoomForJob() ? plain.run(request, out) : Outcome.BUSY;
            return outcome.isDone()
                    ? begin(
                            request,
                            Hook.GET,
                            rowsOf(new MessageReader().wrapResponse(out.buffer(), start, out.position()), isGet),
                            1)
                    : outcome;
        }
        if (job.isRunning()) {
            return Outcome.BUSY;
        }
        if (!out.reserve(job.made().stream().mapToLong(Row::bytes).sum())) {
            return Outcome.NEEDS_BUFFER;
        }
        if (isGet) {
            byte[] value = job.made().get(0).value;
            if (value == null) {
                out.nullFrame();
            } else {
                out.bytes(value);
            }
            job.chain.after(request.partition, Hook.AFTER_GET, value);
        } else {
            writeEntries(job.made(), out);
        }
        end(request);
        return Outcome.APPLIED;
    }

    /** The request stands before its list of entries. {@code plain} gets one with the interceptors' values in its place. */
    public Outcome putAll(Request request, Function<Request, Outcome> plain) {
        Job job = find(request);
        if (job != null && job.isRunning()) {
            return Outcome.BUSY;
        }
        if (job == null && request.progress > 0) {
            throw Failures.outcomeUnknown();
        }
        if (job == null || !job.writing) {
            if (job == null && !claims.hasRoomForJob()) {
                return Outcome.BUSY;
            }
            List<Row> rows = rowsToPut(request);
            if (job == null || !haveSameOldValues(rows, job.made())) {
                end(request);
                return begin(request, Hook.PUT, rows, job == null ? 1 : job.runs + 1);
            }
        }
        job.writing = true;
        job.idleSweeps = 0;
        Request changed = withEntries(request, job.made());
        Outcome outcome;
        try {
            outcome = plain.apply(changed);
        } finally {
            request.progress = changed.progress;
        }
        if (outcome.isDone()) {
            job.made().forEach(row -> job.chain.after(request.partition, Hook.AFTER_PUT, row.value));
            end(request);
        }
        return outcome;
    }

    /** Drops a shard's jobs that nobody comes for. Polls are made again, which one whose client is gone is not. */
    public boolean sweep(Shard shard, IntPredicate serves) {
        for (int partition = 0; partition < jobs.length; partition++) {
            Map<Ticket, Job> present = engine.store().shardOf(partition) == shard ? jobs[partition] : null;
            for (Ticket ticket : present == null ? List.<Ticket>of() : List.copyOf(present.keySet())) {
                Job job = requireNonNull(requireNonNull(present).get(ticket));
                job.answer(false);
                if (!job.isRunning() && (++job.idleSweeps >= MAX_IDLE_SWEEPS || !serves.test(partition))) {
                    end(partition, ticket);
                }
            }
        }
        return false;
    }

    private Outcome begin(Request request, Hook hook, List<Row> rows, int runs) {
        Interceptors.Chain chain = interceptors.of(mapOf(request));
        if (chain == null) {
            // The last one has been removed in this very instant, so the next try takes the plain path.
            return Outcome.BUSY;
        }
        if (runs > MAX_RUNS) {
            throw new RequestException(
                    ErrorCode.OVERLOAD,
                    "Entries were changed under their interceptors " + MAX_RUNS
                            + " times; this part of the call has had no effect");
        }
        int partition = request.partition;
        Job job = new Job(chain, runs);
        Map<Ticket, Job> present = requireNonNullElseGet(jobs[partition], HashMap::new);
        jobs[partition] = present;
        present.put(Ticket.of(request), job);
        charge(job, rows);
        classes.threads(request.type != MessageType.MAP_GET).execute(() -> {
            Runnable finish = run(job, hook, rows);
            shards.enter(partition, () -> {
                finish.run();
                job.answer(true);
            });
        });
        return Outcome.BUSY;
    }

    /** Runs without a lock. What it returns has to be run under it. */
    private Runnable run(Job job, Hook hook, List<Row> rows) {
        try {
            List<Row> made = rows.stream()
                    .map(row -> new Row(row.key, row.old, job.chain.pass(hook, row.old, row.value)))
                    .toList();
            return () -> {
                job.made = made;
                charge(job, made);
            };
        } catch (Throwable thrown) {
            RequestException error = UserErrors.toError(thrown);
            return () -> job.failure = error;
        }
    }

    private static List<Row> rowsOf(MessageReader response, boolean isGet) {
        if (isGet) {
            return List.of(new Row(null, null, Entries.nextDataOrNull(response)));
        }
        List<Row> rows = new ArrayList<>();
        for (response.begin(); !response.skipEnd(); ) {
            rows.add(new Row(Entries.nextData(response), null, Entries.nextData(response)));
        }
        return rows;
    }

    private List<Row> rowsToPut(Request request) {
        GridMap map = mapOf(request);
        MapShard shard = map.maps().shardOf(request.partition);
        MessageReader in = request.message;
        in.begin();
        int first = in.position();
        if (engine.store().disk() != null) {
            Scanner scanner = shard.shard().scanner();
            try {
                for (; !in.skipEnd(); in.nextData()) {
                    scanner.want(map.keyspace(), request.nextKey());
                }
            } finally {
                scanner.requireWanted();
            }
        }
        List<Row> rows = new ArrayList<>();
        for (in.seek(first); !in.skipEnd(); ) {
            EntryRecord old = shard.peek(map, request.nextKey());
            rows.add(new Row(Entries.of(request.key), old == null ? null : Entries.valueOf(old), Entries.nextData(in)));
        }
        return rows;
    }

    private static boolean haveSameOldValues(List<Row> some, List<Row> others) {
        return IntStream.range(0, some.size()).allMatch(i -> Arrays.equals(some.get(i).old, others.get(i).old));
    }

    private Request withEntries(Request request, List<Row> rows) {
        HeapMessageWriter out = new HeapMessageWriter();
        out.beginRequest(request.type, request.correlationId, request.partition).string(request.objectName());
        writeEntries(rows, out);
        out.endMessage();
        Request changed = new Request(engine);
        changed.wrap(out.buffer(), 0, out.position());
        changed.setClient(request.client);
        changed.decode();
        changed.progress = request.progress;
        return changed;
    }

    private static void writeEntries(List<Row> rows, MessageWriter out) {
        out.begin();
        rows.forEach(row -> out.bytes(requireNonNull(row.key)).bytes(requireNonNull(row.value)));
        out.end();
    }

    private void charge(Job job, List<Row> rows) {
        long bytes = OBJECT_COST_BYTES + rows.stream().mapToLong(Row::bytes).sum();
        claims.countBytes(bytes - job.bytes);
        job.bytes = bytes;
    }

    private @Nullable Job find(Request request) {
        Map<Ticket, Job> present = jobs[request.partition];
        return present == null ? null : present.get(Ticket.of(request));
    }

    /** One that still runs is left to the sweep. */
    private void end(Request request) {
        Job job = find(request);
        if (job != null && !job.isRunning()) {
            end(request.partition, Ticket.of(request));
        }
    }

    private void end(int partition, Ticket ticket) {
        Map<Ticket, Job> present = requireNonNull(jobs[partition]);
        Job job = requireNonNull(present.remove(ticket));
        claims.countBytes(-job.bytes);
        job.answer(true);
        jobs[partition] = present.isEmpty() ? null : present;
    }
}
