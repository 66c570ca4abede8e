package io.filbert.client.cp;

/**
 * Counters, references, locks, semaphores and latches that stay right through splits. A name may end in {@code @group}. One
 * that has been destroyed cannot be used again. A call that waits notices an interrupt within a second.
 */
public interface CPSubsystem {
    /** Returns the counter of this name, which begins at 0. */
    IAtomicLong getAtomicLong(String name);

    /** Returns the reference of this name, which begins as null. */
    <E> IAtomicReference<E> getAtomicReference(String name);

    /** Returns the lock of this name. */
    FencedLock getLock(String name);

    /** Returns the semaphore of this name. */
    ISemaphore getSemaphore(String name);

    /** Returns the latch of this name. */
    ICountDownLatch getCountDownLatch(String name);
}
