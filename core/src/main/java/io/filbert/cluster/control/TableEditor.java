package io.filbert.cluster.control;

import io.filbert.catalog.CatalogEditor;
import io.filbert.cluster.port.Context;
import io.filbert.cluster.table.Balancer;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Fork;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.table.ReplicaReport;
import io.filbert.cluster.wire.ControlMessage.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the tables of one term. The first drops the missing members, as the {@link Succession} says. Each table acts on the members' reports and
 * starts further migrations towards the {@link Balancer}'s plan. Control thread only.
 */
final class TableEditor {
    private final Context context;
    private final CatalogEditor catalog;
    private final Succession succession;
    private final Returns returns;
    private final UUID clusterId;
    private final long branch;
    private final boolean bothSides;
    private final long hashSeed;
    private final long term;
    private final int firstVersion;
    private final List<ClusterMember> members = new ArrayList<>();
    private final List<ClusterMember> absent = new ArrayList<>();
    private final List<ClusterMember> leaving = new ArrayList<>();

    /** Those that have gone with an image, after saying so. */
    private final List<ClusterMember> sealed = new ArrayList<>();

    private final List<PartitionTable.Departure> departures = new ArrayList<>();
    private final Placement[] rows;

    /** Members that lately had no room, and partitions whose copy lately failed, with when to try them again. */
    private final Map<ClusterMember, Long> fullUntilNanos = new HashMap<>();

    private final Map<Integer, Long> failedUntilNanos = new HashMap<>();

    /** Of the table being written. */
    private int version;

    private @Nullable Fork fork;
    private int level;
    private boolean levelIsNew;
    private int backupCount;
    private int pending = -1;
    private List<ReplicaList> plan = List.of();
    private boolean planIsStale = true;

    TableEditor(Context context, TermStart start, CatalogEditor catalog, Collection<Status> statuses) {
        this.context = context;
        this.catalog = catalog;
        this.term = start.term();
        this.firstVersion = start.firstVersion();
        this.version = firstVersion;
        this.rows = new Placement[context.settings.partitionCount()];
        PartitionTable base = start.base();
        succession = new Succession(catalog, start.promises(), this::keepsEntries);
        returns = new Returns(context, base, start.promises());
        List<ClusterMember> present = start.members();
        branch = base == null || start.forks() ? context.ports.random().nextLong() : base.branch();
        if (base == null) {
            clusterId = context.randomUuid();
            hashSeed = context.ports.random().nextLong();
            level = start.members().stream()
                    .mapToInt(founder -> founder.release().highestLevel())
                    .min()
                    .orElseThrow();
            Arrays.fill(rows, Placement.UNASSIGNED);
        } else {
            clusterId = base.clusterId();
            hashSeed = base.hashSeed();
            level = base.level();
            base.members().stream()
                    .filter(present::contains)
                    .forEach(member -> members.add(present.get(present.indexOf(member))));
        }
        present.stream().filter(member -> !members.contains(member)).forEach(members::add);
        if (base != null) {
            carryOver(base, start, statuses);
            fork = forkFrom(base, start);
        }
        bothSides = start.bothSides() && absent.isEmpty();
    }

    private void carryOver(PartitionTable base, TermStart start, Collection<Status> statuses) {
        base.leaving().stream()
                .filter(member -> member.hasImageOnly() && !members.contains(member))
                .forEach(sealed::add);
        departures.addAll(base.departures());
        for (ClusterMember member : base.members()) {
            if (!members.contains(member)) {
                absent.add(member);
                noteDeparture(member, base);
            }
        }
        for (ClusterMember member : members) {
            if (!base.lists(member.id()) && (base.absent().contains(member) || base.departureOf(member.id()) != null)) {
                noteDeparture(member, base);
            }
        }
        departures
                .subList(0, Math.max(0, departures.size() - PartitionTable.MAX_DEPARTURES))
                .clear();
        base.absent().stream().filter(member -> !members.contains(member)).forEach(absent::add);
        for (int p = 0; p < rows.length; p++) {
            Placement row = base.placements().get(p);
            boolean changes = base.isStranded(row)
                    || absent.stream().anyMatch(row::involves)
                    || succession.involvesRestarted(p, row);
            rows[p] = changes ? row.settle(version, row.replicas().refreshedFrom(members)) : row;
        }
        List<ClusterMember> inView = new ArrayList<>(members);
        inView.addAll(start.outsiders());
        writeOff(member -> base.bothSides()
                || start.forks()
                || isGivenUp(member, statuses)
                || (!keepsEntries(member) && inView.stream().anyMatch(member::hasAddressOf)));
    }

    /** Where only a majority serves, a side goes on without one only on an operator's word, which makes it the majority. */
    private static @Nullable Fork forkFrom(PartitionTable base, TermStart start) {
        Fork before = base.fork();
        List<ClusterMember> rivals = new ArrayList<>(before == null ? List.of() : before.rivals());
        if (start.forks() && base.bothSides() && rivals.size() < PartitionTable.MAX_DEPARTURES) {
            rivals.addAll(start.missing());
        }
        return new Fork(base.lastWithMajority(), rivals)
                .without(rival -> start.members().stream()
                        .anyMatch(member -> member.node().equals(rival.node())
                                || (rival.isPersistent() && Objects.equals(member.directory(), rival.directory()))));
    }

    private void noteDeparture(ClusterMember member, PartitionTable base) {
        departures.removeIf(departure -> departure.id().equals(member.id()));
        departures.add(new PartitionTable.Departure(member.id(), base.term(), base.version()));
    }

    /** Whether its death is not the end of its entries. */
    private boolean keepsEntries(ClusterMember member) {
        return member.hasLog() || sealed.contains(member);
    }

    private boolean isGivenUp(ClusterMember member, Collection<Status> statuses) {
        return statuses.stream()
                .anyMatch(s -> s.acceptsLoss()
                        || (!keepsEntries(member) && s.deadNodes().contains(member.node())));
    }

    /** Takes the absent members out of their partitions, but for those that may come back with the only copy. */
    private void writeOff(Predicate<ClusterMember> isGone) {
        succession.decide(rows, version, absent, absent.stream().filter(isGone).toList());
        absent.removeIf(member -> Arrays.stream(rows).noneMatch(row -> row.involves(member)));
    }

    private boolean isStranded(int partition) {
        return !absent.isEmpty()
                && rows[partition].replicas().members().stream().anyMatch(absent::contains);
    }

    /** The members on whose damaged logs the first table would have to rely. */
    Set<ClusterMember> damagedHeirs() {
        return succession.damagedHeirs;
    }

    /** Puts a higher wire level into the next table, if all speak it. The absent count, as they may hold the only copy. */
    void raiseLevel(int wanted) {
        if (wanted > level
                && Stream.concat(members.stream(), absent.stream())
                        .allMatch(member -> member.release().speaks(wanted))) {
            level = wanted;
            levelIsNew = true;
        }
    }

    /** The next table, or null if it would say nothing new. The one before it must have been committed. */
    @Nullable
    PartitionTable next(Collection<Status> statuses) {
        long nowNanos = context.nowNanos();
        boolean changed = version == firstVersion || levelIsNew;
        levelIsNew = false;
        Fork before = fork;
        if (before != null) {
            fork = before.without(rival -> statuses.stream()
                    .anyMatch(s -> s.acceptsLoss() || s.deadNodes().contains(rival.node())));
            changed |= !before.equals(fork);
        }
        if (absent.stream().anyMatch(member -> isGivenUp(member, statuses))) {
            writeOff(member -> isGivenUp(member, statuses));
            changed = true;
        }
        for (Status status : statuses) {
            ClusterMember sender = find(status.id());
            if (sender != null) {
                if (status.leaving() && !leaving.contains(sender)) {
                    leaving.add(sender);
                    returns.onLeaving(sender, status.forGood(), nowNanos);
                    changed = true;
                }
                status.reports().forEach(report -> apply(report, nowNanos));
            }
        }
        changed |= returns.expire(nowNanos, statuses.stream().anyMatch(Status::acceptsLoss));
        failedUntilNanos.values().removeIf(until -> until <= nowNanos);
        planIsStale |= fullUntilNanos.values().removeIf(until -> until <= nowNanos);
        planIsStale |= backupCount != catalog.mostBackups();
        backupCount = catalog.mostBackups();
        if (planIsStale || changed) {
            replan();
        }
        if (!returns.awaitsMoreLeavers(nowNanos)) {
            startMigrations();
        }

        int nowPending = 0;
        for (int p = 0; p < rows.length; p++) {
            changed |= rows[p].epoch() == version;
            if (rows[p].target() != null || !isAsPlanned(p)) {
                nowPending++;
            } else {
                returns.forget(p);
            }
        }
        if (!changed && nowPending == pending && !catalog.hasUpdate()) {
            return null;
        }
        pending = nowPending;
        return new PartitionTable(
                clusterId,
                branch,
                bothSides,
                hashSeed,
                term,
                version++,
                firstVersion,
                backupCount,
                pending,
                List.copyOf(members),
                List.copyOf(absent),
                Stream.concat(leaving.stream(), sealed.stream().filter(absent::contains))
                        .toList(),
                List.copyOf(departures),
                List.of(rows),
                level,
                returns.away(),
                fork);
    }

    private void apply(ReplicaReport report, long nowNanos) {
        int p = report.partition();
        Placement row = rows[p];
        ClusterMember subject = find(report.member());
        if (row.epoch() != report.epoch() || subject == null) {
            return;
        }
        if (report.kind() == ReplicaReport.Kind.MOVED) {
            rows[p] = row.arrive(version, report.position());
            return;
        }
        // Only silence costs a replica. One that lacks room, or fails to copy, still has every acknowledged write.
        boolean silent = report.kind() == ReplicaReport.Kind.SILENT;
        // But an owner that is behind would never serve again if its backup stayed without room.
        boolean inTheWay = row.ownerIsBehind() && report.kind() == ReplicaReport.Kind.NO_ROOM;
        rows[p] = row.settle(version, silent || inTheWay ? row.replicas().without(subject) : row.replicas());
        if (report.kind() == ReplicaReport.Kind.NO_ROOM) {
            fullUntilNanos.put(subject, nowNanos + context.settings.failureTimeoutNanos());
            returns.forget(p);
            planIsStale = true;
            if (row.backupsVersion() != row.targetBackupsVersion()) {
                // The plan may well stay the same, since the member is a backup already.
                failedUntilNanos.put(p, nowNanos + context.settings.failureTimeoutNanos());
            }
        } else {
            failedUntilNanos.put(p, nowNanos + context.settings.leaseNanos());
        }
    }

    private void replan() {
        List<ReplicaList> expected = new ArrayList<>();
        for (int p = 0; p < rows.length; p++) {
            expected.add(
                    isStranded(p)
                            ? ReplicaList.NONE
                            : returns.withFormerPlaces(
                                    p, Objects.requireNonNullElse(rows[p].target(), rows[p].replicas()), backupCount));
        }
        List<ClusterMember> staying = new ArrayList<>(members);
        staying.removeAll(leaving);
        plan = Balancer.plan(expected, staying.isEmpty() ? members : staying, fullUntilNanos.keySet(), backupCount);
        for (int p = 0; p < rows.length; p++) {
            if (rows[p].replicas().length() == 0) {
                rows[p] = towardsPlan(p).arrive(version, rows[p].base());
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
        boolean holds = returns.holdsRebalancing();
        for (int p = 0; p < rows.length; p++) {
            if (rows[p].target() != null) {
                workers(rows[p]).forEach(member -> busy.merge(member, 1, Integer::sum));
            } else if (!isAsPlanned(p)
                    && !failedUntilNanos.containsKey(p)
                    && !isStranded(p)
                    && (!holds || rows[p].ownerIsBehind() || leaving.stream().anyMatch(rows[p]::involves))) {
                waiting.add(p);
            }
        }
        // Partitions with the fewest replicas are most at risk.
        waiting.sort(Comparator.comparingInt(p -> rows[p].replicas().members().size()));
        for (int p : waiting) {
            ReplicaList replicas = rows[p].replicas();
            ReplicaList rest = rows[p].ownerIsBehind()
                    ? replicas.without(replicas.owner()).withOwner()
                    : returns.withoutThoseExpectedBack(replicas, leaving);
            Placement moving =
                    rest.equals(replicas) ? towardsPlan(p) : rows[p].migrate(version, rest, rows[p].backupsVersion());
            List<ClusterMember> workers = workers(moving);
            if (workers.stream().allMatch(m -> busy.getOrDefault(m, 0) < context.settings.migrationsPerMember())) {
                workers.forEach(member -> busy.merge(member, 1, Integer::sum));
                rows[p] = moving;
            }
        }
    }

    private boolean isAsPlanned(int p) {
        return !rows[p].ownerIsBehind()
                && rows[p].replicas().equals(plan.get(p))
                && rows[p].backupsVersion() == catalog.backupsVersion();
    }

    private Placement towardsPlan(int p) {
        return rows[p].migrate(version, plan.get(p), catalog.backupsVersion());
    }

    private static List<ClusterMember> workers(Placement row) {
        List<ClusterMember> workers = new ArrayList<>(row.learners());
        workers.add(row.replicas().owner());
        return workers;
    }

    private @Nullable ClusterMember find(UUID id) {
        return members.stream()
                .filter(member -> member.id().equals(id))
                .findFirst()
                .orElse(null);
    }
}
