package io.filbert.client.cp;

import io.filbert.client.DistributedObject;

/** A counter, with the calls of {@link java.util.concurrent.atomic.AtomicLong}. */
public interface IAtomicLong extends DistributedObject {
    /** Returns the value. */
    long get();

    /** Sets the value. */
    default void set(long value) {
        getAndSet(value);
    }

    /** Sets the value, and returns the one before. */
    long getAndSet(long value);

    /** Sets the value if it is the expected one, and returns whether it did. */
    boolean compareAndSet(long expected, long value);

    /** Adds to the value, and returns the result. */
    long addAndGet(long delta);

    /** Adds to the value, and returns the one before. */
    default long getAndAdd(long delta) {
        return addAndGet(delta) - delta;
    }

    /** Adds 1, and returns the result. */
    default long incrementAndGet() {
        return addAndGet(1);
    }

    /** Adds 1, and returns the value before. */
    default long getAndIncrement() {
        return getAndAdd(1);
    }

    /** Takes 1 away, and returns the result. */
    default long decrementAndGet() {
        return addAndGet(-1);
    }

    /** Takes 1 away, and returns the value before. */
    default long getAndDecrement() {
        return getAndAdd(-1);
    }
}
