package io.filbert.cluster.replication;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the bytes that the whole member has sent and must keep until they are acknowledged. A write is admitted while
 * any of the window is free, so that a large one is not starved, but large ones pass through admission one at a time.
 * Used from every thread.
 */
public final class SendWindow {
    private static final int LARGE_DIVISOR = 32;

    private final long limitBytes;
    private final Runnable wake;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicLong asideBytes = new AtomicLong();
    private final AtomicBoolean largeTurnTaken = new AtomicBoolean();
    private final AtomicBoolean awaited = new AtomicBoolean();

    /** {@code wake} runs, possibly under a shard lock, when there is room again after {@link #await}. */
    SendWindow(long limitBytes, Runnable wake) {
        this.limitBytes = limitBytes;
        this.wake = wake;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    /** The part of the used bytes that is on its way into backups' reserves. */
    long inFlightBytes() {
        return usedBytes.get() - asideBytes.get();
    }

    /** Counts used bytes that are not, being a copy's or refused; or with a negative number, ends that. */
    void setAside(long bytes) {
        asideBytes.addAndGet(bytes);
    }

    boolean isFull() {
        return usedBytes.get() >= limitBytes;
    }

    boolean isLarge(int bytes) {
        return bytes > limitBytes / LARGE_DIVISOR;
    }

    boolean takeLargeTurn() {
        return largeTurnTaken.compareAndSet(false, true);
    }

    void endLargeTurn() {
        largeTurnTaken.set(false);
        release(0);
    }

    void await() {
        awaited.set(true);
    }

    void charge(long bytes) {
        usedBytes.addAndGet(bytes);
    }

    void release(long bytes) {
        if (usedBytes.addAndGet(-bytes) < limitBytes && awaited.get() && awaited.getAndSet(false)) {
            wake.run();
        }
    }
}
