package io.filbert.cluster.table;

import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who the members are and what each holds. The table decides this, not the failure detector's view. Immutable.
 *
 * @param branch changes whenever a side goes on without a quorum. The committed tables of one branch form one history
 * @param bothSides whether a side needs no quorum
 * @param term the coordinator's term. The members change only in the first table of a term
 * @param version rises with every table, through terms and merges
 * @param membersVersion the version of the term's first table
 * @param pending how many partitions are moving or still to move
 * @param absent dropped members that may be alive, and for which some partition waits
 * @param leaving the members that have said so, and the absent ones that had and so have left an image
 * @param departures the most recently dropped members, oldest first
 * @param level the wire level in force, which all the members and the absent speak
 * @param away the directories of dropped members that are expected back, so that nothing is rebuilt yet
 * @param fork null if this side has a majority
 */
public record PartitionTable(
        UUID clusterId,
        long branch,
        boolean bothSides,
        long hashSeed,
        long term,
        int version,
        int membersVersion,
        int backupCount,
        int pending,
        List<ClusterMember> members,
        List<ClusterMember> absent,
        List<ClusterMember> leaving,
        List<Departure> departures,
        List<Placement> placements,
        int level,
        List<UUID> away,
        @Nullable Fork fork) {
    public static final int MAX_DEPARTURES = 64;

    /** Orders tables by when they were proposed. */
    public static final Comparator<PartitionTable> BY_BALLOT =
            Comparator.comparingLong(PartitionTable::term).thenComparingInt(PartitionTable::version);

    /** A dropped member, with the term and version of the last table that listed it, or that it returned after. */
    public record Departure(UUID id, long term, int version) {}

    public boolean lists(UUID id) {
        return members.stream().anyMatch(member -> member.id().equals(id));
    }

    /** Whether a process is a member or is waited for. */
    public boolean countsOn(UUID node) {
        return Stream.concat(members.stream(), absent.stream())
                .anyMatch(member -> member.node().equals(node));
    }

    /** Whether a partition waits for absent members. Nobody serves it or moves it meanwhile. */
    public boolean isStranded(Placement row) {
        return !absent.isEmpty() && row.replicas().members().stream().anyMatch(absent::contains);
    }

    /** Whether the member has been dropped since the given table, be it back or not. */
    public boolean hasDroppedSince(UUID id, int tableVersion) {
        Departure departure = departureOf(id);
        return departure != null && departure.version() >= tableVersion;
    }

    public @Nullable Departure departureOf(UUID id) {
        return departures.stream()
                .filter(departure -> departure.id().equals(id))
                .findFirst()
                .orElse(null);
    }

    /** The {@code membersVersion} of the last table that this side has had with a majority. */
    public int lastWithMajority() {
        return fork == null ? membersVersion : fork.after();
    }

    public Standing toStanding() {
        return new Standing(clusterId, branch, membersVersion, fork);
    }

    public int stayingCount() {
        return (int)
                members.stream().filter(member -> !leaving.contains(member)).count();
    }

    /** Whether nothing is to move and every partition has all the backups that there are members for. */
    public boolean isSettled() {
        int wanted = Math.min(backupCount + 1, stayingCount());
        for (Placement placement : placements) {
            for (int i = 1; i < wanted; i++) {
                if (placement.replicas().get(i) == null) {
                    return false;
                }
            }
        }
        return pending == 0;
    }

    /** Clients can call only members, so the oldest stands in for an absent owner. */
    public ClusterView toView() {
        List<ClusterMember> owners = placements.stream()
                .map(row -> isStranded(row) ? members.get(0) : row.replicas().owner())
                .toList();
        return new ClusterView(clusterId, hashSeed, membersVersion, members, version, owners, absent, level);
    }
}
