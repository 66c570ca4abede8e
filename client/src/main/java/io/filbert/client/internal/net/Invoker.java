package io.filbert.client.internal.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.FilbertException;
import io.filbert.client.Member;
import io.filbert.client.OutcomeUnknownException;
import io.filbert.protocol.HostPort;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sees each call through to a reply or a failure: bounds the calls in flight, and decides what is sent again. The public
 * methods are for any thread but the I/O thread, and the others for that alone.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Invoker {
    private static final System.Logger LOG = System.getLogger("io.filbert.client");
    private static final long TICK_MILLIS = 50;

    /** So that replies are read while callers keep the queue full. */
    private static final int MAX_CALLS_PER_TURN = 4096;

    private static final int MAX_RETRY_PAUSE_SHIFT = 9;

    public final Observer observer;
    public final ClusterSchemas schemas = new ClusterSchemas(this);
    public final Subscriptions subscriptions;
    public final Threads threads;
    public final ClusterListeners clusterListeners;

    final UUID clientId = UUID.randomUUID();
    final NetworkSettings settings;
    final EventLoop loop;
    final Connections connections;

    /** One count for all connections, since a key's owner knows a call that waits by its client and this id. */
    long lastCorrelationId;

    private final EventLoopGroup group =
            new MultiThreadIoEventLoopGroup(1, Threads.named("io"), NioIoHandler.newFactory());
    private final InFlight inFlight;
    private final Submissions submitted = new Submissions(this::sendSubmittedSoon);

    /** The calls that wait for a connection. */
    private final Queue<Call> waiting = new ArrayDeque<>();

    /** The calls that wait for their next attempt. */
    private final Set<Call> pausing = new HashSet<>();

    private volatile boolean closed;

    private Invoker(NetworkSettings settings, Observer observer) {
        this.settings = settings;
        this.observer = observer;
        loop = group.next();
        inFlight = new InFlight(settings);
        threads = new Threads(loop, observer);
        clusterListeners = new ClusterListeners(threads);
        connections = new Connections(this);
        subscriptions = new Subscriptions(this);
    }

    public static Invoker connect(NetworkSettings settings, Observer observer) {
        Invoker invoker = new Invoker(settings, observer);
        invoker.loop.scheduleWithFixedDelay(invoker::tick, 0, TICK_MILLIS, MILLISECONDS);
        try {
            join(invoker.connections.started);
        } catch (RuntimeException e) {
            invoker.close();
            throw e;
        }
        observer.started(() -> invoker.connections.readyCount, invoker.inFlight::used);
        return invoker;
    }

    public int partitionCount() {
        return connections.partitionCount;
    }

    /** Of the cluster that the client has last connected to. */
    public UUID clusterId() {
        return connections.clusterId;
    }

    public Set<UUID> memberIds() {
        return connections.members.keySet();
    }

    public List<Member> members() {
        return ClusterListeners.membersOf(connections.members);
    }

    /** Has the I/O thread run a short task later, unless the client has been closed by then. For any thread. */
    public void after(long millis, Runnable task) {
        post(() -> loop.schedule(
                () -> {
                    if (!closed) {
                        task.run();
                    }
                },
                millis,
                MILLISECONDS));
    }

    /** Says that this thread has taken or given up a hold on a lock. */
    public void countHolds(int change) {
        inFlight.countHolds(change);
    }

    /** Sends a call and waits for its reply. */
    public Message call(Call call) {
        return await(start(call));
    }

    /** Sends a call, once the bound has room for it. */
    public Call start(Call call) {
        call.permits = acquire(call);
        return startAtOnce(call);
    }

    /** Sends a call past the bound. Those that fill it may be waiting for this one, as for an unlock. */
    public Call startAtOnce(Call call) {
        checkOpen();
        call.request.endMessage();
        call.deadlineNanos =
                call.startNanos + call.waitNanos + settings.callTimeout().toNanos();
        submitted.add(call);
        return call;
    }

    /** Sends a call, and has a callback thread decode the reply. It counts as in flight until then. */
    public <T extends @Nullable Object> CompletableFuture<T> async(Call call, Function<Message, T> decoder) {
        int held = acquire(call);
        CompletableFuture<T> result = new CompletableFuture<>();
        call.callback = () -> {
            inFlight.release(held);
            Threads.complete(result, call, decoder);
        };
        startAtOnce(call);
        return result;
    }

    public Message await(Call call) {
        try {
            return submitted.await(call);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            String text = "Interrupted while waiting for " + call.type.label();
            throw call.isRepeatable()
                    ? new FilbertException(text, e)
                    : new OutcomeUnknownException(text + ", which may still happen");
        } catch (ExecutionException e) {
            throw inCaller(e);
        }
    }

    /** Waits through interrupts, for something that ends by itself. */
    public static <T extends @Nullable Object> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw inCaller(e);
        }
    }

    /** Gives the cause of a failure the stack of the thread that has waited for it. */
    public static RuntimeException inCaller(Exception wrapper) {
        return (RuntimeException) requireNonNull(wrapper.getCause()).fillInStackTrace();
    }

    public void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The client is closed");
        }
    }

    public synchronized void close() {
        if (!closed) {
            closed = true;
            post(() -> {
                connections.closeAll();
                waiting.addAll(pausing);
                pausing.clear();
                sendWaiting();
                subscriptions.connectionsChanged();
            });
            group.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(2, SECONDS);
            threads.close();
            observer.closed();
            clusterListeners.closed();
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** Runs a task on the I/O thread, or returns false if that has ended. */
    boolean post(Runnable task) {
        try {
            loop.execute(task);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    void answered(Call call, Message reply, @Nullable RemoteError error) {
        if (error == null) {
            end(call, reply, null);
        } else if (error.isInDoubt()) {
            lost(call, error.toString());
        } else if (error.isNotExecuted() && !call.pinned) {
            retry(call, error.toString());
        } else {
            end(call, null, error.toException());
        }
    }

    /** The call was sent, and no answer will come. */
    void lost(Call call, String reason) {
        call.inDoubt = true;
        if (call.isRepeatable() && !call.pinned) {
            retry(call, reason);
        } else {
            end(call, null, call.failure(reason));
        }
    }

    void timedOut(Call call, HostPort member) {
        call.inDoubt = true;
        end(
                call,
                null,
                call.failure("no answer from " + member + " in "
                        + NANOSECONDS.toMillis(System.nanoTime() - call.startNanos) + " ms"));
    }

    void connectionsChanged() {
        subscriptions.connectionsChanged();
        post(this::sendWaiting);
    }

    private int acquire(Call call) {
        checkOpen();
        return inFlight.acquire(call);
    }

    private void sendSubmittedSoon() {
        if (!post(this::sendSubmitted)) {
            // The client is closed, so this only fails them.
            sendSubmitted();
        }
    }

    private void sendSubmitted() {
        submitted.beginTaking();
        long nowNanos = System.nanoTime();
        int count = 0;
        for (Call call; (count < MAX_CALLS_PER_TURN || closed) && (call = submitted.take()) != null; count++) {
            if (!closed && !waiting.isEmpty()) {
                // It must not pass an earlier call for its key.
                waiting.add(call);
            } else {
                send(call, nowNanos);
            }
        }
        if (!closed) {
            connections.flush();
        }
        if (count == MAX_CALLS_PER_TURN) {
            submitted.signalIfAny();
        }
    }

    private void send(Call call, long nowNanos) {
        Connection connection = closed ? null : connections.route(call.partition);
        if (closed) {
            end(call, null, call.failure("the client was closed"));
        } else if (nowNanos - call.deadlineNanos > 0
                || (connection == null
                        && nowNanos - call.sinceNanos > settings.callTimeout().toNanos())) {
            end(
                    call,
                    null,
                    call.failure(
                            connection == null
                                    ? connections.whyNoConnection()
                                    : "its time ran out before it could be sent"));
        } else if (connection == null) {
            waiting.add(call);
        } else {
            try {
                connection.write(call);
            } catch (OutOfMemoryError e) {
                end(call, null, call.failure("there is no memory for its bytes"));
            }
        }
    }

    private void sendWaiting() {
        long nowNanos = System.nanoTime();
        for (int left = waiting.size(); left > 0; left--) {
            send(waiting.remove(), nowNanos);
        }
        connections.flush();
    }

    private void retry(Call call, String reason) {
        long pauseNanos = MILLISECONDS.toNanos(1L << Math.min(call.attempts++, MAX_RETRY_PAUSE_SHIFT));
        call.sinceNanos = System.nanoTime();
        if (closed || call.sinceNanos + pauseNanos - call.deadlineNanos > 0) {
            end(call, null, call.failure(reason));
            return;
        }
        observer.retried();
        pausing.add(call);
        loop.schedule(
                () -> {
                    if (pausing.remove(call)) {
                        waiting.add(call);
                        if (connections.route(call.partition) != null) {
                            sendWaiting();
                        }
                    }
                },
                pauseNanos,
                NANOSECONDS);
    }

    private void tick() {
        try {
            submitted.signalIfAny();
            connections.tick(System.nanoTime());
            sendWaiting();
            subscriptions.advance();
        } catch (RuntimeException | OutOfMemoryError e) {
            // It would end all later ticks, and so all time-outs.
            LOG.log(Level.ERROR, "The client's timer has failed", e);
        }
    }

    private void end(Call call, @Nullable Message reply, @Nullable RuntimeException failure) {
        if (call.beforeEnd != null) {
            call.beforeEnd.accept(reply);
        }
        inFlight.release(call.permits);
        try {
            if (!call.pinned) {
                observer.callEnded(call, failure);
            }
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "The meter registry has failed", e);
        }
        submitted.completing(call);
        if (failure == null) {
            call.complete(reply);
        } else {
            call.completeExceptionally(failure);
        }
        if (call.callback != null) {
            threads.add(call.callback);
        }
    }
}
