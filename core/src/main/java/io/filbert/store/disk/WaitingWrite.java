package io.filbert.store.disk;

import java.util.function.LongSupplier;

/**
 * The largest write that waits for memory, so that those who free memory free enough for it. A write renews its demand
 * with each try, and nobody has to withdraw one. Thread-safe; a race only delays a write by a try.
 */
public final class WaitingWrite {
    private static final long LIFETIME_MILLIS = 50;

    private final LongSupplier clock;
    private volatile long bytes;
    private volatile long untilMillis;

    public WaitingWrite(LongSupplier clock) {
        this.clock = clock;
    }

    /** 0 if nothing waits, and the clock is then not read. */
    public long bytes() {
        if (bytes != 0 && clock.getAsLong() > untilMillis) {
            bytes = 0;
        }
        return bytes;
    }

    public void raiseTo(long wantedBytes) {
        if (wantedBytes >= bytes()) {
            untilMillis = clock.getAsLong() + LIFETIME_MILLIS;
            bytes = wantedBytes;
        }
    }

    /** Says that a write has found room. If it is as large as the one that waits, it is taken to be that one. */
    public void noteStored(long storedBytes) {
        long wantedBytes = bytes;
        if (wantedBytes != 0 && storedBytes >= wantedBytes) {
            bytes = 0;
        }
    }
}
