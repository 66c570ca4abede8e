package io.filbert.cluster;

import io.filbert.cluster.ControlMessage.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * Members of a view that can carry on from one table: it lists them all, and none has accepted a newer one. A view has
 * several sides after a split, after a pause, and when members that started together each founded a cluster.
 */
record Side(PartitionTable table, List<Promise> promises) {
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
            List<Promise> listed =
                    rest.stream().filter(p -> table.lists(p.member().id())).toList();
            rest.removeIf(p -> table.lists(p.member().id()));
            sides.add(new Side(table, listed));
        }
    }

    /**
     * Picks the side whose table goes on: the one with most members, unless it was left behind and is too small to have
     * held a lease. Ties go to the side that was not left behind, has not begun to merge, and holds more.
     */
    static Side winner(List<Side> sides) {
        Comparator<Side> rank = Comparator.<Side>comparingInt(side -> side.isLeftBehind(sides) && !side.isMajority()
                        ? 0
                        : side.table.members().size())
                .thenComparing(side -> !side.isLeftBehind(sides))
                .thenComparing(side -> side.promises.stream().noneMatch(Promise::merging))
                .thenComparingLong(side ->
                        side.promises.stream().mapToLong(Promise::heldBytes).sum());
        return Collections.max(sides, rank);
    }

    List<ClusterMember> members() {
        return promises.stream().map(Promise::member).toList();
    }

    /** Whether going on would drop half of the table or more on the word of a member that may be the dropped one. */
    boolean mustWait(Collection<UUID> view) {
        long heard =
                table.members().stream().filter(m -> view.contains(m.node())).count();
        return 2 * heard <= table.members().size() && promises.stream().anyMatch(Promise::inDoubt);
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
