package io.filbert.client.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The threads on which users' code runs, so that it can never hold up the I/O thread. All end when they are idle. */
public final class Threads {
    private static final System.Logger LOG = System.getLogger("io.filbert.client");

    private static final String NAME_PREFIX = "filbert-client-";
    private static final int IDLE_SECONDS = 30;
    private static final int USUAL_CALLBACK_THREADS =
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    private static final int MAX_CALLBACK_THREADS = 256;
    private static final long STALL_MILLIS = 5;

    private static final int EVENT_THREADS = 4;
    private static final long MAX_EVENT_BYTES = 64 << 20;
    private static final int EVENT_OVERHEAD_BYTES = 200;

    private final EventLoop loop;
    private final Observer observer;
    private final ExecutorService pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, SECONDS, new SynchronousQueue<>(), named("callback"));

    /** Bounded by the calls in flight. */
    private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();

    private final AtomicInteger runners = new AtomicInteger();
    private final AtomicBoolean wakeScheduled = new AtomicBoolean();
    private final Runnable wake = this::wake;

    /** Confined to the I/O thread, like {@link #dropping}. */
    private boolean watching;

    private final ThreadPoolExecutor[] eventThreads = new ThreadPoolExecutor[EVENT_THREADS];
    private final AtomicLong eventBytes = new AtomicLong();
    private boolean dropping;
    private volatile boolean closed;

    Threads(EventLoop loop, Observer observer) {
        this.loop = loop;
        this.observer = observer;
        Arrays.setAll(
                eventThreads,
                i -> new ThreadPoolExecutor(0, 1, IDLE_SECONDS, SECONDS, new LinkedBlockingQueue<>(), named("event")));
    }

    /** Returns a future that a callback thread completes when the source has completed. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public CompletableFuture<@Nullable Void> completeLater(CompletableFuture<Void> source) {
        CompletableFuture<@Nullable Void> result = new CompletableFuture<>();
        source.whenComplete((done, failure) -> add(() -> complete(result, source, nothing -> null)));
        return result;
    }

    /** Passes on the outcome of a source that has completed. */
    static <S, T extends @Nullable Object> void complete(
            CompletableFuture<T> result, CompletableFuture<S> source, Function<S, T> decoder) {
        try {
            result.complete(decoder.apply(source.join()));
        } catch (CompletionException e) {
            result.completeExceptionally(e.getCause());
        } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
        }
    }

    /** Runs a listener after those of the same partition, or drops the event if too many wait. For the I/O thread. */
    public void deliver(Message event, Runnable listener) {
        deliver(event.reader.partition(), event.bytes.length, listener);
    }

    void deliver(int partition, int bytes, Runnable listener) {
        long cost = EVENT_OVERHEAD_BYTES + (long) bytes;
        if (eventBytes.get() >= MAX_EVENT_BYTES) {
            LOG.log(dropping ? Level.TRACE : Level.WARNING, "Dropping events, because the listeners are too slow");
            dropping = true;
            observer.eventDropped();
            return;
        }
        dropping &= eventBytes.getAndAdd(cost) > 0;
        eventThreads[Math.floorMod(partition, EVENT_THREADS)].execute(() -> {
            eventBytes.addAndGet(-cost);
            if (!closed) {
                runListener(listener);
            }
        });
    }

    static void runListener(Runnable listener) {
        try {
            listener.run();
        } catch (RuntimeException e) {
            LOG.log(Level.WARNING, "A listener has failed", e);
        }
    }

    static boolean isInCallback() {
        return Thread.currentThread().getName().equals(NAME_PREFIX + "callback");
    }

    static ThreadFactory named(String job) {
        return task -> {
            Thread thread = new FastThreadLocalThread(task, NAME_PREFIX + job);
            thread.setDaemon(true);
            return thread;
        };
    }

    void runBlocking(Runnable task) {
        pool.execute(task);
    }

    /** Called after the I/O thread has ended. The callbacks of the last calls still run. */
    void close() {
        closed = true;
        if (!callbacks.isEmpty()) {
            startRunner();
        }
        pool.shutdown();
        Arrays.stream(eventThreads).forEach(ExecutorService::shutdown);
    }

    /** The wake-up waits for the end of the I/O thread's turn, so that one serves all the replies of a read. */
    void add(Runnable callback) {
        callbacks.add(callback);
        if (closed) {
            runCallbacks();
        } else if (!wakeScheduled.get() && wakeScheduled.compareAndSet(false, true)) {
            try {
                loop.execute(wake);
            } catch (RejectedExecutionException e) {
                LOG.log(Level.TRACE, "Leaving a callback to close()", e);
            }
        }
    }

    private void wake() {
        wakeScheduled.set(false);
        if (runners.get() < USUAL_CALLBACK_THREADS && !callbacks.isEmpty()) {
            startRunner();
        }
        watch();
    }

    /** A callback may block, even for a later one. If the queue stands still, it gets one more thread. */
    @SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"})
    private void watch() {
        Runnable head = callbacks.peek();
        if (!watching && head != null && !loop.isShuttingDown()) {
            watching = true;
            loop.schedule(
                    () -> {
                        watching = false;
                        if (callbacks.peek() == head && runners.get() < MAX_CALLBACK_THREADS) {
                            startRunner();
                        }
                        watch();
                    },
                    STALL_MILLIS,
                    MILLISECONDS);
        }
    }

    private void startRunner() {
        runners.incrementAndGet();
        pool.execute(() -> {
            runCallbacks();
            // The last to leave looks once more, since a wake-up may just have counted on it.
            while (runners.decrementAndGet() < USUAL_CALLBACK_THREADS && !callbacks.isEmpty()) {
                runners.incrementAndGet();
                runCallbacks();
            }
        });
    }

    private void runCallbacks() {
        for (Runnable callback; (callback = callbacks.poll()) != null; ) {
            callback.run();
        }
    }
}
