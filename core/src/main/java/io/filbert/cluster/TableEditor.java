package io.filbert.cluster;

import io.filbert.cluster.ControlMessage.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes the tables of one term. The first drops the dead and promotes their backups. Each one acts on the members'
 * reports and starts further migrations towards the {@link Balancer}'s plan. Control thread only.
 */
final class TableEditor {
    private final Context context;
    private final UUID clusterId;
    private final long hashSeed;
    private final long term;
    private final int firstVersion;
    private final List<ClusterMember> members = new ArrayList<>();
    private final List<ClusterMember> leaving = new ArrayList<>();
    private final List<PartitionTable.Departure> departures = new ArrayList<>();
    private final Placement[] rows;

    /** Members that lately had no room, and partitions whose copy lately failed, with when to try them again. */
    private final Map<ClusterMember, Long> fullUntilNanos = new HashMap<>();

    private final Map<Integer, Long> failedUntilNanos = new HashMap<>();

    /** Of the table being written. */
    private int version;

    private int backupCount;
    private int pending = -1;
    private List<Lineup> plan = List.of();
    private boolean planIsStale = true;

    /** Starts from a base table, or founds a cluster if there is none. */
    TableEditor(
            Context context,
            @Nullable PartitionTable base,
            long term,
            int firstVersion,
            List<ClusterMember> newMembers) {
        this.context = context;
        this.term = term;
        this.firstVersion = firstVersion;
        this.version = firstVersion;
        this.rows = new Placement[context.settings.partitionCount()];
        if (base == null) {
            clusterId = context.randomUuid();
            hashSeed = context.ports.random().nextLong();
            Arrays.fill(rows, Placement.UNASSIGNED);
        } else {
            clusterId = base.clusterId();
            hashSeed = base.hashSeed();
            carryOver(base, newMembers);
        }
        newMembers.stream().filter(member -> !members.contains(member)).forEach(members::add);
    }

    private void carryOver(PartitionTable base, List<ClusterMember> newMembers) {
        departures.addAll(base.departures());
        List<ClusterMember> dead = new ArrayList<>();
        for (ClusterMember member : base.members()) {
            if (newMembers.contains(member)) {
                members.add(member);
            } else {
                dead.add(member);
                departures.add(new PartitionTable.Departure(member.id(), base.term(), base.version()));
            }
        }
        departures
                .subList(0, Math.max(0, departures.size() - PartitionTable.MAX_DEPARTURES))
                .clear();
        for (int p = 0; p < rows.length; p++) {
            Placement row = base.placements().get(p);
            rows[p] = dead.stream().anyMatch(row::involves) ? without(row, dead) : row;
        }
    }

    /** The first live backup takes over: it has everything that the later ones have. */
    private Placement without(Placement row, List<ClusterMember> dead) {
        Lineup live = row.replicas();
        for (ClusterMember member : dead) {
            live = live.without(member);
        }
        Placement.Loss loss = row.loss();
        if (live.length() == 0) {
            loss = loss.plus(version, Replicas.ALL);
        } else if (live.get(0) == null) {
            ClusterMember heir = live.members().get(0);
            loss = loss.plus(version, live.indexOf(heir));
            live = live.without(heir).with(0, heir);
        }
        return new Placement(version, live, null, row.base(), loss);
    }

    /** The next table, or null if it would say nothing new. The one before it must have been committed. */
    @Nullable
    PartitionTable next(Collection<Status> statuses) {
        long nowNanos = context.nowNanos();
        boolean changed = version == firstVersion;
        for (Status status : statuses) {
            ClusterMember sender = find(members, status.id());
            if (sender != null) {
                changed |= takeWishes(sender, status);
                status.reports().forEach(report -> apply(report, nowNanos));
            }
        }
        failedUntilNanos.values().removeIf(until -> until <= nowNanos);
        planIsStale |= fullUntilNanos.values().removeIf(until -> until <= nowNanos);
        if (planIsStale || changed) {
            replan();
        }
        startMigrations();

        int nowPending = 0;
        for (int p = 0; p < rows.length; p++) {
            changed |= rows[p].epoch() == version;
            nowPending += rows[p].target() != null || !rows[p].replicas().equals(plan.get(p)) ? 1 : 0;
        }
        if (!changed && nowPending == pending) {
            return null;
        }
        pending = nowPending;
        return new PartitionTable(
                clusterId,
                hashSeed,
                term,
                version++,
                firstVersion,
                backupCount,
                pending,
                List.copyOf(members),
                List.copyOf(leaving),
                List.copyOf(departures),
                List.of(rows));
    }

    private boolean takeWishes(ClusterMember sender, Status status) {
        boolean changed = status.backupCount() > backupCount;
        backupCount = Math.max(backupCount, status.backupCount());
        if (status.leaving() && !leaving.contains(sender)) {
            leaving.add(sender);
            changed = true;
        }
        return changed;
    }

    private void apply(Report report, long nowNanos) {
        int p = report.partition();
        Placement row = rows[p];
        ClusterMember subject = find(members, report.member());
        if (row.epoch() != report.epoch() || subject == null) {
            return;
        }
        Lineup target = row.target();
        if (report.kind() == Report.Kind.MOVED) {
            rows[p] = new Placement(version, Objects.requireNonNull(target), null, report.position(), row.loss());
            return;
        }
        // A backup that is also learning may have failed in either part. If it was as a backup, it reports again.
        boolean asLearner = report.kind() != Report.Kind.SILENT
                && target != null
                && row.replicas().learnersFor(target).contains(subject);
        rows[p] =
                row.settle(version, asLearner ? row.replicas() : row.replicas().without(subject));
        if (report.kind() == Report.Kind.NO_ROOM) {
            fullUntilNanos.put(subject, nowNanos + context.settings.failureTimeoutNanos());
            planIsStale = true;
        } else {
            failedUntilNanos.put(p, nowNanos + context.settings.leaseNanos());
        }
    }

    private void replan() {
        List<Lineup> expected = new ArrayList<>();
        for (Placement row : rows) {
            expected.add(Objects.requireNonNullElse(row.target(), row.replicas()));
        }
        List<ClusterMember> staying = new ArrayList<>(members);
        staying.removeAll(leaving);
        plan = Balancer.plan(expected, staying.isEmpty() ? members : staying, fullUntilNanos.keySet(), backupCount);
        for (int p = 0; p < rows.length; p++) {
            if (rows[p].replicas().length() == 0) {
                rows[p] = rows[p].settle(version, plan.get(p));
            }
        }
        planIsStale = false;
    }

    private void startMigrations() {
        if (leaving.size() == members.size()) {
            return;
        }
        Map<ClusterMember, Integer> busy = new HashMap<>();
        List<Integer> waiting = new ArrayList<>();
        for (int p = 0; p < rows.length; p++) {
            Lineup target = rows[p].target();
            if (target != null) {
                workers(rows[p], target).forEach(member -> busy.merge(member, 1, Integer::sum));
            } else if (!rows[p].replicas().equals(plan.get(p)) && !failedUntilNanos.containsKey(p)) {
                waiting.add(p);
            }
        }
        // Partitions with the fewest replicas are most at risk.
        waiting.sort(Comparator.comparingInt(p -> rows[p].replicas().members().size()));
        for (int p : waiting) {
            Placement row = rows[p];
            List<ClusterMember> workers = workers(row, plan.get(p));
            if (workers.stream().allMatch(m -> busy.getOrDefault(m, 0) < context.settings.migrationsPerMember())) {
                workers.forEach(member -> busy.merge(member, 1, Integer::sum));
                rows[p] = new Placement(version, row.replicas(), plan.get(p), row.base(), row.loss());
            }
        }
    }

    private static List<ClusterMember> workers(Placement row, Lineup target) {
        List<ClusterMember> workers = row.replicas().learnersFor(target);
        workers.add(row.replicas().owner());
        return workers;
    }

    private static @Nullable ClusterMember find(List<ClusterMember> candidates, UUID id) {
        for (ClusterMember member : candidates) {
            if (member.id().equals(id)) {
                return member;
            }
        }
        return null;
    }
}
