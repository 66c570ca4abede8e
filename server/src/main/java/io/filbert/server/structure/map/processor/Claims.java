package io.filbert.server.structure.map.processor;

import static io.filbert.server.structure.map.MapServices.holderOf;
import static io.filbert.server.structure.map.MapServices.mapOf;
import static java.util.Objects.requireNonNull;

import io.filbert.map.Maps;
import io.filbert.map.lock.Locks;
import io.filbert.memory.HeapShare;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.structure.map.store.Backing;
import io.filbert.server.structure.map.store.Visits;
import io.filbert.store.Shard;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The keys that entry processors are working on. Every method is called under the partition's lock.
 *
 * <p>A processor's request <em>claims</em> its key, hands a {@link Job} to another thread, and then waits as if
 * the key were locked: outside its lane, on the member that its client sent it to (see {@code BlockedRequests}). When the job
 * is done the request is executed again, and stores what the job has made. Other writes to the key wait in the same
 * way, and the claim passes to them in turn.
 *
 * <p>Claims only keep a processor from running twice. Atomicity rests on the check that the value is still the one that
 * the job saw. So they are not replicated, and may be dropped at any time: after a migration the request simply runs on
 * the new owner.
 */
public final class Claims implements Blocking {
    /** What the jobs of a member may hold on the Java heap. The one that crosses it is still admitted. */
    private static final long MAX_JOB_BYTES = HeapShare.of(64 << 20);

    /** The writes that pass claims by, such as {@code putAll}, can make a job run so often. */
    private static final int MAX_RUNS = 100;

    public static final long SWEEP_MILLIS = 1000;

    /** A claim whose request has not come for it in so many sweeps is dropped. */
    private static final int MAX_IDLE_SWEEPS = 3;

    private static final long AWAIT_OUTCOMES_NANOS = 5_000_000;

    private final Maps maps;
    private final ShardAccess shards;

    /** By partition; null where there are none. */
    private final @Nullable Map<Id, Claim>[] byPartition;

    private final AtomicLong jobBytes = new AtomicLong();

    /** The part of those that is in outcomes, whose size is not known when a job is admitted. */
    private final AtomicLong outcomeBytes = new AtomicLong();

    /** One run of user code for a request. Apart from {@link #run}, it is guarded by the partition's lock. */
    public interface Job {
        /** Runs without a lock. What it returns publishes the outcome, and has to be run under the lock. */
        Runnable run();

        boolean isDone();

        long copiedBytes();

        long outcomeBytes();
    }

    private record Id(String map, ByteBuffer key) {
        static Id of(Request request) {
            return new Id(
                    request.objectName(),
                    ByteBuffer.wrap(Entries.of(request.key)).position(Data.TYPE_OFFSET));
        }
    }

    /** What a request and its polls have in common. */
    private record Ticket(@Nullable UUID client, long correlationId) {
        static Ticket of(Request request) {
            return new Ticket(request.client, request.correlationId);
        }
    }

    private final class Claim {
        final int partition;
        final Id id;
        final WaitQueue queue;

        /** Null while the key is kept for the first in the queue. */
        @Nullable
        Ticket holder;

        @Nullable
        Job job;

        /** The holder's poll, while its job runs. */
        WaitQueue.@Nullable Signal holderSignal;

        int idleSweeps;

        /** How many outcomes of the holder have been of no use. */
        int discarded;

        Claim(int partition, Id id) {
            this.partition = partition;
            this.id = id;
            queue = maps.objects().shardOf(partition).waitQueues().newQueue(partition, this::callNext);
        }

        boolean isTurnOf(Ticket ticket) {
            return holder == null ? queue.isAmongFirst(ticket, 1) : holder.equals(ticket);
        }

        void giveTo(Ticket ticket) {
            holder = ticket;
            idleSweeps = 0;
            queue.leave(ticket);
        }

        boolean isRunning() {
            return job != null && !job.isDone();
        }

        void answerHolder(boolean tryNow) {
            if (holderSignal != null) {
                holderSignal.answer(tryNow);
                holderSignal = null;
            }
        }

        void passOn() {
            answerHolder(true);
            setJob(this, null);
            holder = null;
            discarded = 0;
            callNext();
        }

        /** Forgets a claim that nobody holds or waits for. */
        void callNext() {
            if (holder == null) {
                queue.callFirst(1);
            }
            Map<Id, Claim> claims = byPartition[partition];
            if (holder == null && queue.isEmpty() && claims != null && claims.remove(id, this) && claims.isEmpty()) {
                byPartition[partition] = null;
            }
        }
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // An array of a generic type.
    public Claims(Engine engine, Maps maps) {
        shards = new ShardAccess(engine);
        this.maps = maps;
        byPartition = new Map[maps.store().partitionCount()];
    }

    /**
     * Whether a write or a lock call may go on, which then has had its turn. One that cannot wait always may. Where no
     * processor is at work, this reads one reference.
     */
    public boolean letsPass(Request request) {
        if (byPartition[request.partition] == null) {
            return true;
        }
        if (request.timeoutMillis != 0 && blocks(request)) {
            return false;
        }
        release(request);
        return true;
    }

    /** Whether the request has to wait for another one. */
    public boolean blocks(Request request) {
        Claim claim = find(request);
        return claim != null && !claim.isTurnOf(Ticket.of(request));
    }

    /** Gives a request that is not blocked its turn, which it keeps until it ends. Returns its job, if it has one. */
    public <J extends Job> @Nullable J takeTurn(Request request, Class<J> type) {
        Claim claim = find(request);
        if (claim == null) {
            return null;
        }
        claim.giveTo(Ticket.of(request));
        return type.cast(claim.job);
    }

    public boolean hasRoomForJob() {
        return jobBytes.get() < MAX_JOB_BYTES;
    }

    /** Counts other copies for user code against the same bound, or with a negative number, drops them. Needs no lock. */
    void countBytes(long bytes) {
        jobBytes.addAndGet(bytes);
    }

    /** Claims the key for a request that is not blocked, and runs its job. */
    public void begin(Request request, Job job, Executor threads) {
        int partition = request.partition;
        Map<Id, Claim> claims = byPartition[partition];
        if (claims == null) {
            claims = new HashMap<>();
            byPartition[partition] = claims;
        }
        Claim claim = claims.computeIfAbsent(Id.of(request), id -> new Claim(partition, id));
        claim.giveTo(Ticket.of(request));
        setJob(claim, job);
        threads.execute(() -> {
            // Outcomes are stored or swept without the help of these threads.
            while (outcomeBytes.get() >= MAX_JOB_BYTES
                    && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(AWAIT_OUTCOMES_NANOS);
            }
            Runnable finish = job.run();
            shards.enter(partition, () -> {
                count(job, -1);
                finish.run();
                count(job, 1);
                claim.answerHolder(true);
            });
        });
    }

    /** Drops the request's finished job, whose room the next one may need. Fails if that has happened too often. */
    public void discardJob(Request request) {
        Claim claim = requireNonNull(find(request));
        setJob(claim, null);
        if (++claim.discarded == MAX_RUNS) {
            throw new RequestException(
                    ErrorCode.OVERLOAD,
                    "The entry was changed under its processor or comparison " + MAX_RUNS
                            + " times; the call has had no effect");
        }
    }

    /** Gives up the request's claim or its turn, unless a job of it runs. */
    public void release(Request request) {
        Claim claim = find(request);
        Ticket ticket = Ticket.of(request);
        if (claim != null && claim.isTurnOf(ticket) && !claim.isRunning()) {
            claim.queue.leave(ticket);
            claim.passOn();
        }
    }

    @Override
    public void failed(Request request) {
        release(request);
        Visits.BLOCKING.failed(request);
    }

    @Override
    public boolean hasReachedDatabase(Request request) {
        return Visits.BLOCKING.hasReachedDatabase(request);
    }

    @Override
    public boolean usesDatabase(Request request) {
        // Their time-out is for locks, and must not end them while they wait for the map's interceptors.
        boolean tries = request.type == MessageType.MAP_TRY_PUT || request.type == MessageType.MAP_TRY_REMOVE;
        return Visits.BLOCKING.usesDatabase(request) || (tries && mapOf(request).isIntercepted());
    }

    @Override
    public void timedOut(MessageWriter out) {
        out.putBoolean(false);
    }

    /** A request waits for the map's database first, then for the key's claim, and then for its lock. */
    @Override
    public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
        Claim claim = find(request);
        Ticket ticket = Ticket.of(request);
        if (mapOf(request).backed instanceof Backing backing && backing.visits.isWaiting(request)) {
            if (claim != null && ticket.equals(claim.holder)) {
                claim.idleSweeps = 0;
            }
            return backing.visits.await(request, signal);
        }
        Locks locks = maps.shardOf(request.partition).locks();
        boolean isNext = claim == null
                ? !locks.isLocked(mapOf(request), request.key)
                : claim.job == null && claim.isTurnOf(ticket);
        if (isNext && !hasRoomForJob()) {
            return false;
        }
        if (claim == null) {
            return locks.await(mapOf(request), request.key, holderOf(request), patienceMillis, signal);
        }
        if (ticket.equals(claim.holder)) {
            claim.answerHolder(false);
            claim.holderSignal = signal;
            if (!claim.isRunning()) {
                claim.answerHolder(true);
            }
            return true;
        }
        boolean joined = claim.queue.join(ticket, patienceMillis, signal);
        claim.callNext();
        return joined;
    }

    private @Nullable Claim find(Request request) {
        Map<Id, Claim> claims = byPartition[request.partition];
        return claims == null ? null : claims.get(Id.of(request));
    }

    private void setJob(Claim claim, @Nullable Job job) {
        count(claim.job, -1);
        count(job, 1);
        claim.job = job;
        claim.idleSweeps = 0;
    }

    private void count(@Nullable Job job, int sign) {
        if (job != null) {
            jobBytes.addAndGet(sign * (job.copiedBytes() + job.outcomeBytes()));
            outcomeBytes.addAndGet(sign * job.outcomeBytes());
        }
    }

    /** Drops a shard's claims that nobody comes for. Their polls are made again, which one whose client is gone is not. */
    public boolean sweep(Shard shard) {
        for (int partition = 0; partition < byPartition.length; partition++) {
            Map<Id, Claim> claims = maps.store().shardOf(partition) == shard ? byPartition[partition] : null;
            for (Claim claim : claims == null ? List.<Claim>of() : List.copyOf(claims.values())) {
                claim.answerHolder(false);
                if (claim.holder != null && !claim.isRunning() && ++claim.idleSweeps == MAX_IDLE_SWEEPS) {
                    claim.passOn();
                }
            }
        }
        return false;
    }
}
