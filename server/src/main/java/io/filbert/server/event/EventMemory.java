package io.filbert.server.event;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * The member-wide bound on events that wait for a commit or for a connection, and the count of those that were dropped.
 * Large events have an account of their own, so that a few of them cannot crowd out the rest. Thread-safe.
 */
final class EventMemory {
    /** For each account. The event that crosses it is still admitted. */
    static final long LIMIT_BYTES = 256 << 20;

    static final int LARGE_BYTES = 1 << 20;

    /** With its frames, an event has to fit a reply's buffer and a link's queue. */
    static final int MAX_EVENT_BYTES = 192 << 20;

    private final AtomicLong smallBytes = new AtomicLong();
    private final AtomicLong largeBytes = new AtomicLong();
    private final LongAdder dropped = new LongAdder();

    boolean reserve(long bytes) {
        if (bytes > MAX_EVENT_BYTES) {
            return false;
        }
        if (accountFor(bytes).getAndAdd(bytes) >= LIMIT_BYTES) {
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
        return smallBytes.get() > LIMIT_BYTES / 4 * 3;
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
