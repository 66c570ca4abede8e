package io.filbert.server.engine;

import org.jspecify.annotations.Nullable;

/** Sees the requests that a worker reads, before they run. Called on that worker, without a lock. */
public interface RequestObserver {
    /**
     * A request that is handed to a worker on another socket is seen twice: first with its session and not yet decoded,
     * and then decoded and without a session.
     */
    void see(@Nullable Session session, Request request);
}
