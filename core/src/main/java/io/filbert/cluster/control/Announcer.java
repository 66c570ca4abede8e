package io.filbert.cluster.control;

import io.filbert.catalog.Catalog;
import io.filbert.cluster.port.Events;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the difference between two tables into events, log lines and counts. Control thread only. */
final class Announcer {
    private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);

    private final Events events;
    private final Catalog catalog;
    private long migrationsCompleted;
    private long partitionsLost;

    Announcer(Events events, Catalog catalog) {
        this.catalog = catalog;
        this.events = events;
    }

    long migrationsCompleted() {
        return migrationsCompleted;
    }

    /** Partitions in which some map lost every replica. */
    long partitionsLost() {
        return partitionsLost;
    }

    void announce(@Nullable PartitionTable before, PartitionTable after, ClusterView view) {
        if (before == null || !before.members().equals(after.members())) {
            LOG.info("Members ({}): {}", after.members().size(), after.members());
        }
        if (before != null && before.level() != after.level()) {
            LOG.info("The cluster is now at wire level {}", after.level());
        }
        boolean isNews = before == null
                || before.term() != after.term()
                || after.placements().stream().anyMatch(row -> row.epoch() > before.version());
        if (!isNews) {
            // Clients need not hear of a table that only carries an update of the catalog.
            return;
        }
        events.viewChanged(view);
        Map<Integer, Integer> fewestBackups = new TreeMap<>();
        Map<Integer, List<Integer>> emptied = new TreeMap<>();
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
            if (lostBelow > 0
                    && lostBelow > fewestBackups.computeIfAbsent(row.backupsVersion(), catalog::fewestBackups)) {
                emptied.computeIfAbsent(lostBelow, key -> new ArrayList<>()).add(p);
            }
        }
        emptied.forEach((lostBelow, partitions) -> {
            partitionsLost += partitions.size();
            String maps = lostBelow == Replicas.ALL ? "All maps" : "Maps with a backup count below " + lostBelow;
            LOG.error("{} lost their entries in {} partitions: {}", maps, partitions.size(), partitions);
        });
    }

    private void announceMigrations(int p, Placement old, Placement row) {
        ReplicaList ended = old.target();
        if (ended != null) {
            boolean succeeded = ended.equals(row.replicas());
            migrationsCompleted += succeeded ? 1 : 0;
            events.migrationFinished(p, old.replicas().owner(), ended.owner(), succeeded);
        }
        ReplicaList begun = row.target();
        if (begun != null) {
            events.migrationStarted(p, row.replicas().owner(), begun.owner());
        }
    }
}
