package io.filbert.server.engine;

import io.filbert.server.buffer.Buffer;

/** Awaits a request for one partition that did not come straight from a client. It hears once, on a worker. */
public interface Caller {
    /** Takes the reply, which may be an error, and has to release it. */
    void replied(Buffer reply);

    /**
     * Offers the request back because another member owns its partition. Returns true to take it, and false to have it
     * forwarded. Called under the partition's lock.
     */
    default boolean takeBack() {
        return false;
    }

    /** Whether its request waits on this member if it is blocked. If not, the reply says that it is. */
    default boolean waitsHere() {
        return false;
    }
}
