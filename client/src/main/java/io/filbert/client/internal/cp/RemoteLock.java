package io.filbert.client.internal.cp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.client.cp.FencedLock;
import io.filbert.client.cp.LockOwnershipLostException;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.SessionExpiredException;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;

/** A {@link FencedLock}. */
final class RemoteLock extends CpObject implements FencedLock {
    record Holder(Group group, String lock, long thread) {}

    private record Ownership(long fence, int holds, boolean isMine) {}

    /** The session in which each holds its lock. All handles share it. */
    private final Map<Holder, Long> holders;

    RemoteLock(ObjectCalls calls, Group group, Map<Holder, Long> holders) {
        super(calls, group);
        this.holders = holders;
    }

    @Override
    public void lock() {
        lockAndGetFence();
    }

    @Override
    public long lockAndGetFence() {
        long fence = acquire(MessageType.FENCED_LOCK_LOCK, Long.MAX_VALUE, fixed -> {});
        if (fence == INVALID_FENCE) {
            throw tooManyHolds();
        }
        return fence;
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        if (!tryLock(Long.MAX_VALUE, NANOSECONDS)) {
            throw tooManyHolds();
        }
    }

    @Override
    public boolean tryLock() {
        return tryLockAndGetFence() != INVALID_FENCE;
    }

    @Override
    public long tryLockAndGetFence() {
        return tryWithin(0);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return tryLockAndGetFence(time, unit) != INVALID_FENCE;
    }

    @Override
    public long tryLockAndGetFence(long time, TimeUnit unit) throws InterruptedException {
        long timeoutNanos = holders.containsKey(me()) ? 0 : unit.toNanos(time);
        Long fence = ObjectCalls.<Long>interruptibly(timeoutNanos, millis -> {
            long given = tryWithin(millis);
            return given == INVALID_FENCE ? null : given;
        });
        return fence == null ? INVALID_FENCE : fence;
    }

    @Override
    public void unlock() {
        long session = group.currentSession();
        requireNotLost(session);
        if (session == Group.NO_SESSION) {
            throw notHeld();
        }
        try {
            Call call = ofThread(MessageType.FENCED_LOCK_UNLOCK, session, ObjectCalls.thread(), fixed -> {});
            if (!Invoker.join(invoker.startAtOnce(call)).isTrue()) {
                holders.remove(me());
            }
        } catch (SessionExpiredException e) {
            group.expired(session);
            requireNotLost(Group.NO_SESSION);
            throw notHeld();
        }
    }

    @Override
    public long getFence() {
        Ownership ownership = ownership();
        if (!ownership.isMine) {
            throw notHeld();
        }
        return ownership.fence;
    }

    @Override
    public boolean isLocked() {
        return ownership().fence != INVALID_FENCE;
    }

    @Override
    public boolean isLockedByCurrentThread() {
        return ownership().isMine;
    }

    @Override
    public int getLockCount() {
        return ownership().holds;
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A FencedLock has no conditions");
    }

    private long tryWithin(long millis) {
        return acquire(MessageType.FENCED_LOCK_TRY_LOCK, millis, fixed -> fixed.putLong(millis));
    }

    /** A session that has expired is replaced, unless this thread held the lock in it. */
    private long acquire(MessageType type, long waitMillis, Consumer<MessageWriter> more) {
        while (true) {
            long session = group.session();
            requireNotLost(session);
            try {
                // It goes past the bound on calls in flight, which may be full of calls that wait for this thread.
                Call call =
                        ofThread(type, session, ObjectCalls.thread(), more).mayWait(MILLISECONDS.toNanos(waitMillis));
                long fence = Invoker.join(invoker.startAtOnce(call)).reader.fixedLong(0);
                if (fence != INVALID_FENCE) {
                    holders.put(me(), session);
                }
                return fence;
            } catch (SessionExpiredException e) {
                group.expired(session);
            }
        }
    }

    /** The reply is {@code | fence: 8 | holds: 4 | session: 8 | thread: 8 |}. */
    private Ownership ownership() {
        MessageReader reply = invoker.call(read(MessageType.FENCED_LOCK_GET_LOCK_OWNERSHIP)).reader;
        long fence = reply.fixedLong(0);
        long session = group.currentSession();
        boolean isMine =
                fence != INVALID_FENCE && reply.fixedLong(12) == session && reply.fixedLong(20) == ObjectCalls.thread();
        requireNotLost(isMine ? session : Group.NO_SESSION);
        return new Ownership(fence, reply.fixedInt(Long.BYTES), isMine);
    }

    /** Tells a thread once that it has held the lock in another session than this. */
    private void requireNotLost(long session) {
        Long heldIn = holders.get(me());
        if (heldIn != null && heldIn != session) {
            holders.remove(me());
            throw new LockOwnershipLostException(
                    "This thread has lost the lock " + calls.name + ", since its session has ended");
        }
    }

    private Holder me() {
        return new Holder(group, calls.name, ObjectCalls.thread());
    }

    private IllegalMonitorStateException notHeld() {
        return new IllegalMonitorStateException("This thread does not hold the lock " + calls.name);
    }

    private IllegalMonitorStateException tooManyHolds() {
        return new IllegalMonitorStateException(
                "This thread holds the lock " + calls.name + " as often as its settings allow");
    }
}
