package io.filbert.cluster;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the difference between two tables into events, log lines and counts. Control thread only. */
final class Announcer {
    private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);

    private final Events events;
    private long migrationsCompleted;
    private long partitionsLost;

    Announcer(Events events) {
        this.events = events;
    }

    long migrationsCompleted() {
        return migrationsCompleted;
    }

    /** Partitions that lost every replica. */
    long partitionsLost() {
        return partitionsLost;
    }

    void announce(@Nullable Table before, Table after, ClusterView view) {
        if (before == null || !before.members().equals(after.members())) {
            LOG.info("Members ({}): {}", after.members().size(), after.members());
        }
        events.viewChanged(view);
        List<Integer> emptied = new ArrayList<>();
        for (int p = 0; p < after.placements().size(); p++) {
            Placement old =
                    before == null ? Placement.UNASSIGNED : before.placements().get(p);
            Placement row = after.placements().get(p);
            if (old.epoch() == row.epoch()) {
                continue;
            }
            announceMigrations(p, old, row);
            int lostBelow = before == null ? 0 : row.loss().belowSince(before.version());
            if (lostBelow > 0) {
                events.partitionLost(p, lostBelow - 1);
            }
            if (lostBelow == Replicas.ALL) {
                emptied.add(p);
            }
        }
        if (!emptied.isEmpty()) {
            partitionsLost += emptied.size();
            LOG.error("{} partitions lost every replica and restart empty: {}", emptied.size(), emptied);
        }
    }

    private void announceMigrations(int p, Placement old, Placement row) {
        Lineup ended = old.target();
        if (ended != null) {
            boolean succeeded = ended.equals(row.replicas());
            migrationsCompleted += succeeded ? 1 : 0;
            events.migrationFinished(p, old.replicas().owner(), ended.owner(), succeeded);
        }
        Lineup begun = row.target();
        if (begun != null) {
            events.migrationStarted(p, row.replicas().owner(), begun.owner());
        }
    }
}
