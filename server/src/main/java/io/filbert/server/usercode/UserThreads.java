package io.filbert.server.usercode;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.memory.HeapShare;
import java.io.ObjectInputFilter;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** A pool for user code. Its threads end when idle, and whoever gives it tasks bounds their number. */
final class UserThreads extends ThreadPoolExecutor {
    private static final long IDLE_SECONDS = 60;

    // A few bytes of a stream must not be able to take the heap or the stack.
    private static final int MAX_DEPTH = 500;
    private static final long MAX_ARRAY_BYTES = HeapShare.of(128 << 20);

    /** Completed by the last thread, once the pool is shut down. */
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private static final class UserThread extends Thread {
        UserThread(Runnable task, String name) {
            super(task, name);
        }
    }

    UserThreads(String name, int count, ClassLoader loader) {
        this(name, count, count, new LinkedBlockingQueue<>(), loader);
    }

    /** A pool that has a thread for each task. */
    UserThreads(String name, ClassLoader loader) {
        this(name, 0, Integer.MAX_VALUE, new SynchronousQueue<>(), loader);
    }

    private UserThreads(String name, int kept, int most, BlockingQueue<Runnable> queue, ClassLoader loader) {
        super(kept, most, IDLE_SECONDS, SECONDS, queue, new DiscardPolicy());
        AtomicInteger made = new AtomicInteger();
        setThreadFactory(task -> {
            Thread thread = new UserThread(task, name + "-" + made.incrementAndGet());
            thread.setDaemon(true);
            thread.setContextClassLoader(loader);
            return thread;
        });
        allowCoreThreadTimeOut(true);
    }

    @Override
    protected void terminated() {
        ended.complete(true);
    }

    static boolean isCurrent() {
        return Thread.currentThread() instanceof UserThread;
    }

    /** Bounds Java deserialization on these threads, unless the operator has set {@code jdk.serialFilter}. */
    static synchronized void boundDeserialization() {
        if (ObjectInputFilter.Config.getSerialFilter() == null) {
            ObjectInputFilter.Config.setSerialFilter(step -> isCurrent() && isExcessive(step)
                    ? ObjectInputFilter.Status.REJECTED
                    : ObjectInputFilter.Status.UNDECIDED);
        }
    }

    private static boolean isExcessive(ObjectInputFilter.FilterInfo step) {
        int itemBytes = step.serialClass() == byte[].class ? 1 : Long.BYTES;
        return step.depth() > MAX_DEPTH || step.arrayLength() * itemBytes > MAX_ARRAY_BYTES;
    }
}
