package io.filbert.server.structure.queue;

import io.filbert.object.WaitQueue;
import io.filbert.object.WaitQueues;
import io.filbert.server.engine.Request;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The callers that wait for one queue's items or for room in it, on its owner and under its lock.
 *
 * <p>They are called in order, as many as can be served, but nothing is kept for them. Otherwise a poll could return null
 * from a queue whose item is kept for a client that has died. One that finds the item gone keeps its place.
 */
final class Waiters {
    // All of a connection's calls that wait at one end count as one thread. So they keep their order, even if the
    // client
    // sends them without waiting for answers, and take one place together.
    static final long TAKING_THREAD = -1;
    static final long PUTTING_THREAD = -2;

    private final WaitQueue takers;
    private final WaitQueue putters;

    private record Place(@Nullable UUID client) {}

    Waiters(WaitQueues all, int partition, Runnable afterTick) {
        takers = all.newQueue(partition, afterTick);
        putters = all.newQueue(partition, afterTick);
    }

    boolean join(Request request, long patienceMillis, WaitQueue.Signal signal) {
        return (request.thread == TAKING_THREAD ? takers : putters)
                .join(new Place(request.client), patienceMillis, signal);
    }

    void leave(Request request) {
        if (request.thread == TAKING_THREAD) {
            takers.leave(new Place(request.client));
        } else if (request.thread == PUTTING_THREAD) {
            putters.leave(new Place(request.client));
        }
    }

    /** Returns false if nobody waits any more. */
    boolean call(long items, long room) {
        takers.callFirst(items);
        putters.callFirst(room);
        return !takers.isEmpty() || !putters.isEmpty();
    }
}
