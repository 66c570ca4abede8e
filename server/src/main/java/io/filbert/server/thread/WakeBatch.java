package io.filbert.server.thread;

import java.util.ArrayList;
import java.util.List;

/**
 * Puts off the waking of other threads while one hands out a batch of work. A thread that is woken for the first piece
 * would find the lock still held, and then take the rest piece by piece.
 */
public final class WakeBatch {
    private static final ThreadLocal<WakeBatch> OF_THREAD = new ThreadLocal<>();

    private final List<Runnable> wakes = new ArrayList<>();

    private WakeBatch() {}

    /** From now on, this thread's wakes wait for {@link #flush}. */
    public static WakeBatch forThisThread() {
        WakeBatch batch = new WakeBatch();
        OF_THREAD.set(batch);
        return batch;
    }

    /** Runs it at once, unless this thread has a batch. */
    public static void wake(Runnable wake) {
        WakeBatch batch = OF_THREAD.get();
        if (batch == null) {
            wake.run();
        } else {
            batch.wakes.add(wake);
        }
    }

    public void flush() {
        wakes.forEach(Runnable::run);
        wakes.clear();
    }
}
