package io.filbert.server.request;

import static java.util.Objects.requireNonNull;

import io.filbert.map.Condition;
import io.filbert.map.Maps;
import io.filbert.map.lock.Locks;
import io.filbert.memory.HeapShare;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The keys that entry processors are working on. Every method but {@link #start} is called under the partition's lock.
 *
 * <p>A processor's request <em>claims</em> its key, hands a {@link ProcessorJob} to another thread, and then waits as if
 * the key were locked: outside its lane, on the member that its client sent it to (see {@link LockWaits}). When the job
 * is done the request is executed again, and stores what the job has made. Other writes to the key wait in the same
 * way, and the claim passes to them in turn.
 *
 * <p>Claims only keep a processor from running twice. Atomicity rests on the check that the value is still the one that
 * the job saw. So they are not replicated, and may be dropped at any time: after a migration the request simply runs on
 * the new owner.
 */
public final class Claims {
    /** What the jobs of a member may hold on the Java heap. The one that crosses it is still admitted. */
    private static final long MAX_JOB_BYTES = HeapShare.of(64 << 20);

    /** The writes that pass claims by, such as {@code putAll}, can make a job run so often. */
    private static final int MAX_RUNS = 100;

    private static final long SWEEP_MILLIS = 1000;

    /** A claim whose request has not come for it in so many sweeps is dropped. */
    private static final int MAX_IDLE_SWEEPS = 3;

    private static final long AWAIT_ROOM_MILLIS = 50;
    private static final long AWAIT_OUTCOMES_NANOS = 5_000_000;

    private final Maps maps;

    /** By partition; null where there are none. */
    private final @Nullable Map<Id, Claim>[] byPartition;

    private final AtomicLong jobBytes = new AtomicLong();

    /** The part of those that is in outcomes, whose size is not known when a job is admitted. */
    private final AtomicLong outcomeBytes = new AtomicLong();

    private record Id(String map, ByteBuffer key) {
        static Id of(Request request) {
            return new Id(
                    request.mapName(), ByteBuffer.wrap(Copies.of(request.key)).position(Data.TYPE_OFFSET));
        }
    }

    /** What a request and its polls have in common. */
    private record Ticket(@Nullable UUID client, long correlationId) {
        static Ticket of(Request request) {
            return new Ticket(request.client, request.correlationId);
        }
    }

    private static final class Claim {
        Ticket holder;

        /** Null while the key is kept for a request whose turn has come. */
        @Nullable
        ProcessorJob job;

        /** The polls in the order of their coming, the holder's among them while its job runs. */
        final Map<Ticket, WaitQueue.Signal> waiting = new LinkedHashMap<>();

        int idleSweeps;

        /** How many outcomes of the holder have been of no use. */
        int discarded;

        Claim(Ticket holder) {
            this.holder = holder;
        }

        boolean isRunning() {
            return job != null && !job.isDone();
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // An array of a generic type.
    public Claims(Maps maps) {
        this.maps = maps;
        byPartition = new Map[maps.store().partitionCount()];
    }

    /** Starts dropping the claims that nobody comes for. */
    public void start(Worker worker) {
        worker.after(SWEEP_MILLIS, () -> {
            start(worker);
            for (int partition = 0; partition < byPartition.length; partition++) {
                if (byPartition[partition] != null) {
                    synchronized (maps.shardOf(partition).shard()) {
                        sweep(partition);
                    }
                }
            }
        });
    }

    /**
     * Whether a write or a lock call may go on, which then has had its turn. One that cannot wait always may. Where no
     * processor is at work, this reads one reference.
     */
    boolean letsPass(Request request) {
        if (byPartition[request.partition] == null) {
            return true;
        }
        if (request.timeoutMillis != 0 && blocks(request)) {
            request.behindProcessor = true;
            return false;
        }
        release(request);
        return true;
    }

    /** Whether the request has to wait for another one. */
    boolean blocks(Request request) {
        Claim claim = find(request);
        return claim != null && !claim.holder.equals(Ticket.of(request));
    }

    /** The job of a request that is not blocked, if it has one. */
    @Nullable
    ProcessorJob jobOf(Request request) {
        Claim claim = find(request);
        if (claim == null) {
            return null;
        }
        claim.idleSweeps = 0;
        return claim.job;
    }

    boolean hasRoomForJob() {
        return jobBytes.get() < MAX_JOB_BYTES;
    }

    /** Claims the key for a request that is not blocked, and runs its job. */
    void begin(Request request, ProcessorJob job, Executor threads) {
        int partition = request.partition;
        Map<Id, Claim> claims = byPartition[partition];
        if (claims == null) {
            claims = new HashMap<>();
            byPartition[partition] = claims;
        }
        Claim claim = claims.computeIfAbsent(Id.of(request), id -> new Claim(Ticket.of(request)));
        setJob(claim, job);
        threads.execute(() -> {
            // Outcomes are stored or swept without the help of these threads.
            while (outcomeBytes.get() >= MAX_JOB_BYTES
                    && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(AWAIT_OUTCOMES_NANOS);
            }
            Runnable finish = job.run();
            synchronized (maps.shardOf(partition).shard()) {
                count(job, -1);
                finish.run();
                count(job, 1);
                callHolder(claim);
            }
        });
    }

    /** Drops the request's finished job, whose room the next one may need. Fails if that has happened too often. */
    void discardJob(Request request) {
        Claim claim = requireNonNull(find(request));
        setJob(claim, null);
        if (++claim.discarded == MAX_RUNS) {
            throw new RequestException(
                    ErrorCode.OVERLOAD,
                    "The entry was changed under its processor or comparison " + MAX_RUNS
                            + " times; the call has had no effect");
        }
    }

    /** Gives up the request's claim, if it has one and no job of it runs. */
    void release(Request request) {
        Claim claim = find(request);
        if (claim != null && claim.holder.equals(Ticket.of(request)) && !claim.isRunning()) {
            passOn(request.partition, Id.of(request), claim);
        }
    }

    /** For a request of any type that has failed. */
    void releaseIfProcessor(Request request) {
        KeyCall call = KeyCall.of(request.type);
        if (call != null && (call.action == KeyCall.Action.PROCESS || call.condition == Condition.IF_EQUAL)) {
            release(request);
        }
    }

    /** Takes a poll, as {@link Locks#await} does. Returns false if the key's lock is what it has to wait for. */
    boolean await(Request request, Worker worker, WaitQueue.Signal listener) {
        Claim claim = find(request);
        boolean isNext = claim == null
                ? !maps.shardOf(request.partition).locks().isLocked(request.map(), request.key)
                : claim.job == null && claim.holder.equals(Ticket.of(request));
        if (isNext && !hasRoomForJob()) {
            worker.after(AWAIT_ROOM_MILLIS, () -> listener.answer(true));
            return true;
        }
        if (claim == null) {
            return false;
        }
        WaitQueue.Signal earlier = claim.waiting.put(Ticket.of(request), listener);
        if (earlier != null) {
            earlier.answer(false);
        }
        if (!claim.isRunning()) {
            callHolder(claim);
        }
        return true;
    }

    private @Nullable Claim find(Request request) {
        Map<Id, Claim> claims = byPartition[request.partition];
        return claims == null ? null : claims.get(Id.of(request));
    }

    private void passOn(int partition, Id id, Claim claim) {
        setJob(claim, null);
        claim.discarded = 0;
        if (!claim.waiting.isEmpty()) {
            claim.holder = claim.waiting.keySet().iterator().next();
            callHolder(claim);
            return;
        }
        Map<Id, Claim> claims = requireNonNull(byPartition[partition]);
        claims.remove(id);
        if (claims.isEmpty()) {
            byPartition[partition] = null;
        }
    }

    private void setJob(Claim claim, @Nullable ProcessorJob job) {
        count(claim.job, -1);
        count(job, 1);
        claim.job = job;
        claim.idleSweeps = 0;
    }

    private void count(@Nullable ProcessorJob job, int sign) {
        if (job != null) {
            jobBytes.addAndGet(sign * (job.copiedBytes() + job.outcomeBytes()));
            outcomeBytes.addAndGet(sign * job.outcomeBytes());
        }
    }

    private static void callHolder(Claim claim) {
        WaitQueue.Signal listener = claim.waiting.remove(claim.holder);
        if (listener != null) {
            listener.answer(true);
        }
    }

    /** Also has all polls made again, so that those of clients that are gone lose their place. */
    private void sweep(int partition) {
        Map<Id, Claim> claims = byPartition[partition];
        for (Map.Entry<Id, Claim> entry : (claims == null ? Map.<Id, Claim>of() : Map.copyOf(claims)).entrySet()) {
            Claim claim = entry.getValue();
            claim.waiting.values().forEach(listener -> listener.answer(false));
            claim.waiting.clear();
            if (!claim.isRunning() && ++claim.idleSweeps == MAX_IDLE_SWEEPS) {
                passOn(partition, entry.getKey(), claim);
            }
        }
    }
}
