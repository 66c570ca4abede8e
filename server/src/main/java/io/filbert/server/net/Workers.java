package io.filbert.server.net;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.Affinity;
import io.filbert.memory.PageHeap;
import io.filbert.memory.WorkerPlacement;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Worker;
import io.filbert.server.thread.Daemons;
import io.filbert.store.Shard;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** The event loops that serve requests, each pinned as planned and each with its {@link Worker}. */
public final class Workers implements AutoCloseable {
    /** What belongs to one event loop. */
    record Seat(Worker worker, ReadBuffer readBuffer) {}

    private static final long MAX_LULL_WAIT_NANOS = 300_000;

    private final List<WorkerPlacement.Worker> plan;
    private final EventLoopGroup group;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<Worker> workers = new ArrayList<>();
    private final IdentityHashMap<EventExecutor, Seat> seats = new IdentityHashMap<>();

    private final FastThreadLocal<Worker> current = new FastThreadLocal<>();

    public Workers(List<WorkerPlacement.Worker> plan) {
        this.plan = plan;
        ThreadFactory named = new DefaultThreadFactory("filbert-worker");
        ThreadFactory remembered = task -> {
            Thread thread = named.newThread(task);
            threads.add(thread);
            return thread;
        };
        IoHandlerFactory transport = Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
        group = new MultiThreadIoEventLoopGroup(plan.size(), remembered, transport) {
            @Override
            protected IoEventLoop newChild(Executor executor, IoHandlerFactory handlers, Object... unused) {
                return new Loop(this, executor, handlers);
            }
        };
    }

    /**
     * Starts the threads. Each pins itself first, so that its buffers are on its own node.
     *
     * @param stayAtHome whether a shard is entered only by workers on its home node
     * @param manyNodes whether an unpinned worker has to ask which node it is on
     */
    public void start(Engine engine, boolean stayAtHome, boolean manyNodes) {
        for (EventExecutor loop : group) {
            WorkerPlacement.Worker place = plan.get(workers.size());
            int home = place.homeNode();
            int onlyNode = Affinity.currentNode();
            IntSupplier node =
                    home != PageHeap.ANY_NODE ? () -> home : manyNodes ? Affinity::currentNode : () -> onlyNode;
            Seat seat = loop.submit(() -> {
                        if (!place.cpus().isEmpty()) {
                            Affinity.pin(place.cpus());
                        }
                        current.set(new Worker(engine, new LoopScheduler(loop), node));
                        return new Seat(current(), new ReadBuffer(engine.budget()));
                    })
                    .syncUninterruptibly()
                    .getNow();
            seats.put(loop, seat);
            workers.add(seat.worker);
        }
        workers.forEach(worker -> worker.setTeam(workers));
        List<Shard> shards = engine.store().shards();
        for (int i = 0; stayAtHome && i < workers.size(); i++) {
            int own = i;
            workers.get(i)
                    .delegateTo(shards.stream()
                            .map(shard -> isAtHome(own, shard) ? workers.get(own) : atHome(shard, own))
                            .toArray(Worker[]::new));
        }

        engine.start(
                all(),
                shard -> atHome(shard, (int) shards.subList(0, shard.number()).stream()
                        .filter(other -> other.homeNode() == shard.homeNode())
                        .count()));
    }

    public List<Worker> all() {
        return List.copyOf(workers);
    }

    public String transportName() {
        return Epoll.isAvailable() ? "epoll" : "NIO";
    }

    /** The worker whose thread this is. */
    public Worker current() {
        return requireNonNull(current.get());
    }

    /**
     * On a worker, runs a task once a round of I/O has brought no request, or after a few tenths of a millisecond. On any
     * other thread it runs at once.
     */
    public void atLull(Runnable task) {
        Worker worker = current.getIfExists();
        if (worker == null) {
            task.run();
        } else {
            awaitLull(worker, worker.nowNanos + MAX_LULL_WAIT_NANOS, task);
        }
    }

    /** Spreads work for partitions over the workers. */
    public Worker forPartition(int partition) {
        return workers.get(partition % workers.size());
    }

    public EventLoopGroup group() {
        return group;
    }

    public Class<? extends SocketChannel> channelClass() {
        return Epoll.isAvailable() ? EpollSocketChannel.class : NioSocketChannel.class;
    }

    Class<? extends ServerChannel> serverChannelClass() {
        return Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class;
    }

    Seat seatOf(EventLoop loop) {
        return requireNonNull(seats.get(loop));
    }

    /** From now on no byte leaves any socket. It does not wait for the workers. */
    public void cutOff() {
        group.forEach(loop -> ((Loop) loop).cutOff());
    }

    /** Closes all connections and waits for the threads to end. */
    @Override
    public void close() {
        group.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
        // A thread gives its cache of buffers back after its loop has ended.
        threads.forEach(Daemons::awaitEnd);
        for (Seat seat : seats.values()) {
            seat.readBuffer.release();
            seat.worker.outbox.release();
        }
        seats.clear();
    }

    /** A worker reads the clock whenever it takes up work. */
    private static void awaitLull(Worker worker, long deadlineNanos, Runnable task) {
        long lastWorkNanos = worker.nowNanos;
        worker.afterIo(() -> {
            if (worker.nowNanos == lastWorkNanos || worker.nowNanos - deadlineNanos >= 0) {
                task.run();
            } else {
                awaitLull(worker, deadlineNanos, task);
            }
        });
    }

    /** One of the workers on the shard's home node; the same {@code turn} gives the same one. */
    private Worker atHome(Shard shard, int turn) {
        int[] candidates = IntStream.range(0, workers.size())
                .filter(worker -> isAtHome(worker, shard))
                .toArray();
        return workers.get(candidates[turn % candidates.length]);
    }

    private boolean isAtHome(int worker, Shard shard) {
        return shard.homeNode() == PageHeap.ANY_NODE
                || shard.homeNode() == plan.get(worker).homeNode();
    }
}
