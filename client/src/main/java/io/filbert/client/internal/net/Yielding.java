package io.filbert.client.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.Future;

/**
 * Lets a caller give its CPU to the other callers a few times before it sleeps. Where they outnumber the CPUs and replies
 * are quick, its reply is there by then, at half the cost of sleeping and being woken. Anywhere else it is a waste, so it
 * stops for a while whenever it fails too often.
 */
final class Yielding {
    private static final int MAX_YIELDS = 8;

    /** Longer than this, and the CPU has gone to a thread that a wake-up would have displaced. */
    private static final long MAX_NANOS = MILLISECONDS.toNanos(2);

    private static final int FULL_CREDIT = 512;
    private static final int FAILURE_COST = 4;
    private static final int CALLS_WITHOUT = 5000;

    /** Below 0, it counts the calls until the next try. Threads race for it, which only blurs the count. */
    private int credit = FULL_CREDIT;

    @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed depends on it.
    void until(Future<?> call) {
        int before = credit;
        if (before < 0) {
            credit = before == -1 ? FULL_CREDIT : before + 1;
            return;
        }
        long startNanos = System.nanoTime();
        for (int i = 0; i < MAX_YIELDS && !call.isDone(); i++) {
            Thread.yield();
        }
        int now = credit;
        if (now >= 0 && !(call.isDone() && System.nanoTime() - startNanos < MAX_NANOS)) {
            credit = now < FAILURE_COST ? -CALLS_WITHOUT : now - FAILURE_COST;
        } else if (now >= 0 && now < FULL_CREDIT) {
            credit = now + 1;
        }
    }
}
