package io.filbert.cluster.control;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.PartitionTable;
import io.filbert.cluster.table.Quorum;
import io.filbert.cluster.wire.ControlMessage.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BinaryOperator;

/**
 * Members of a view that can carry on from one table: it lists them or waits for them, and none has accepted a newer
 * one. A view has several sides after a split, after a pause, and when members each founded a cluster.
 *
 * @param strays the directories of the view's members that are in neither this side nor one with a newer table
 */
record Side(PartitionTable table, Quorum quorum, List<Promise> promises, List<UUID> strays) {
    /** Sorts the promises into sides, newest table first. Members that no table lists are in none. */
    static List<Side> of(Collection<Promise> promises) {
        List<Promise> rest = new ArrayList<>(promises);
        List<Side> sides = new ArrayList<>();
        while (true) {
            Optional<PartitionTable> newest = rest.stream()
                    .map(Promise::accepted)
                    .filter(Objects::nonNull)
                    .max(PartitionTable.BY_BALLOT);
            if (newest.isEmpty()) {
                return sides;
            }
            PartitionTable table = newest.get();
            Quorum quorum = quorumAfter(table, rest);
            List<Promise> listed = rest.stream()
                    .filter(p -> table.lists(p.member().id()) || returns(p, table, quorum))
                    .toList();
            rest.removeAll(listed);
            List<UUID> strays = rest.stream()
                    .map(p -> p.member().directory())
                    .filter(Objects::nonNull)
                    .toList();
            sides.add(new Side(table, quorum, listed, strays));
        }
    }

    /** The shortest record of the table's term is that of a member that has seen the term committed, if any has. */
    private static Quorum quorumAfter(PartitionTable table, List<Promise> promises) {
        return promises.stream()
                .filter(p -> isOnBranchOf(p, table)
                        && Objects.requireNonNull(p.accepted()).term() == table.term())
                .map(Promise::quorum)
                .min(Comparator.comparingInt(quorum -> quorum.configurations().size()))
                .orElseThrow();
    }

    /** Whether a member that the table leaves out comes back as it is, because its partitions or its vote are needed. */
    private static boolean returns(Promise promise, PartitionTable table, Quorum quorum) {
        return !table.bothSides()
                && isOnBranchOf(promise, table)
                && !promise.merging()
                && (table.absent().contains(promise.member())
                        || quorum.members().contains(promise.member()));
    }

    private static boolean isOnBranchOf(Promise promise, PartitionTable table) {
        return promise.accepted() != null && promise.accepted().branch() == table.branch();
    }

    /**
     * Picks the side whose table goes on: the one with most members, unless it was left behind and is too small to have
     * held a lease. Ties go to the side that was not left behind, has not begun to merge, and holds more. A side that
     * has gone on without a majority never beats one that has had it since.
     *
     * <p>Of clusters that were founded apart, the one that holds more goes on, unless both sides of a split serve. The
     * other is most likely made of members that could not find it, and its values and locks must not prevail.
     */
    static Side winner(List<Side> eligible, List<Side> sides) {
        Comparator<Side> rank = Comparator.<Side>comparingInt(side -> side.isLeftBehind(sides) && !side.isMajority()
                        ? 0
                        : side.table.members().size())
                .thenComparing(side -> !side.isLeftBehind(sides))
                .thenComparing(Side::isWhole)
                .thenComparingLong(Side::heldBytes);
        if (eligible.stream().anyMatch(side -> side.table.bothSides())) {
            return Collections.max(
                    eligible,
                    Comparator.comparing((Side side) -> !side.isOutdated(eligible))
                            .thenComparing(rank));
        }
        Map<UUID, Side> bestByCluster = new LinkedHashMap<>();
        eligible.forEach(side -> bestByCluster.merge(side.table.clusterId(), side, BinaryOperator.maxBy(rank)));
        return Collections.max(
                bestByCluster.values(),
                Comparator.comparing(Side::isWhole)
                        .thenComparingLong(Side::heldBytes)
                        .thenComparing(rank));
    }

    /** Whether a majority has gone on after this side lost it. What only a majority may change is then stale here. */
    private boolean isOutdated(List<Side> others) {
        return table.fork() != null
                && others.stream()
                        .anyMatch(other -> other.table.clusterId().equals(table.clusterId())
                                && other.table.lastWithMajority() > table.lastWithMajority());
    }

    private boolean isWhole() {
        return promises.stream().noneMatch(Promise::merging);
    }

    long heldBytes() {
        return promises.stream().mapToLong(Promise::heldBytes).sum();
    }

    List<ClusterMember> members() {
        return promises.stream().map(Promise::member).toList();
    }

    boolean hasQuorum() {
        List<ClusterMember> restarted = promises.stream()
                .filter(Promise::restarted)
                .map(Promise::member)
                .toList();
        List<ClusterMember> voters = new ArrayList<>(members());
        voters.removeAll(restarted);
        return quorum.isMetBy(voters, restarted, isRestarted() ? List.of() : deadNodes());
    }

    /** Whether all its members have restarted. None of them can then vouch for the others, so it waits for all. */
    boolean isRestarted() {
        return promises.stream().allMatch(Promise::restarted);
    }

    boolean mayGoOn() {
        boolean complete = isRestarted() ? missing().isEmpty() : table.bothSides() || hasQuorum();
        return complete || promises.stream().anyMatch(p -> p.status().acceptsLoss());
    }

    /** The members that might complete the quorum. */
    List<ClusterMember> missing() {
        List<ClusterMember> missing = new ArrayList<>(quorum.members());
        if (isRestarted()) {
            table.absent().stream()
                    .filter(m -> m.isPersistent() && !missing.contains(m))
                    .forEach(missing::add);
            // Those are back, although they have to merge or have done so. No wait would bring more.
            missing.removeIf(m -> m.isPersistent() && strays.contains(m.directory()));
        } else {
            missing.removeIf(member -> quorum.isDead(member, deadNodes()));
        }
        missing.removeAll(members());
        return missing;
    }

    private List<UUID> deadNodes() {
        return promises.stream().flatMap(p -> p.status().deadNodes().stream()).toList();
    }

    /** Whether going on would drop half of the table or more on the word of a member that may be the dropped one. */
    boolean mustWait(Collection<UUID> view) {
        long heard =
                table.members().stream().filter(m -> view.contains(m.node())).count();
        return 2 * heard <= table.members().size()
                && promises.stream()
                        .anyMatch(p -> p.inDoubt() && table.lists(p.member().id()));
    }

    private boolean isMajority() {
        return 2 * promises.size() > table.members().size();
    }

    private boolean isLeftBehind(List<Side> sides) {
        return sides.stream().anyMatch(other -> other.hasMovedOnFrom(this));
    }

    /** Whether this side has a member that the other still counts on, or dropped the other without its knowing. */
    private boolean hasMovedOnFrom(Side other) {
        if (!table.clusterId().equals(other.table.clusterId())
                || promises.get(0).member().equals(other.promises.get(0).member())) {
            return false;
        }
        for (ClusterMember listed : other.table.members()) {
            if (promises.stream().anyMatch(p -> p.member().node().equals(listed.node()))) {
                return true;
            }
        }
        for (ClusterMember member : other.members()) {
            PartitionTable.Departure departure = table.departureOf(member.id());
            if (departure != null && departure.term() >= other.table.term()) {
                return true;
            }
        }
        return false;
    }
}
