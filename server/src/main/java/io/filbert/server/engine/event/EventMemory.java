package io.filbert.server.engine.event;

import io.filbert.server.sizing.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * The member-wide bound on events that wait for a commit or for a connection, and the count of those that were dropped.
 * Large events have an account of their own, so that a few of them cannot crowd out the rest. Thread-safe.
 */
final class EventMemory {
    static final int LARGE_BYTES = 1 << 20;

    /** With its frames, an event has to fit a reply's buffer and a link's queue. */
    final long maxEventBytes;

    /** For the events that wait for one connection. The event that crosses it is still admitted. */
    final long connectionLimitBytes;

    // The event that crosses its account's limit is still admitted.
    private final long smallLimitBytes;
    private final long largeLimitBytes;

    private final AtomicLong smallBytes = new AtomicLong();
    private final AtomicLong largeBytes = new AtomicLong();
    private final LongAdder dropped = new LongAdder();

    EventMemory(MemoryBudget shares) {
        maxEventBytes = shares.maxEventBytes();
        connectionLimitBytes = shares.eventBytesPerConnection();
        smallLimitBytes = shares.eventBytes();
        largeLimitBytes = shares.largeEventBytes();
    }

    boolean reserve(long bytes) {
        if (bytes > maxEventBytes) {
            return false;
        }
        if (accountFor(bytes).getAndAdd(bytes) >= (bytes > LARGE_BYTES ? largeLimitBytes : smallLimitBytes)) {
            release(bytes);
            return false;
        }
        return true;
    }

    void release(long bytes) {
        accountFor(bytes).addAndGet(-bytes);
    }

    /** Whether what is left should be kept for the connections that keep up. */
    boolean isScarce() {
        return smallBytes.get() > smallLimitBytes / 4 * 3;
    }

    long usedBytes() {
        return smallBytes.get() + largeBytes.get();
    }

    void countDropped() {
        dropped.increment();
    }

    long dropped() {
        return dropped.sum();
    }

    private AtomicLong accountFor(long bytes) {
        return bytes > LARGE_BYTES ? largeBytes : smallBytes;
    }
}
