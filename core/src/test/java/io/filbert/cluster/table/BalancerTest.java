package io.filbert.cluster.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BalancerTest {
    private static final int PARTITIONS = 271;
    private static final List<ReplicaList> EMPTY = Collections.nCopies(PARTITIONS, ReplicaList.NONE);

    private static ClusterMember member(int number, int machine, int zone) {
        UUID id = new UUID(0, number);
        return new ClusterMember(
                id, id, "host", number, "machine" + machine, "zone" + zone, Map.of(), Release.of("", 1), null, false);
    }

    private static List<ClusterMember> members(int count) {
        return IntStream.range(0, count).mapToObj(n -> member(n, n, 0)).toList();
    }

    private static List<ReplicaList> plan(List<ReplicaList> current, List<ClusterMember> members, int backups) {
        return Balancer.plan(current, members, Set.of(), backups);
    }

    private static void assertEven(List<ReplicaList> plan, List<ClusterMember> members, int backups) {
        for (int i = 0; i < Math.min(backups + 1, members.size()); i++) {
            int index = i;
            IntSummaryStatistics loads = members.stream()
                    .mapToInt(m -> (int)
                            plan.stream().filter(l -> m.equals(l.get(index))).count())
                    .summaryStatistics();
            assertThat(loads.getSum()).isEqualTo(PARTITIONS);
            // A late replica may have only one place left, so it inherits the unevenness of all those before it.
            assertThat(loads.getMax() - loads.getMin())
                    .as("spread at index %d of %d members", i, members.size())
                    .isLessThanOrEqualTo(Math.max(1, i));
        }
        assertThat(plan).allSatisfy(lineup -> assertThat(lineup.members()).doesNotHaveDuplicates());
    }

    /** Replicas that go to a member that had none of that partition. */
    private static int copies(List<ReplicaList> before, List<ReplicaList> after) {
        int copies = 0;
        for (int p = 0; p < PARTITIONS; p++) {
            List<ClusterMember> added = after.get(p).members();
            added.removeAll(before.get(p).members());
            copies += added.size();
        }
        return copies;
    }

    private static int held(List<ReplicaList> plan, ClusterMember member) {
        return (int) plan.stream().filter(lineup -> lineup.indexOf(member) >= 0).count();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aJoinCopiesLittleButTheJoinersShare(int backups) {
        List<ReplicaList> plan = plan(EMPTY, members(1), backups);
        for (int count = 2; count <= 50; count++) {
            List<ClusterMember> members = members(count);
            List<ReplicaList> next = plan(plan, members, backups);

            assertEven(next, members, backups);
            assertThat(copies(plan, next))
                    .as("copies for member %d", count)
                    .isEqualTo(held(next, members.get(count - 1)));
            assertThat(plan(next, members, backups)).as("a plan of a plan").isEqualTo(next);
            plan = next;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aLeaveCopiesLittleButTheLeaversShare(int backups) {
        List<ReplicaList> plan = plan(EMPTY, members(50), backups);
        for (int count = 49; count >= 1; count--) {
            List<ClusterMember> members = members(count);
            List<ReplicaList> next = plan(plan, members, backups);

            assertEven(next, members, backups);
            assertThat(copies(plan, next))
                    .as("copies for %d members", count)
                    .isLessThanOrEqualTo(held(plan, member(count, 0, 0)) + backups);
            plan = next;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 10, 20})
    void aCrashCopiesLittleButWhatWasLost(int count) {
        List<ReplicaList> plan = plan(EMPTY, members(count), 1);
        ClusterMember dead = members(count).get(count - 1);
        List<ReplicaList> promoted = plan.stream()
                .map(l -> l.indexOf(dead) < 0
                        ? l
                        : ReplicaList.NONE.with(0, l.without(dead).members().get(0)))
                .toList();

        List<ReplicaList> next = plan(promoted, members(count - 1), 1);

        assertEven(next, members(count - 1), 1);
        assertThat(copies(promoted, next)).isBetween(held(plan, dead), held(plan, dead) * 11 / 10);
    }

    @Test
    void backupsLieOnOtherMachines() {
        List<ClusterMember> members =
                IntStream.range(0, 6).mapToObj(n -> member(n, n / 2, 0)).toList();

        List<ReplicaList> plan = plan(plan(EMPTY, members.subList(0, 2), 2), members, 2);

        assertEven(plan, members, 2);
        assertThat(plan)
                .allSatisfy(l -> assertThat(l.members())
                        .extracting(ClusterMember::machine)
                        .doesNotHaveDuplicates());
    }

    @Test
    void aSecondMachineTakesEveryBackupOfTheFirstHoweverUneven() {
        List<ClusterMember> members = List.of(member(0, 0, 0), member(1, 0, 0), member(2, 0, 0), member(3, 1, 0));

        List<ReplicaList> plan = plan(EMPTY, members, 1);

        assertEven(plan, members, 0);
        assertThat(held(plan, members.get(3))).isEqualTo(PARTITIONS);
    }

    @Test
    void zonesComeBeforeMachines() {
        List<ClusterMember> members =
                IntStream.range(0, 8).mapToObj(n -> member(n, n / 2, n / 4)).toList();

        List<ReplicaList> plan = plan(EMPTY, members, 2);

        assertEven(plan, members, 2);
        assertThat(plan).allSatisfy(lineup -> {
            assertThat(lineup.get(1).zone()).isNotEqualTo(lineup.owner().zone());
            assertThat(lineup.members()).extracting(ClusterMember::machine).doesNotHaveDuplicates();
        });
    }

    @Test
    void aFullMemberIsGivenNothing() {
        List<ClusterMember> members = members(4);
        List<ReplicaList> before = plan(EMPTY, members.subList(0, 3), 1);

        assertThat(Balancer.plan(before, members, Set.of(members.get(3)), 1)).isEqualTo(before);
    }

    @Test
    void anOwnerKeepsWhatNobodyHasRoomFor() {
        List<ClusterMember> members = members(2);
        List<ReplicaList> before = plan(EMPTY, members, 0);
        List<ClusterMember> staying = members.subList(0, 1);

        assertThat(Balancer.plan(before, staying, Set.copyOf(staying), 0)).isEqualTo(before);
    }
}
