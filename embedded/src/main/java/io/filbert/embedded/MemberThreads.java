package io.filbert.embedded;

import io.filbert.failure.Fatal;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The threads of one member. A group gets their uncaught errors without a handler for the whole JVM, and can list them.
 *
 * <p>It is never destroyed, because a pool that user code has made on one of these threads would then fail to grow.
 */
final class MemberThreads extends ThreadGroup {
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Null after the end, since Java 17 keeps every group. */
    private volatile @Nullable Consumer<Throwable> onFatal;

    MemberThreads(Consumer<Throwable> onFatal) {
        super("filbert");
        this.onFatal = onFatal;
    }

    /** The group also has the threads that user code starts, and those of a client that it has made. */
    @SuppressWarnings("ReferenceEquality")
    boolean isOfMember(Thread thread) {
        return thread.getThreadGroup() == this
                && thread.getName().startsWith("filbert-")
                && !thread.getName().startsWith("filbert-client");
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        Consumer<Throwable> handler = onFatal;
        if (!isOfMember(thread)) {
            super.uncaughtException(thread, thrown);
        } else if (handler != null && Fatal.isFatal(thrown)) {
            handler.accept(thrown);
        } else {
            LoggerFactory.getLogger(Filbert.class).error("The thread {} has failed", thread.getName(), thrown);
        }
    }

    /** Waits for the threads of a member that has been closed. Only user code that ignores interrupts can outlast this. */
    void awaitOthers() {
        long deadlineNanos = System.nanoTime() + MAX_WAIT_NANOS;
        try {
            for (List<Thread> left = others(); !left.isEmpty(); left = others()) {
                long nanos = deadlineNanos - System.nanoTime();
                if (nanos <= 0) {
                    LoggerFactory.getLogger(Filbert.class)
                            .warn("The member has stopped, but these threads have not ended: {}", left);
                    return;
                }
                TimeUnit.NANOSECONDS.timedJoin(left.get(0), nanos);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            onFatal = null;
        }
    }

    private List<Thread> others() {
        Thread[] all = new Thread[2 * activeCount()];
        return Arrays.stream(all, 0, enumerate(all))
                .filter(thread -> isOfMember(thread) && !thread.equals(Thread.currentThread()))
                .toList();
    }
}
