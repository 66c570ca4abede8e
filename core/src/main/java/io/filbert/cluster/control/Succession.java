package io.filbert.cluster.control;

import io.filbert.catalog.CatalogEditor;
import io.filbert.catalog.Durability;
import io.filbert.cluster.port.Replicas;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Placement;
import io.filbert.cluster.table.ReplicaList;
import io.filbert.cluster.table.StoredCopy;
import io.filbert.cluster.wire.ControlMessage.Promise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who goes on with a partition whose replicas are absent or have restarted, for one term. Control thread only.
 *
 * <p>A running replica that has every acknowledged write takes over at once. Without one, the partition is
 * <em>stranded</em> until all its replicas are back or written off, since a restarted one may have lost the tail of its
 * log. The best of them then goes on, and the others have to be levelled unless they are known to be equal. A backup
 * that has kept running may have more of the maps that are not synced. It then takes the rest from the best, and goes on.
 */
final class Succession {
    private static final Comparator<StoredCopy> BY_WORTH =
            Comparator.comparingInt(Succession::trust).thenComparingLong(StoredCopy::position);

    private final CatalogEditor catalog;
    private final Predicate<ClusterMember> keepsEntries;

    /** The members that have come back with their images. */
    private final Set<ClusterMember> attached = new HashSet<>();

    /** By partition, the copies that members have read from their disks and not served or followed since. */
    private final Map<Integer, Map<ClusterMember, StoredCopy>> restored = new HashMap<>();

    // By backups version, for one round of decisions.
    private final Map<Integer, Integer> fewestSync = new HashMap<>();
    private final Map<Integer, Integer> fewestStoredSync = new HashMap<>();

    /** The members that had to be given a partition although their copy of it is damaged. */
    final Set<ClusterMember> damagedHeirs = new LinkedHashSet<>();

    /** {@code keepsEntries} says whether a member that is not running will come back with its entries. */
    Succession(CatalogEditor catalog, List<Promise> promises, Predicate<ClusterMember> keepsEntries) {
        this.keepsEntries = keepsEntries;
        this.catalog = catalog;
        for (Promise promise : promises) {
            if (promise.copies().stream().anyMatch(copy -> copy.kind() == StoredCopy.Kind.ATTACHED)) {
                attached.add(promise.member());
            }
            promise.copies().stream()
                    .filter(copy -> copy.kind() != StoredCopy.Kind.LEFTOVERS)
                    .forEach(copy -> restored.computeIfAbsent(copy.partition(), p -> new LinkedHashMap<>())
                            .put(promise.member(), copy));
        }
    }

    boolean involvesRestarted(int partition, Placement row) {
        return restored.getOrDefault(partition, Map.of()).keySet().stream().anyMatch(row::involves);
    }

    /**
     * Takes members out of the rows, as far as they can be done without.
     *
     * @param gone those of the absent that are written off
     */
    void decide(Placement[] rows, int version, List<ClusterMember> absent, List<ClusterMember> gone) {
        fewestSync.clear();
        fewestStoredSync.clear();
        List<ClusterMember> awaited = new ArrayList<>(absent);
        awaited.removeAll(gone);
        for (int p = 0; p < rows.length; p++) {
            Placement row = without(rows[p], gone, version);
            Map<ClusterMember, StoredCopy> copies = restored.getOrDefault(p, Map.of());
            List<ClusterMember> notRunning = new ArrayList<>(awaited);
            notRunning.addAll(copies.keySet());
            if (!mustWait(row, notRunning)) {
                rows[p] = without(row, notRunning, version);
                restored.remove(p);
            } else if (awaited.stream().anyMatch(row::involves)) {
                rows[p] = row;
            } else {
                rows[p] = succeed(row, copies, version);
                restored.remove(p);
            }
        }
    }

    /** Whether going on without those members would lose every map, or writes that a backup or a disk had acknowledged. */
    private boolean mustWait(Placement row, List<ClusterMember> lacking) {
        ReplicaList replicas = row.replicas();
        for (int i = 0; i < replicas.length() && i <= lastWholeIndex(row); i++) {
            if (replicas.get(i) != null && !lacking.contains(replicas.get(i))) {
                return false;
            }
        }
        return replicas.length() > 0;
    }

    /** The last replica index that has all of those writes. */
    private int lastWholeIndex(Placement row) {
        int fewest = fewestSync.computeIfAbsent(row.backupsVersion(), catalog::fewestSyncBackups);
        ClusterMember owner = row.replicas().owner();
        return keepsEntries.test(owner) || attached.contains(owner)
                ? Math.min(
                        fewest,
                        fewestStoredSync.computeIfAbsent(row.backupsVersion(), catalog::fewestStoredSyncBackups))
                : fewest;
    }

    private Placement succeed(Placement row, Map<ClusterMember, StoredCopy> copies, int version) {
        ReplicaList replicas = row.replicas();
        List<ClusterMember> others = replicas.members();
        // Among equals this keeps the first, which is the one with the lowest index.
        ClusterMember heir = Collections.max(
                others.stream()
                        .filter(member -> replicas.indexOf(member) <= lastWholeIndex(row))
                        .toList(),
                Comparator.comparing(copies::get, BY_WORTH));
        StoredCopy best = Objects.requireNonNull(copies.get(heir));
        if (best.kind() == StoredCopy.Kind.SUSPECT) {
            damagedHeirs.add(heir);
        }
        others.remove(heir);
        ClusterMember running = others.stream()
                .filter(member -> !copies.containsKey(member))
                .findFirst()
                .orElse(null);
        ClusterMember ahead = running != null && mayLack(best, row.backupsVersion(), replicas.indexOf(running))
                ? running
                : restartedAhead(row, others, copies, best);
        if (ahead != null) {
            others.remove(ahead);
            return without(row, others, version).withOwnerBehind();
        }
        others.removeIf(member -> !row.ownerIsBehind()
                && replicas.indexOf(member) > replicas.indexOf(heir)
                && copies.containsKey(member)
                && areEqual(best, copies.get(member)));
        return without(row, others, version);
    }

    /**
     * A restarted backup that lacks some maps, but has more of the others than the heir, whose directory is damaged or an
     * older copy. After a crash a backup may be ahead by writes that nobody has acknowledged, which need no saving.
     */
    private static @Nullable ClusterMember restartedAhead(
            Placement row, List<ClusterMember> others, Map<ClusterMember, StoredCopy> copies, StoredCopy heirs) {
        if (heirs.kind() == StoredCopy.Kind.CRASHED && !row.ownerIsBehind()) {
            return null;
        }
        return copies.entrySet().stream()
                .filter(held -> others.contains(held.getKey())
                        && trust(held.getValue()) == 2
                        && BY_WORTH.compare(held.getValue(), heirs) > 0)
                .max(Map.Entry.comparingByValue(BY_WORTH))
                .map(Map.Entry::getKey)
                .orElse(null);
    }

    /** Whether a copy may lack writes that the running backup at an index has acknowledged. */
    private boolean mayLack(StoredCopy copy, int backupsVersion, int index) {
        return Stream.of(Durability.values())
                .filter(durability -> switch (durability) {
                    case NONE -> copy.kind() != StoredCopy.Kind.ATTACHED;
                    case WRITTEN -> !stoppedCleanly(copy);
                    case SYNCED -> trust(copy) < 2;
                })
                .anyMatch(durability -> catalog.mostSyncBackups(backupsVersion, durability) >= index);
    }

    private static int trust(StoredCopy copy) {
        return switch (copy.kind()) {
            case STOPPED, ATTACHED, CRASHED -> 2;
            case ACCEPTED_DAMAGE -> 1;
            case SUSPECT, LEFTOVERS -> 0;
        };
    }

    private static boolean stoppedCleanly(StoredCopy copy) {
        return copy.kind() == StoredCopy.Kind.STOPPED || copy.kind() == StoredCopy.Kind.ATTACHED;
    }

    private static boolean areEqual(StoredCopy one, StoredCopy other) {
        return stoppedCleanly(one) && other.kind() == one.kind() && other.position() == one.position();
    }

    /** The first backup that remains takes over: it has everything that the later ones have. */
    private static Placement without(Placement row, List<ClusterMember> dropped, int version) {
        if (dropped.stream().noneMatch(row::involves)) {
            return row;
        }
        ReplicaList live = row.replicas();
        for (ClusterMember member : dropped) {
            live = live.without(member);
        }
        Placement.Loss loss = row.loss();
        if (live.length() == 0) {
            loss = loss.plus(version, Replicas.ALL);
        } else if (live.get(0) == null) {
            loss = loss.plus(version, live.indexOf(live.members().get(0)));
        }
        return new Placement(
                version, live.withOwner(), null, row.base(), loss, row.backupsVersion(), row.backupsVersion(), false);
    }
}
