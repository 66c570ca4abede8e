package io.filbert.e2e.harness;

import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs a task on several threads at once. */
public final class Threads {
    /** The work of one thread. */
    public interface Task {
        void run(int thread) throws Exception;
    }

    private Threads() {}

    /** Returns when all threads are done. The first failure is thrown, and interrupts the other threads. */
    public static void inParallel(int count, Task task) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(count);
        try {
            var results = new ExecutorCompletionService<Integer>(pool);
            for (int i = 0; i < count; i++) {
                int thread = i;
                var unused = results.submit(() -> {
                    task.run(thread);
                    return thread;
                });
            }
            for (int i = 0; i < count; i++) {
                results.take().get();
            }
        } finally {
            pool.shutdownNow();
        }
    }
}
