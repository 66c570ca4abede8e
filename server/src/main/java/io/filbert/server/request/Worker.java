package io.filbert.server.request;

import io.filbert.map.eviction.Evictor;
import io.filbert.query.Probe;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Outbox;
import io.filbert.store.Prefetcher;
import io.filbert.store.Shard;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** One thread that serves requests, and the objects that it reuses for all its connections. Confined to that thread. */
public final class Worker {
    /** A write that found the store short of room. */
    public interface RoomWaiter {
        /** With {@code lastChance}, nothing more can be freed for it. */
        void retry(boolean lastChance);
    }

    final Services services;
    final Outbox outbox;
    final Batch batch;
    final RoomWaiters roomWaiters;
    final Evictor evictor;

    /** For requests that are executed one at a time, from their parked copy. */
    final Request parkedRequest;

    final FirstPlaces firstPlaces = new FirstPlaces();
    final Prefetcher candidates;
    final RequestStats stats = new RequestStats();

    /** The time and the NUMA node at the last {@link #wake}. */
    long nowNanos;

    int node;

    private final ScheduledExecutorService loop;
    private final IntSupplier currentNode;

    /** By shard: the worker that enters it for this one. Empty when this one enters them all. */
    private Worker[] delegates = new Worker[0];

    private List<Worker> team = List.of(this);
    private @Nullable Session ownSession;

    /** One for each walk that is under way. The first is due after the next round of I/O. */
    private final Queue<Runnable> slices = new ArrayDeque<>();

    public Worker(Services services, ScheduledExecutorService loop, IntSupplier currentNode) {
        this.services = services;
        this.loop = loop;
        this.currentNode = currentNode;
        outbox = new Outbox(services.budget());
        batch = new Batch(this);
        candidates = new Prefetcher(services.maps().store(), Probe.MAX_PREFETCHED);
        evictor = new Evictor(services.maps(), new RoutedOwnership(() -> nowNanos, services.routing()));
        roomWaiters = new RoomWaiters(this);
        parkedRequest = new Request(services.maps());
    }

    public RequestStats stats() {
        return stats;
    }

    /** The session for requests that have no client here, and so each a {@link Caller}. */
    public Session ownSession() {
        if (ownSession == null) {
            ownSession = new Session(
                    this, new Backlog(services.budget()), ReplySink.NONE, InetAddress.getLoopbackAddress(), () -> {});
        }
        return ownSession;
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

    List<Worker> team() {
        return team;
    }

    /** Reads the clock. Called whenever the thread takes up new work, which is after that work has arrived. */
    public void wake() {
        nowNanos = System.nanoTime();
        node = currentNode.getAsInt();
    }

    /** Runs a task on this worker. Callable from any thread, like the two below. */
    public void execute(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException stopped) {
            // The member is closing, and the task's connection with it.
        }
    }

    /** Runs a task after the sockets have had their turn, so that work in many steps delays no request for long. */
    public void afterIo(Runnable task) {
        after(0, task);
    }

    /** Like {@link #afterIo}, but such tasks take turns: however many there are, one runs between two rounds of I/O. */
    void inTurn(Runnable slice) {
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

    @SuppressWarnings("FutureReturnValueIgnored") // The task's failure is logged.
    public void after(long millis, Runnable task) {
        schedule(millis, task);
    }

    /** Like {@link #after}, for a task that may be cancelled. Returns null if the worker has stopped. */
    @Nullable
    Future<?> schedule(long millis, Runnable task) {
        try {
            return loop.schedule(() -> Failures.guard(task), millis, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException stopped) {
            return null;
        }
    }

    /**
     * Decides how a shard is entered: by the worker that read the request, unless the shard's home is on another
     * socket. The choice never changes, so the requests for one key stay in order.
     */
    Worker enterer(Shard shard) {
        return delegates.length == 0 ? this : delegates[shard.number()];
    }
}
