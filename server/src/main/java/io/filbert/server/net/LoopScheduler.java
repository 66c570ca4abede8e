package io.filbert.server.net;

import io.filbert.server.engine.Scheduler;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** An event loop as a worker's scheduler. A task that it rejects is dropped, since the member is closing then. */
record LoopScheduler(ScheduledExecutorService loop) implements Scheduler {
    @Override
    public void execute(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException stopped) {
            // The task's connection is closing too.
        }
    }

    @Override
    public Runnable schedule(long millis, Runnable task) {
        try {
            Future<?> timer = loop.schedule(task, millis, TimeUnit.MILLISECONDS);
            return () -> timer.cancel(false);
        } catch (RejectedExecutionException stopped) {
            return () -> {};
        }
    }
}
