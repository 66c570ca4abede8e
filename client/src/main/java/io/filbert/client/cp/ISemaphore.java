package io.filbert.client.cp;

import io.filbert.client.DistributedObject;
import java.util.concurrent.TimeUnit;

/**
 * A number of permits. A thread can release only those that it has acquired, and those of a client that stays silent go back
 * by themselves. Neither holds for a semaphore that the members' files call {@code jdk-compatible}.
 */
public interface ISemaphore extends DistributedObject {
    /** Sets the permits unless that has been done, and returns whether it did. */
    boolean init(int permits);

    /** Takes a permit, waiting for as long as that takes. */
    default void acquire() throws InterruptedException {
        acquire(1);
    }

    /** Takes permits, waiting for as long as that takes. */
    void acquire(int permits) throws InterruptedException;

    /** Takes a permit if there is one, and returns whether it did. */
    default boolean tryAcquire() {
        return tryAcquire(1);
    }

    /** Takes permits if there are so many, and returns whether it did. */
    boolean tryAcquire(int permits);

    /** Takes a permit if one comes in time, and returns whether it did. */
    default boolean tryAcquire(long time, TimeUnit unit) throws InterruptedException {
        return tryAcquire(1, time, unit);
    }

    /** Takes permits if so many come in time, and returns whether it did. */
    boolean tryAcquire(int permits, long time, TimeUnit unit) throws InterruptedException;

    /** Gives a permit back. */
    default void release() {
        release(1);
    }

    /** Gives permits back. */
    void release(int permits);

    /** Returns how many are free. */
    int availablePermits();

    /** Takes all that are free, and returns their number. */
    int drainPermits();

    /** Adds permits. */
    void increasePermits(int increase);

    /** Takes permits away without waiting. */
    void reducePermits(int reduction);
}
