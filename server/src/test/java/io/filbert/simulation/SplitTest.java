package io.filbert.simulation;

import static io.filbert.simulation.Operation.Kind.GET;
import static io.filbert.simulation.Operation.Kind.PUT;
import static io.filbert.simulation.Operation.Kind.REMOVE;
import static io.filbert.simulation.Operation.Outcome.OK;
import static io.filbert.simulation.Operation.Outcome.REFUSED;
import static io.filbert.simulation.Operation.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.OnSplit;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.port.Settings;
import io.filbert.protocol.MessageType;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which side of a split serves, and what becomes of the others. All times are simulated. */
class SplitTest {
    private static final long MILLIS = Scheduler.MILLIS;
    private static final long SECONDS = Scheduler.SECONDS;
    private static final int PARTITIONS = 31;

    private final World world = World.standard(1, PARTITIONS, 1);

    private List<SimMember> grow(int count) {
        return world.grow(count).running();
    }

    private static int keyOwnedBy(SimMember owner) {
        return owner.cluster.view().owners().indexOf(owner.cluster.self());
    }

    private static int keyHeldBy(SimMember owner, SimMember backup) {
        return IntStream.range(0, PARTITIONS)
                .filter(p -> owner.store.role(p) == 0 && backup.store.role(p) == 1)
                .findFirst()
                .orElse(-1);
    }

    private Operation call(SimMember member, Operation.Kind kind, int key) {
        Operation op = world.workload.call(member, kind, key);
        assertThat(world.clock.runUntil(() -> op.endNanos != Long.MAX_VALUE, 60 * SECONDS))
                .isTrue();
        return op;
    }

    /** Cuts a side off for 40 s. The failure detectors notice after the given time. */
    private void split(List<SimMember> side, long detectionNanos) {
        for (SimMember other : world.running()) {
            for (SimMember member : side.contains(other) ? List.<SimMember>of() : side) {
                world.network.cutData(member, other, 40 * SECONDS);
                world.network.cutData(other, member, 40 * SECONDS);
                world.network.cutControl(member, other, 40 * SECONDS);
                world.network.cutControl(other, member, 40 * SECONDS);
            }
        }
        world.clock.after(detectionNanos, () -> world.views.separate(side, true));
        world.clock.after(40 * SECONDS, () -> world.views.merge(side));
    }

    private void heal() {
        world.clock.runFor(40 * SECONDS);
        world.settle();
        world.checkReplicas();
    }

    private Answer call(SimMember member, Call call) {
        List<Answer> answers = new ArrayList<>();
        member.connectionOf(CacheClients.ANYBODY).call(call, answers::add);
        assertThat(world.clock.runUntil(() -> !answers.isEmpty(), 60 * SECONDS)).isTrue();
        assertThat(answers.get(0).error()).isEmpty();
        return answers.get(0);
    }

    /** A side of two of five members that has the only replicas of some partition. */
    private List<SimMember> pairWithAPartition(List<SimMember> members) {
        SimMember owner = members.get(4);
        return List.of(
                owner,
                members.stream()
                        .filter(m -> keyHeldBy(owner, m) >= 0)
                        .findFirst()
                        .orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(longs = {100, 10_000})
    void aMinorityRefusesAfterTheFailureTimeOutAndThenAtOnce(long detectionMillis) {
        List<SimMember> members = grow(3);
        SimMember lone = members.get(0);
        int key = keyOwnedBy(lone);
        call(lone, PUT, key);
        split(List.of(lone), detectionMillis * MILLIS);

        Operation inFlight = world.workload.call(lone, PUT, key);
        world.clock.runFor(2 * SECONDS);
        assertThat(lone.cluster.stats().ready()).isFalse();
        Operation first = call(lone, GET, key);
        Operation second = call(lone, PUT, key);

        assertThat(inFlight.outcome).isEqualTo(UNKNOWN);
        assertThat(first.outcome).isEqualTo(REFUSED);
        assertThat(first.endNanos - inFlight.startNanos).isBetween(9 * SECONDS, 11 * SECONDS);
        assertThat(second.outcome).isEqualTo(REFUSED);
        assertThat(second.endNanos - second.startNanos).isLessThan(10 * MILLIS);
        assertThat(lone.cluster.outage().missing())
                .containsExactly(
                        members.get(1).cluster.self(), members.get(2).cluster.self());
        assertThat(call(members.get(1), PUT, key).outcome).isEqualTo(OK);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4})
    void whereBothSidesServeOnlyOneHasTheMajorityAndItWinsTheMerge(int size) {
        world.onSplit = OnSplit.BOTH_SIDES;
        List<SimMember> members = grow(size);
        List<SimMember> younger = members.subList((size + 1) / 2, size);
        UUID oldest = members.get(0).cluster.self().id();
        split(younger, SECONDS);
        world.clock.runFor(10 * SECONDS);
        // Holding more would decide a tie.
        IntStream.range(0, 20)
                .forEach(key ->
                        assertThat(call(younger.get(0), PUT, key).outcome).isEqualTo(OK));

        assertThat(members).allMatch(member -> hasMajority(member) != younger.contains(member));
        heal();
        assertThat(members).allMatch(SplitTest::hasMajority);
        assertThat(members.get(0).cluster.self().id()).isEqualTo(oldest);
    }

    @Test
    void sidesThatAllLackedTheMajorityHaveItOnceTheyHaveMerged() {
        world.onSplit = OnSplit.BOTH_SIDES;
        List<SimMember> members = grow(3);
        split(List.of(members.get(1)), SECONDS);
        split(List.of(members.get(2)), SECONDS);
        world.clock.runFor(20 * SECONDS);

        assertThat(members).noneMatch(SplitTest::hasMajority);
        heal();
        assertThat(members).allMatch(SplitTest::hasMajority);
    }

    @Test
    void aMemberThatWasOnlyPausedLosesTheMergeAndBringsTheMajorityBack() {
        world.onSplit = OnSplit.BOTH_SIDES;
        List<SimMember> members = grow(2);
        UUID younger = members.get(1).cluster.self().id();
        members.get(0).paused = true;
        world.views.separate(List.of(members.get(0)), false);
        world.clock.runFor(20 * SECONDS);
        assertThat(hasMajority(members.get(1))).isFalse();

        members.get(0).resume();
        world.views.merge(List.of(members.get(0)));
        heal();
        assertThat(members).allMatch(SplitTest::hasMajority);
        assertThat(members.get(1).cluster.self().id()).isEqualTo(younger);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lateNewsOfADeathOrAnOperatorsWordGivesASideTheMajority(boolean byOperator) {
        world.onSplit = OnSplit.BOTH_SIDES;
        List<SimMember> members = grow(2);
        SimMember survivor = members.get(1);
        world.vanish(members.get(0), SECONDS);
        world.clock.runFor(30 * SECONDS);
        assertThat(hasMajority(survivor)).isFalse();

        if (byOperator) {
            survivor.cluster.acceptLoss();
        } else {
            survivor.cluster.onDeath(members.get(0).node);
        }
        world.clock.runFor(2 * SECONDS);
        assertThat(hasMajority(survivor)).isTrue();
    }

    private static boolean hasMajority(SimMember member) {
        return member.cluster.standing().hasMajority();
    }

    @Test
    void theMajorityGoesOnIfTheCoordinatorIsCutOffWhileItDropsOneOfThem() {
        List<SimMember> members = grow(3);
        world.views.separate(List.of(members.get(1)), true);
        world.clock.runFor(500 * MILLIS);

        split(List.of(members.get(0)), 0);
        world.views.merge(List.of(members.get(1)));
        world.clock.runFor(5 * SECONDS);

        assertThat(call(members.get(2), PUT, keyOwnedBy(members.get(0))).outcome)
                .isEqualTo(OK);
        heal();
    }

    @Test
    void joinersThatVanishBeforeTheyConfirmDoNotOutvoteALoneMember() {
        SimMember lone = grow(1).get(0);
        List<SimMember> joiners = List.of(world.start(), world.start());
        // It stops serving when it accepts the table with them, as they have not answered a ping yet.
        for (int i = 0; i < 10_000 && lone.cluster.route(0, lone.nanos()) == Routing.Route.SERVE; i++) {
            world.clock.runFor(MILLIS / 100);
        }
        assertThat(lone.cluster.view().members()).hasSize(1);

        joiners.forEach(joiner -> world.vanish(joiner, SECONDS));
        world.settle();

        assertThat(call(lone, PUT, 0).outcome).isEqualTo(OK);
    }

    @Test
    void aClusterIsFoundedWheneverFurtherProcessesArrive() {
        for (long delayNanos = 0; delayNanos < 5 * MILLIS; delayNanos += MILLIS / 20) {
            World founded = World.standard(delayNanos, PARTITIONS, 1);
            founded.start();
            founded.start();
            founded.clock.runFor(delayNanos);
            founded.start();

            assertThat(founded.clock.runUntil(founded::isSafe, 10 * SECONDS)).isTrue();
        }
    }

    @Test
    void processesThatHaveBegunToJoinFoundNoClusterOfTheirOwn() {
        List<SimMember> members = grow(3);
        world.vanish(members.get(1), SECONDS);
        world.vanish(members.get(2), SECONDS);
        world.clock.runFor(2 * SECONDS);
        SimMember joiner = world.start();
        world.clock.runFor(SECONDS);

        world.vanish(members.get(0), SECONDS);
        world.clock.runFor(30 * SECONDS);

        assertThat(joiner.cluster.view()).isNull();
        joiner.cluster.acceptLoss();
        world.settle();
    }

    @Test
    void aProcessWhoseCoordinatorVanishesUnheardFoundsNoClusterOfItsOwn() {
        SimMember holder = grow(1).get(0);
        Operation put = call(holder, PUT, 0);
        SimMember joiner = world.start();
        split(List.of(joiner), SECONDS);

        world.clock.runFor(30 * SECONDS);

        assertThat(joiner.cluster.view()).isNull();
        heal();
        assertThat(call(joiner, GET, 0).found).isEqualTo(put.value);
    }

    @Test
    void nothingOfAMinorityComesBackEvenWithoutBackups() {
        List<SimMember> members = grow(3);
        SimMember lone = members.get(2);
        int key = keyOwnedBy(lone);
        int unbacked = key + 3 * PARTITIONS;
        assertThat(world.mapOf(unbacked).total()).isZero();
        call(lone, PUT, key);
        call(lone, PUT, unbacked);

        split(List.of(lone), SECONDS);
        world.clock.runFor(3 * SECONDS);
        assertThat(call(members.get(0), REMOVE, key).outcome).isEqualTo(OK);
        heal();

        assertThat(call(lone, GET, key).found).isZero();
        assertThat(call(lone, GET, unbacked).found).isZero();
        assertThat(lone.cluster.outage()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4})
    void ofTwoHalvesTheOneWithTheOldestMemberServes(int size) {
        List<SimMember> members = grow(size);

        split(members.subList(size / 2, size), SECONDS);
        world.clock.runFor(5 * SECONDS);

        assertThat(members.get(0).cluster.stats().ready()).isTrue();
        assertThat(members.get(size - 1).cluster.stats().ready()).isFalse();
        heal();
    }

    @Test
    void membersThatAreKilledOneByOneOldestFirstLeaveTheLastWithEverything() {
        List<SimMember> members = grow(5);
        IntStream.range(0, 200).forEach(i -> world.workload.insert(members.get(4)));

        for (SimMember victim : members.subList(0, 4)) {
            world.clock.runFor(SECONDS);
            world.kill(victim, 100 * MILLIS);
            world.clock.runFor(SECONDS);
            world.settle();
        }

        world.workload.finish();
        world.workload.check(1, true);
    }

    @Test
    void aMemberThatIsKnownToBeDeadDoesNotCountAgainstTheOthers() {
        List<SimMember> members = grow(4);

        world.vanish(members.get(3), SECONDS);
        world.kill(members.get(0), SECONDS);
        world.clock.runFor(5 * SECONDS);

        assertThat(call(members.get(1), PUT, keyOwnedBy(members.get(2))).outcome)
                .isEqualTo(OK);
    }

    @Test
    void aLeaseThatADeadMemberGaveEndsBeforeItsHolderIsReplaced() {
        List<SimMember> members = grow(3);
        SimMember oldest = members.get(0);
        SimMember holder = members.get(1);
        SimMember granter = members.get(2);
        world.network.cutControl(holder, oldest, 40 * SECONDS);
        world.network.cutControl(granter, oldest, 40 * SECONDS);
        world.clock.runFor(3 * SECONDS);
        int key = keyOwnedBy(holder);
        assertThat(holder.cluster.route(key, holder.nanos())).isEqualTo(Routing.Route.SERVE);

        world.kill(granter, 0);
        world.views.separate(List.of(holder), false);

        assertThat(world.clock.runUntil(() -> oldest.cluster.view().members().size() == 1, 5 * SECONDS))
                .isTrue();
        assertThat(holder.cluster.route(key, holder.nanos())).isNotEqualTo(Routing.Route.SERVE);
    }

    @Test
    void aDeathThatIsHeardOfLateStillEndsTheWait() {
        List<SimMember> members = grow(2);
        SimMember younger = members.get(1);
        Operation put = call(younger, PUT, 0);

        younger.paused = true;
        world.kill(members.get(0), SECONDS);
        world.clock.runFor(20 * SECONDS);
        younger.resume();

        assertThat(call(younger, GET, 0).found).isEqualTo(put.value);
    }

    @Test
    void theDeathOfAMemberThatWentOnAloneDoesNotLetTheOtherServeItsOldData() {
        List<SimMember> members = grow(2);
        call(members.get(0), PUT, 0);
        split(List.of(members.get(1)), SECONDS);
        world.clock.runFor(3 * SECONDS);
        assertThat(call(members.get(0), REMOVE, 0).outcome).isEqualTo(OK);

        world.kill(members.get(0), SECONDS);
        world.clock.runFor(60 * SECONDS);

        assertThat(call(members.get(1), GET, 0).outcome).isEqualTo(REFUSED);
    }

    @Test
    void aPartitionWithNoReplicaInReachWaitsAndComesBackWhole() {
        List<SimMember> members = grow(5);
        List<SimMember> pair = pairWithAPartition(members);
        SimMember other =
                members.stream().filter(m -> !pair.contains(m)).findFirst().orElseThrow();
        int key = keyHeldBy(pair.get(0), pair.get(1));
        Operation put = call(other, PUT, key);

        split(pair, SECONDS);
        world.clock.runFor(5 * SECONDS);

        assertThat(other.cluster.stats().ready()).isTrue();
        assertThat(other.cluster.stats().safe()).isFalse();
        assertThat(other.cluster.outage().missing())
                .containsExactlyInAnyOrder(
                        pair.get(0).cluster.self(), pair.get(1).cluster.self());
        assertThat(call(
                                other,
                                PUT,
                                keyOwnedBy(members.stream()
                                        .filter(m -> m != other && !pair.contains(m))
                                        .findFirst()
                                        .orElseThrow()))
                        .outcome)
                .isEqualTo(OK);
        assertThat(call(other, GET, key).outcome).isEqualTo(REFUSED);
        heal();
        assertThat(call(other, GET, key).found).isEqualTo(put.value);
        assertThat(other.lostBackupCounts).doesNotContainKey(key);
    }

    @Test
    void acceptingTheLossEndsTheWaitOfAPartitionForGood() {
        List<SimMember> members = grow(5);
        List<SimMember> pair = pairWithAPartition(members);
        SimMember other =
                members.stream().filter(m -> !pair.contains(m)).toList().get(2);
        int key = keyHeldBy(pair.get(0), pair.get(1));
        call(other, PUT, key);
        split(pair, SECONDS);
        world.clock.runFor(5 * SECONDS);

        assertThat(other.cluster.acceptLoss().minority()).isFalse();

        assertThat(call(other, GET, key)).returns(OK, op -> op.outcome).returns(0, op -> op.found);
        assertThat(other.lostBackupCounts).containsEntry(key, Settings.MAX_BACKUPS);
        heal();
        assertThat(call(other, GET, key).found).isZero();
    }

    @Test
    void acceptingTheLossLetsAMinorityGoOnOnce() {
        List<SimMember> members = grow(3);
        SimMember last = members.get(2);
        assertThat(last.cluster.acceptLoss()).as("nothing is missing").isNull();
        int key = keyOwnedBy(last);
        Operation put = call(last, PUT, key);
        world.vanish(members.get(0), SECONDS);
        world.vanish(members.get(1), SECONDS);
        assertThat(call(last, PUT, key).outcome).isNotEqualTo(OK);
        assertThat(call(last, GET, key).outcome).isEqualTo(REFUSED);

        assertThat(last.cluster.acceptLoss().minority()).isTrue();
        world.settle();

        assertThat(call(last, GET, key).found).isGreaterThanOrEqualTo(put.value);
        grow(2);
        split(List.of(last), SECONDS);
        world.clock.runFor(20 * SECONDS);
        assertThat(call(last, GET, key).outcome).isEqualTo(REFUSED);
    }

    @Test
    void newMembersDoNotMakeAMinorityAMajority() {
        List<SimMember> members = grow(3);
        world.vanish(members.get(0), SECONDS);
        world.vanish(members.get(1), SECONDS);
        world.clock.runFor(2 * SECONDS);

        world.start();
        world.start();
        world.clock.runFor(30 * SECONDS);

        assertThat(world.running()).allSatisfy(member -> {
            assertThat(member.cluster.stats().ready()).isFalse();
            assertThat(member.cluster.outage().missing()).hasSize(2);
        });
        world.running().get(2).cluster.acceptLoss();
        world.settle();
    }

    @Test
    void aMinorityKeepsItsDataFromAClusterThatWasFoundedBesideIt() {
        List<SimMember> members = grow(2);
        SimMember younger = members.get(1);
        int key = keyOwnedBy(younger);
        Operation put = call(younger, PUT, key);
        world.vanish(members.get(0), SECONDS);
        SimMember founder = world.start(world.settings, true);
        world.clock.runFor(5 * SECONDS);

        world.views.merge(List.of(founder));
        world.clock.runFor(20 * SECONDS);
        assertThat(call(younger, GET, key).outcome).isEqualTo(REFUSED);
        younger.cluster.acceptLoss();
        world.settle();

        assertThat(call(founder, GET, key).found).isEqualTo(put.value);
    }

    @Test
    void aClusterWithTheDataPrevailsOverALargerOneThatWasFoundedBesideIt() {
        SimMember holder = grow(1).get(0);
        Operation put = call(holder, PUT, 0);
        IntStream.range(1, 20).forEach(key -> call(holder, PUT, key));
        List<SimMember> founders = List.of(world.start(world.settings, true), world.start(world.settings, true));
        world.views.separate(founders, true);
        world.clock.runFor(5 * SECONDS);
        assertThat(founders.get(0).cluster.view().members()).hasSize(2);
        call(founders.get(0), PUT, 0);
        Operation other = call(founders.get(0), PUT, 20);

        world.views.merge(founders);
        world.settle();

        assertThat(call(holder, GET, 0).found).isEqualTo(put.value);
        assertThat(call(holder, GET, 20).found).isEqualTo(other.value);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void bothSidesServeOnlyIfEveryMemberSaysSo(boolean unanimous) {
        world.onSplit = OnSplit.BOTH_SIDES;
        SimMember lone = grow(2).get(1);
        world.onSplit = unanimous ? OnSplit.BOTH_SIDES : OnSplit.MAJORITY;
        grow(1);

        split(List.of(lone), SECONDS);
        world.clock.runFor(15 * SECONDS);

        assertThat(call(lone, PUT, 0).outcome).isEqualTo(unanimous ? OK : REFUSED);
    }

    @ParameterizedTest
    @CsvSource({"QUEUE_PUT, QUEUE_REMOVE, QUEUE_DRAIN_TO", "LIST_ADD, LIST_REMOVE, LIST_GET_ALL"})
    void aMergeKeepsTheItemsOfBothSidesInTheOrderOfEach(MessageType add, MessageType remove, MessageType read) {
        world.onSplit = OnSplit.BOTH_SIDES;
        List<SimMember> members = grow(3);
        SimMember lone = members.get(2);
        int partition = keyOwnedBy(lone);
        Function<MessageType, Call> of = type -> new Call(type, partition, out -> out.string("items"));
        IntStream.of(1, 2, 3).forEach(item -> call(lone, of.apply(add).with(item)));

        split(List.of(lone), SECONDS);
        world.clock.runFor(15 * SECONDS);
        for (int item = 0; item < 3; item++) {
            call(lone, of.apply(add).with(10 + item));
            call(members.get(0), of.apply(add).with(20 + item));
        }
        call(lone, of.apply(remove).with(1));
        call(members.get(0), of.apply(remove).with(1));
        call(members.get(0), of.apply(remove).with(2));
        world.clock.runFor(40 * SECONDS);
        world.settle();
        call(lone, of.apply(add).with(30));

        // An item that only one side has taken comes back.
        assertThat(call(members.get(1), of.apply(read)).nextValues())
                .hasSize(9)
                .containsSubsequence(2, 3, 10, 11, 12, 30)
                .containsSubsequence(3, 20, 21, 22, 30);
    }
}
