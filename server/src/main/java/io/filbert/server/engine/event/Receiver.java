package io.filbert.server.engine.event;

/** Where a listener's events go: a client's connection or another member. Called on any thread; never blocks. */
interface Receiver {
    /** Takes an event, and retains it to keep it. Returns false if there is no room for it. */
    boolean offer(Listener listener, Event event);

    /** Says that a near cache may have missed invalidations, so that it has to be emptied. */
    void markStale(Listener listener);
}
