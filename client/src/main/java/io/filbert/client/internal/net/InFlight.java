package io.filbert.client.internal.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.client.FilbertException;
import java.util.concurrent.Semaphore;

/** The bound on a client's calls in flight, in permits. Thread-safe. */
final class InFlight {
    private static final int BYTES_PER_PERMIT = 16 << 10;

    /** A member closes the connection on a longer one, which would fail the other calls too. */
    private static final int MAX_REQUEST_BYTES = 128 << 20;

    private final NetworkSettings settings;
    private final Semaphore permits;

    /** The locks that a thread has taken and not unlocked. A lease that ends is not noticed. */
    private final ThreadLocal<int[]> holds = ThreadLocal.withInitial(() -> new int[1]);

    InFlight(NetworkSettings settings) {
        this.settings = settings;
        permits = new Semaphore(settings.maxCallsInFlight());
    }

    int used() {
        return settings.maxCallsInFlight() - permits.availablePermits();
    }

    void countHolds(int change) {
        holds.get()[0] = Math.max(0, holds.get()[0] + change);
    }

    /** Returns the permits that the call has to give back. A thread that the other calls may be waiting for takes none. */
    int acquire(Call call) {
        int bytes = call.request.position();
        if (bytes > MAX_REQUEST_BYTES) {
            throw new IllegalArgumentException("A request has " + bytes + " bytes; a member takes 128 MiB at most");
        }
        int needed = Math.min(1 + bytes / BYTES_PER_PERMIT, settings.maxCallsInFlight());
        if (permits.tryAcquire(needed)) {
            return needed;
        }
        if (Threads.isInCallback() || holds.get()[0] > 0) {
            return 0;
        }
        try {
            if (permits.tryAcquire(needed, settings.callTimeout().toNanos(), NANOSECONDS)) {
                return needed;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FilbertException("Interrupted before " + call.type.label() + " was sent", e);
        }
        throw call.failure("the client stays at its bound of " + settings.maxCallsInFlight() + " calls in flight");
    }

    void release(int count) {
        if (count > 0) {
            permits.release(count);
        }
    }
}
