package io.filbert.server.engine;

import io.filbert.object.Reclaimer;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.engine.executor.Batch;
import io.filbert.server.engine.executor.ReplySink;
import io.filbert.server.engine.executor.RoomWaiters;
import io.filbert.store.Shard;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thread that serves requests, and the objects that it reuses for all its connections. Confined to that thread. */
public final class Worker {
    /** A write that found the store short of room. */
    public interface RoomWaiter {
        /** With {@code lastChance}, nothing more can be freed for it. */
        void retry(boolean lastChance);
    }

    public final Engine engine;
    public final ShardAccess shards;
    public final Outbox outbox;
    public final Batch batch;
    public final RoomWaiters roomWaiters;
    public final Reclaimer reclaimer;

    /** For requests that are executed one at a time, from their parked copy. */
    public final Request parkedRequest;

    public final RequestStats stats;
    public final Incidents<SlowCall> slowCalls = new Incidents<>();

    /** The time and the NUMA node at the last {@link #wake}. */
    public long nowNanos;

    public int node;

    private final Scheduler scheduler;
    private final Map<Class<?>, Object> states = new HashMap<>();
    private final IntSupplier currentNode;

    /** By shard: the worker that enters it for this one. Empty when this one enters them all. */
    private Worker[] delegates = new Worker[0];

    private List<Worker> team = List.of(this);
    private @Nullable Session ownSession;

    /** One for each walk that is under way. The first is due after the next round of I/O. */
    private final Queue<Runnable> slices = new ArrayDeque<>();

    public Worker(Engine engine, Scheduler scheduler, IntSupplier currentNode) {
        this.engine = engine;
        this.scheduler = scheduler;
        this.currentNode = currentNode;
        stats = new RequestStats(engine::nanoTime);
        shards = new ShardAccess(engine, () -> nowNanos, () -> node);
        outbox = new Outbox(engine.budget());
        batch = new Batch(this);
        reclaimer = engine.eviction().newReclaimer(shards);
        roomWaiters = new RoomWaiters(this);
        parkedRequest = new Request(engine);
    }

    /** What a structure keeps for each worker, made on first use. */
    public <T> T state(Class<T> type, Supplier<T> factory) {
        return type.cast(states.computeIfAbsent(type, absent -> factory.get()));
    }

    public RequestStats stats() {
        return stats;
    }

    /** The session for requests that have no client here, and so each a {@link Caller}. */
    public Session ownSession() {
        if (ownSession == null) {
            ownSession = newSession();
        }
        return ownSession;
    }

    /** Another such session. Requests that may be forwarded need one, or two members' lanes could wait for each other. */
    public Session newSession() {
        return new Session(
                this, new Backlog(engine.budget()), ReplySink.NONE, InetAddress.getLoopbackAddress(), () -> {});
    }

    /** Has this worker make room in the store for a write, and then call the waiter. Callable from any thread. */
    public void awaitRoom(int bytes, RoomWaiter waiter) {
        execute(() -> roomWaiters.add(bytes, waiter));
    }

    /** Says, before the first request, which worker enters each shard for this one. */
    public void delegateTo(Worker[] byShard) {
        delegates = byShard.clone();
    }

    /** Names all the member's workers, before the first request. */
    public void setTeam(List<Worker> all) {
        team = List.copyOf(all);
    }

    public List<Worker> team() {
        return team;
    }

    /** Reads the clock. Called whenever the thread takes up new work, which is after that work has arrived. */
    public void wake() {
        nowNanos = engine.nanoTime();
        node = currentNode.getAsInt();
    }

    /** Runs a task on this worker. Callable from any thread, like the two below. */
    public void execute(Runnable task) {
        scheduler.execute(task);
    }

    /** Runs a task after the sockets have had their turn, so that work in many steps delays no request for long. */
    public void afterIo(Runnable task) {
        after(0, task);
    }

    /** Like {@link #afterIo}, but such tasks take turns: however many there are, one runs between two rounds of I/O. */
    public void inTurn(Runnable slice) {
        slices.add(slice);
        if (slices.size() == 1) {
            afterIo(this::runSlice);
        }
    }

    private void runSlice() {
        Runnable slice = slices.remove();
        if (!slices.isEmpty()) {
            afterIo(this::runSlice);
        }
        slice.run();
    }

    public void after(long millis, Runnable task) {
        schedule(millis, task);
    }

    /** Like {@link #after}. The result cancels the task. */
    public Runnable schedule(long millis, Runnable task) {
        return scheduler.schedule(millis, () -> Failures.guard(task));
    }

    /**
     * Decides how a shard is entered: by the worker that read the request, unless the shard's home is on another
     * socket. The choice never changes, so the requests for one key stay in order.
     */
    public Worker enterer(Shard shard) {
        return delegates.length == 0 ? this : delegates[shard.number()];
    }
}
