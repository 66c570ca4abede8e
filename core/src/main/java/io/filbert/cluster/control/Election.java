package io.filbert.cluster.control;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.ControlMessage.Promise;
import io.filbert.cluster.wire.ControlMessage.Refuse;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the promises of a whole view decide: which {@link Side} goes on, which merge into it, and which wait. */
final class Election {
    private final List<Promise> promises;
    private final List<Side> sides;
    private final List<Side> eligible;

    /** Null if no side may go on, or there is none. */
    final @Nullable Side winner;

    Election(List<Promise> promises) {
        this.promises = promises;
        sides = Side.of(promises);
        boolean forced = promises.stream()
                .anyMatch(p -> p.accepted() == null && p.status().acceptsLoss());
        eligible = sides.stream().filter(side -> forced || side.mayGoOn()).toList();
        winner = eligible.isEmpty() ? null : Side.winner(eligible, sides);
    }

    /** The restarted members whose directories do not belong in this view, by node. */
    Map<UUID, Refuse.Reason> misfits() {
        Map<UUID, Refuse.Reason> misfits = new LinkedHashMap<>();
        Set<UUID> directories = new HashSet<>();
        for (Promise promise : promises.stream()
                .sorted(Comparator.comparing(Promise::restarted))
                .toList()) {
            UUID directory = promise.member().directory();
            if (directory != null && !directories.add(directory)) {
                misfits.put(promise.member().node(), Refuse.Reason.COPIED);
            }
        }
        // An empty cluster has no claim: it may be a member that has lost its disk, and started first.
        sides.stream()
                .filter(side -> side.isRestarted() || side.heldBytes() > 0)
                .max(Comparator.comparing((Side side) -> !side.isRestarted())
                        .thenComparing(side -> side.promises().size())
                        .thenComparingLong(Side::heldBytes))
                .ifPresent(home -> sides.stream()
                        .filter(side -> side.isRestarted()
                                && !side.table().clusterId().equals(home.table().clusterId()))
                        .flatMap(side -> side.members().stream())
                        .forEach(member -> misfits.put(member.node(), Refuse.Reason.OTHER_CLUSTER)));
        return misfits;
    }

    /** Whether the view may not go on as it is, however long it waits. */
    boolean lacksQuorum() {
        if (!sides.isEmpty()) {
            return winner == null;
        }
        // A member that was dropped, or had begun to join, must not found an empty cluster beside the one it knows of.
        // Where both sides serve it may, unless its directory would then belong to another cluster than the others'.
        return !acceptsLoss()
                && promises.stream()
                        .anyMatch(p -> p.highestVersion() > 0
                                && (!p.bothSides() || p.member().isPersistent()));
    }

    /** Whether members that only seem silent should first be given time to be heard. */
    boolean isInDoubt() {
        if (acceptsLoss()) {
            return false;
        }
        return winner == null
                ? promises.stream().anyMatch(Promise::inDoubt)
                : winner.mustWait(promises.stream().map(p -> p.member().node()).toList());
    }

    /** The members that keep the view from going on. */
    List<ClusterMember> missing() {
        return sides.isEmpty() ? List.of() : sides.get(0).missing();
    }

    /** The winner's members, and those that belong to no cluster yet. */
    List<Promise> members() {
        return promises.stream()
                .filter(p -> p.accepted() == null
                        || (winner != null && winner.promises().contains(p)))
                .toList();
    }

    /** The members that are to give their entries up and join again. */
    List<Promise> losers() {
        return sides.stream()
                .filter(side -> !side.equals(winner) && !waits(side))
                .flatMap(side -> side.promises().stream())
                .toList();
    }

    /** Minorities of other clusters. They may hold stale entries, or the only copy, so they stay as they are. */
    List<Side> bystanders() {
        return sides.stream().filter(this::waits).toList();
    }

    private boolean waits(Side side) {
        return winner != null
                && !eligible.contains(side)
                && !side.table().clusterId().equals(winner.table().clusterId())
                && !hasBegunToMerge(side);
    }

    private boolean hasBegunToMerge(Side side) {
        return side.promises().stream().anyMatch(Promise::merging)
                || side.table().members().stream().anyMatch(this::isReborn);
    }

    private boolean isReborn(ClusterMember member) {
        return promises.stream()
                .map(Promise::member)
                .anyMatch(now -> now.node().equals(member.node()) && !now.equals(member));
    }

    private boolean acceptsLoss() {
        return promises.stream().anyMatch(p -> p.status().acceptsLoss());
    }
}
