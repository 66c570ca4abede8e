package io.filbert.server.cluster;

import io.filbert.failure.Fatal;
import io.filbert.server.thread.Daemons;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one thread that runs the cluster's control plane. Whoever gives it tasks bounds their number. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures are logged by the tasks themselves.
final class ControlThread implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControlThread.class);
    private static final Duration MAX_CLOSE_WAIT = Duration.ofSeconds(5);

    private final ScheduledThreadPoolExecutor executor =
            new ScheduledThreadPoolExecutor(1, new Daemons("filbert-control"), new ThreadPoolExecutor.DiscardPolicy());

    /** Waits for a result of true, for at most so long. */
    static boolean await(CompletableFuture<Boolean> result, Duration maxWait) {
        return result.completeOnTimeout(false, maxWait.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(() -> guard(task));
    }

    /** Runs a task there and waits for it. Its exception is the caller's. */
    void call(Runnable task) {
        try {
            CompletableFuture.runAsync(task, executor).join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException refusal ? refusal : failure;
        }
    }

    void repeat(long pauseMillis, Runnable task) {
        executor.scheduleWithFixedDelay(() -> guard(task), pauseMillis, pauseMillis, TimeUnit.MILLISECONDS);
    }

    /** Waits for the running task, which may be using the store. */
    @Override
    public void close() {
        executor.shutdownNow();
        Daemons.awaitEnd(executor, MAX_CLOSE_WAIT);
    }

    boolean hasEnded() {
        return executor.isTerminated();
    }

    private static void guard(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            Fatal.stopIfFatal(failure);
            LOG.error("A task of the cluster's control plane failed", failure);
        }
    }
}
