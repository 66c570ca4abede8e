package io.filbert.client.internal.cp;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.client.cp.ISemaphore;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.net.SessionExpiredException;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** An {@link ISemaphore}. */
final class RemoteSemaphore extends CpObject implements ISemaphore {
    private final boolean hasSessions;

    RemoteSemaphore(ObjectCalls calls, Group group, boolean hasSessions) {
        super(calls, group);
        this.hasSessions = hasSessions;
    }

    @Override
    public boolean init(int permits) {
        require(permits >= 0, "permits must not be negative");
        return calls.isTrue(call(MessageType.SEMAPHORE_INIT, fixed -> fixed.putInt(permits)));
    }

    @Override
    public void acquire(int permits) throws InterruptedException {
        tryAcquire(permits, Long.MAX_VALUE, NANOSECONDS);
    }

    @Override
    public boolean tryAcquire(int permits) {
        return acquireWithin(permits, 0);
    }

    @Override
    public boolean tryAcquire(int permits, long time, TimeUnit unit) throws InterruptedException {
        return ObjectCalls.untilTrue(unit.toNanos(time), millis -> acquireWithin(permits, millis));
    }

    @Override
    public void release(int permits) {
        require(permits > 0, "permits must be positive");
        long session = hasSessions ? group.session() : Group.NO_SESSION;
        try {
            Invoker.join(invoker.startAtOnce(
                    ofThread(MessageType.SEMAPHORE_RELEASE, session, thread(), fixed -> fixed.putInt(permits))));
        } catch (SessionExpiredException e) {
            group.expired(session);
            throw new IllegalStateException(
                    "The cluster has taken this client's permits of " + calls.name + " back", e);
        }
    }

    @Override
    public int availablePermits() {
        return calls.intOf(read(MessageType.SEMAPHORE_AVAILABLE_PERMITS));
    }

    @Override
    public int drainPermits() {
        return send(MessageType.SEMAPHORE_DRAIN, 0, fixed -> {}).reader.fixedInt(0);
    }

    @Override
    public void increasePermits(int increase) {
        require(increase >= 0, "increase must not be negative");
        change(increase);
    }

    @Override
    public void reducePermits(int reduction) {
        require(reduction >= 0, "reduction must not be negative");
        change(-reduction);
    }

    private void change(int delta) {
        if (delta != 0) {
            send(MessageType.SEMAPHORE_CHANGE, 0, fixed -> fixed.putInt(delta));
        }
    }

    private boolean acquireWithin(int permits, long millis) {
        require(permits > 0, "permits must be positive");
        return send(
                        MessageType.SEMAPHORE_ACQUIRE,
                        millis,
                        fixed -> fixed.putInt(permits).putLong(millis))
                .isTrue();
    }

    /** A session that has expired is replaced. */
    private Message send(MessageType type, long waitMillis, Consumer<MessageWriter> more) {
        while (true) {
            long session = hasSessions ? group.session() : Group.NO_SESSION;
            try {
                return calls.waitOut(ofThread(type, session, thread(), more), waitMillis);
            } catch (SessionExpiredException e) {
                group.expired(session);
            }
        }
    }

    private long thread() {
        return hasSessions ? ObjectCalls.thread() : group.uniqueThread();
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
