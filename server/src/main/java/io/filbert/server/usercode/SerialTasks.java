package io.filbert.server.usercode;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Runs tasks on a pool, one after another. Whoever gives it tasks bounds their number. Thread-safe. */
public final class SerialTasks implements Executor {
    private final Executor pool;
    private final Queue<Runnable> tasks = new ArrayDeque<>(0);

    public SerialTasks(Executor pool) {
        this.pool = pool;
    }

    @Override
    public synchronized void execute(Runnable task) {
        tasks.add(task);
        if (tasks.size() == 1) {
            pool.execute(() -> run(task));
        }
    }

    /** The next goes to the end of the pool's queue, so that a busy one shares the threads. */
    private void run(Runnable task) {
        try {
            task.run();
        } finally {
            synchronized (this) {
                tasks.remove();
                Runnable next = tasks.peek();
                if (next != null) {
                    pool.execute(() -> run(next));
                }
            }
        }
    }
}
