package io.filbert.client.internal.net;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The calls on their way from the callers to the I/O thread. Thread-safe.
 *
 * <p>Waking that thread and writing to a socket cost more than all else, so they should serve many calls. A timer would
 * delay a lone caller. Instead, while callers have been given their replies and have not run yet, nobody wakes it: they
 * are about to make their next calls, and the last of them to run does it.
 */
final class Submissions {
    /** Bounded by the calls in flight. */
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

    private final AtomicInteger waking = new AtomicInteger();
    private final AtomicBoolean signalled = new AtomicBoolean();
    private final Yielding yielding = new Yielding();
    private final Runnable signal;

    /** {@code signal} has the I/O thread call {@link #beginTaking} and {@link #take}. */
    Submissions(Runnable signal) {
        this.signal = signal;
    }

    void add(Call call) {
        calls.add(call);
        if (waking.get() == 0) {
            signalIfAny();
        }
    }

    /** Called just before a call completes. */
    void completing(Call call) {
        if (call.blocksCaller.get()) {
            waking.incrementAndGet();
            if (!call.blocksCaller.getAndSet(false)) {
                callerRuns();
            }
        }
    }

    /** Waits for a call. */
    Message await(Call call) throws InterruptedException, ExecutionException {
        call.blocksCaller.set(true);
        try {
            yielding.until(call);
            return call.get();
        } finally {
            if (!call.blocksCaller.getAndSet(false)) {
                callerRuns();
            }
        }
    }

    void beginTaking() {
        signalled.set(false);
    }

    @Nullable
    Call take() {
        return calls.poll();
    }

    void signalIfAny() {
        if (!calls.isEmpty() && !signalled.get() && signalled.compareAndSet(false, true)) {
            signal.run();
        }
    }

    private void callerRuns() {
        if (waking.decrementAndGet() == 0) {
            signalIfAny();
        }
    }
}
