package io.filbert.server.engine.executor;

import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Worker;
import io.filbert.server.thread.WakeBatch;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Work for one connection that any thread can hand to its worker. Tasks run in order and in groups, so that the replies
 * of a group share one write. Each task stands for a buffer or a lane, which bounds their number.
 */
final class Inbox {
    private static final int MAX_TASKS_PER_TURN = 1024;

    private final Worker worker;
    private final Runnable flush;
    private final Runnable schedule;
    private final Runnable drain = this::drain;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean scheduled = new AtomicBoolean();

    Inbox(Worker worker, Runnable flush) {
        this.worker = worker;
        this.flush = flush;
        schedule = () -> worker.execute(drain);
    }

    void post(Runnable task) {
        tasks.add(task);
        if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
            WakeBatch.wake(schedule);
        }
    }

    private void drain() {
        Runnable task;
        for (int done = 0; done < MAX_TASKS_PER_TURN && (task = tasks.poll()) != null; done++) {
            Failures.guard(task);
        }
        Failures.guard(flush);
        scheduled.set(false);
        if (!tasks.isEmpty() && scheduled.compareAndSet(false, true)) {
            worker.afterIo(drain);
        }
    }
}
