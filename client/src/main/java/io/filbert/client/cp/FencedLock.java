package io.filbert.client.cp;

import io.filbert.client.DistributedObject;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/**
 * A reentrant lock whose every new holder gets a higher number, its <em>fence</em>. The cluster takes the lock from a client
 * that stays silent, which may not notice in time. So give the fence to whatever the lock protects, and have that refuse a
 * lower one than it has seen. A thread that has lost the lock gets a {@link LockOwnershipLostException} from its next call.
 * There are no conditions.
 */
public interface FencedLock extends Lock, DistributedObject {
    /** Stands for no fence. */
    long INVALID_FENCE = 0;

    /** Like {@link #lock}, and returns the fence. */
    long lockAndGetFence();

    /** Like {@link #tryLock()}, and returns the fence or {@link #INVALID_FENCE}. */
    long tryLockAndGetFence();

    /** Like {@link #tryLock(long, TimeUnit)}, and returns the fence or {@link #INVALID_FENCE}. */
    long tryLockAndGetFence(long time, TimeUnit unit) throws InterruptedException;

    /** Returns the fence, or throws {@link IllegalMonitorStateException} if this thread does not hold the lock. */
    long getFence();

    /** Returns whether anybody holds it. */
    boolean isLocked();

    /** Returns whether this thread holds it. */
    boolean isLockedByCurrentThread();

    /** Returns how many holds its holder has, whoever that is. */
    int getLockCount();
}
