package io.filbert.server.request;

import io.filbert.cluster.Routing;
import io.filbert.map.Ownership;

/** Answers one worker's evictor from the cluster. */
record RoutedOwnership(Worker worker, Routing routing) implements Ownership {
    @Override
    public boolean serves(int partition) {
        return routing.route(partition, worker.nowNanos) == Routing.Route.SERVE;
    }

    @Override
    public boolean isCommitted(int partition) {
        return routing.isCommitted(partition);
    }

    @Override
    public long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        return routing.backupShortBytes(partition, totalBackups, writeBytes);
    }
}
