package io.filbert.server.engine;

import io.filbert.object.WaitQueue;
import io.filbert.protocol.MessageWriter;

/**
 * How an operation waits for another call, such as an unlock. The engine keeps the request, its deadline and its order;
 * the structure only keeps its place in a {@link WaitQueue}. See {@code BlockedRequests}.
 */
public interface Blocking {
    /**
     * Takes or renews a place, as {@link WaitQueue#join} does, or tells the signal to try now. Called on the owner, under
     * the lock. Of the request, only the object, the only key, the client, the thread and the correlation id are known.
     */
    boolean await(Request request, long patienceMillis, WaitQueue.Signal signal);

    /** Completes the response to a call whose time is up. */
    void timedOut(MessageWriter out);

    /**
     * May change a request whose time is up so that it cannot be blocked. If it returns true, the request runs once more, and
     * the owner's answer takes the place of {@link #timedOut}.
     */
    default boolean forbidWaiting(Request request) {
        return false;
    }

    /** Says, under the lock, that a request has ended with an error. */
    default void failed(Request request) {}

    /**
     * Whether the request, when it is {@link Outcome#BUSY}, may be waiting for a database. That can take long, so it leaves
     * its connection's backlog. And it may have changed the database, so it neither times out nor outlives the owner's death.
     */
    default boolean usesDatabase(Request request) {
        return false;
    }

    /** Whether a request that is about to fail may have changed a database that the object will not follow. Asked under the lock. */
    default boolean hasReachedDatabase(Request request) {
        return false;
    }
}
