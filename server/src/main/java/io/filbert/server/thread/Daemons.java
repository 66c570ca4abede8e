package io.filbert.server.thread;

import io.filbert.memory.Affinity;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Makes background threads of one name. A thread inherits the CPUs of the one that starts it, which is often a pinned
 * worker, so each of these first takes back all the process's CPUs.
 */
public record Daemons(String name) implements ThreadFactory {
    private static final long POLL_NANOS = 100_000;

    @Override
    public Thread newThread(Runnable work) {
        Thread thread = new Thread(
                () -> {
                    Affinity.unpin();
                    work.run();
                },
                name);
        thread.setDaemon(true);
        return thread;
    }

    public Thread start(Runnable work) {
        Thread thread = newThread(work);
        thread.start();
        return thread;
    }

    /** Wakes a thread that was told to stop, and waits for it. An interrupt would close a file that it is using. */
    public static void awaitEnd(Thread thread) {
        LockSupport.unpark(thread);
        while (thread.isAlive()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    /** Lets an executor finish its tasks, and returns whether it has done so in time. */
    public static boolean awaitEnd(ExecutorService executor, Duration maxWait) {
        executor.shutdown();
        try {
            return executor.awaitTermination(maxWait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
