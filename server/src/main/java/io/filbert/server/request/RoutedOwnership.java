package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.object.Ownership;
import java.util.function.LongSupplier;

/** Answers an evictor from the cluster. */
public record RoutedOwnership(LongSupplier nowNanos, Routing routing) implements Ownership {
    @Override
    public boolean serves(int partition) {
        return routing.route(partition, nowNanos.getAsLong()) == Routing.Route.SERVE;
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
