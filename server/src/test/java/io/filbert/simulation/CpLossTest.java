package io.filbert.simulation;

import static io.filbert.protocol.MessageType.ATOMIC_LONG_ADD_AND_GET;
import static io.filbert.protocol.MessageType.ATOMIC_LONG_GET;
import static io.filbert.protocol.MessageType.COUNT_DOWN_LATCH_AWAIT;
import static io.filbert.protocol.MessageType.COUNT_DOWN_LATCH_COUNT_DOWN;
import static io.filbert.protocol.MessageType.COUNT_DOWN_LATCH_TRY_SET_COUNT;
import static io.filbert.protocol.MessageType.CP_SESSION_CREATE_SESSION;
import static io.filbert.protocol.MessageType.CP_SESSION_HEARTBEAT_SESSION;
import static io.filbert.protocol.MessageType.FENCED_LOCK_GET_LOCK_OWNERSHIP;
import static io.filbert.protocol.MessageType.FENCED_LOCK_LOCK;
import static io.filbert.protocol.MessageType.FENCED_LOCK_UNLOCK;
import static io.filbert.protocol.MessageType.SEMAPHORE_AVAILABLE_PERMITS;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.OnSplit;
import io.filbert.protocol.MessageType;
import io.filbert.server.engine.event.Subjects;
import io.filbert.server.structure.cp.FencedLockStructure;
import io.filbert.server.structure.cp.GroupStructure;
import io.filbert.server.structure.flake.FlakeIdStructure;
import io.filbert.server.structure.shared.Mix;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What id generators, counters and the CP structures do when more goes wrong than their backups make up for. */
class CpLossTest {
    private static final long SECONDS = Scheduler.SECONDS;
    private static final int PARTITIONS = 13;

    /** All objects are in this one's partition. */
    private static final String GROUP = "g";

    private static final String IDS = "ids@" + GROUP;
    private static final String COUNTER = "counter@" + GROUP;
    private static final byte[] NO_CLOCK = new byte[0];

    private World world = World.standard(1, PARTITIONS, 1);
    private CpCalls group;
    private int invocations;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void whatIsLostFailsUntilItIsDestroyedAndNoFenceOrIdComesAgain(long seed) {
        world = World.standard(seed, PARTITIONS, 1);
        start(3);
        assertThat(valueOf(add(5))).isEqualTo(5);
        long fence = valueOf(lock(valueOf(group.onGroup(CP_SESSION_CREATE_SESSION))));
        SimIds.Batch before = SimIds.Batch.of(ask(SimIds.newBatch(IDS, 100_000)));
        byte[] seen = SimCount.clockOf(ask(SimCount.onCounter(COUNTER, 5, NO_CLOCK)));

        replicas().forEach(member -> world.kill(member, SECONDS));
        world.settle();

        long session = valueOf(group.onGroup(CP_SESSION_CREATE_SESSION));
        for (Call call : List.of(add(1), group.on(ATOMIC_LONG_GET, "n"), lock(session))) {
            assertThat(ask(call).error()).contains("Every replica of the", "was lost");
        }
        assertThat(ask(group.on(SEMAPHORE_AVAILABLE_PERMITS, "never used")).isOk())
                .isTrue();
        assertThat(ask(group.destroy("atomicLongService", "n")).isOk()).isTrue();
        assertThat(ask(group.destroy("lockService", "l")).isOk()).isTrue();
        assertThat(valueOf(add(1))).isOne();
        assertThat(valueOf(lock(session))).isGreaterThan(fence);

        SimIds.Batch after = SimIds.Batch.of(ask(SimIds.newBatch(IDS, 100_000)));
        assertThat((after.first() - before.first()) % before.increment())
                .as("the difference of node ids")
                .isNotZero();
        assertThat(valueOf(SimCount.onCounter(COUNTER, 9, NO_CLOCK))).isEqualTo(9);
        assertThat(ask(SimCount.onCounter(COUNTER, 0, seen)).error()).contains("ConsistencyLost");
    }

    /** With one node id, only the time tells the two clusters' ids apart. */
    @ParameterizedTest
    @CsvSource({"0, 0", "16, -5000", "16, -3600000"})
    void aClusterThatRestartsWithNothingGivesNoIdAgain(int nodeBits, long clockStepMillis) {
        List<SimIds.Batch> batches = new ArrayList<>();
        long clockMillis = 1_800_000_000_000L;
        for (int life = 0; life < 6; life++) {
            world = World.standard(life, PARTITIONS, 1);
            world.startMillis = clockMillis;
            world.grow(1);
            CpCalls.configure(world, FlakeIdStructure.TYPE, Map.of("bits-node-id", nodeBits));
            world.clock.runFor(life % 2 * 20L * SECONDS);
            for (int i = 0; i < 20; i++) {
                SimIds.Batch batch = SimIds.Batch.of(ask(SimIds.newBatch(IDS, 100_000)));
                assertThat(batches).noneMatch(batch::sharesAnIdWith);
                batches.add(batch);
            }
            clockMillis = world.running().get(0).engine.objects().nowMillis() + clockStepMillis;
        }
    }

    @Test
    void aGeneratorWithOneNodeIdGivesNoIdAgainAfterItsReplicasAreLost() {
        world.startMillis = 1_800_000_000_000L;
        start(3);
        CpCalls.configure(world, FlakeIdStructure.TYPE, Map.of("bits-node-id", 0, "allowed-future-millis", 60_000));
        world.clock.runFor(70 * SECONDS);
        List<SimIds.Batch> batches = new ArrayList<>();
        for (int i = 0; i < 25; i++) {
            batches.add(SimIds.Batch.of(ask(SimIds.newBatch(IDS, 100_000))));
        }

        replicas().forEach(member -> world.kill(member, SECONDS));
        world.settle();

        assertThat(batches).noneMatch(SimIds.Batch.of(ask(SimIds.newBatch(IDS, 100_000)))::sharesAnIdWith);
    }

    /** The other calls are chosen to share the bucket of the holder's receipt, as some of 100,000 would. */
    @Test
    void aHoldersRepeatedCallCountsOnceHoweverManyOthersHaveTriedMeanwhile() {
        start(1);
        long holder = valueOf(group.onGroup(CP_SESSION_CREATE_SESSION));
        long other = valueOf(group.onGroup(CP_SESSION_CREATE_SESSION));
        Call lock = lock(holder);
        long fence = valueOf(lock);
        long bucket = Mix.of(new UUID(8, invocations), holder) >>> 51;
        IntStream.range(2, 1_000_000)
                .filter(invocation -> Mix.of(new UUID(8, invocation), other) >>> 51 == bucket)
                .limit(20)
                .mapToObj(invocation -> group.inSession(
                        MessageType.FENCED_LOCK_TRY_LOCK, "l", other, invocation, out -> out.putLong(0)))
                .forEach(attempt -> assertThat(valueOf(attempt)).isZero());

        assertThat(valueOf(lock)).isEqualTo(fence);
        assertThat(ask(group.on(FENCED_LOCK_GET_LOCK_OWNERSHIP, "l")).response().fixedInt(Long.BYTES))
                .as("the times that it is held")
                .isOne();
    }

    @Test
    void whatTheMajorityDestroysDuringASplitIsNotLostAfterTheMerge() {
        world.onSplit = OnSplit.BOTH_SIDES;
        start(3);
        assertThat(valueOf(add(5))).isEqualTo(5);
        SimMember lone = replicas().get(0);
        SimMember other = replicas().get(1);
        world.views.separate(List.of(lone), true);
        world.clock.runFor(15 * SECONDS);
        assertThat(CpCalls.ask(world, other, group.destroy("atomicLongService", "n"))
                        .isOk())
                .isTrue();

        world.views.merge(List.of(lone));
        world.settle();

        assertThat(valueOf(add(1))).isOne();
    }

    @Test
    void aProxyFromAClusterThatHasEndedIsRefused() {
        start(1);
        assertThat(valueOf(add(5))).isEqualTo(5);
        world = World.standard(2, PARTITIONS, 1).grow(1);

        assertThat(ask(add(1)).error()).contains("its state was lost");
        group = CpCalls.of(world, GROUP);
        assertThat(valueOf(add(1))).isOne();
    }

    @Test
    void whereBothSidesServeTheMinorityCountsAndGivesIdsButHasNoCpStructures() {
        world.onSplit = OnSplit.BOTH_SIDES;
        start(3);
        assertThat(valueOf(add(5))).isEqualTo(5);
        assertThat(valueOf(SimCount.onCounter(COUNTER, 5, NO_CLOCK))).isEqualTo(5);
        ask(SimIds.newBatch(IDS, 1));
        SimMember lone = replicas().get(0);
        SimMember other = replicas().get(1);
        world.views.separate(List.of(lone), true);
        world.clock.runFor(15 * SECONDS);

        for (Call call : List.of(add(1), group.on(ATOMIC_LONG_GET, "n"), group.onGroup(CP_SESSION_CREATE_SESSION))) {
            assertThat(CpCalls.ask(world, lone, call).error()).contains("needs a majority");
        }
        assertThat(CpCalls.ask(world, other, add(2)).response().fixedLong(0)).isEqualTo(7);
        List<SimIds.Batch> batches = new ArrayList<>();
        for (SimMember side : List.of(lone, other)) {
            assertThat(CpCalls.ask(world, side, SimCount.onCounter(COUNTER, 10, NO_CLOCK))
                            .response()
                            .fixedLong(0))
                    .isEqualTo(15);
            batches.add(SimIds.Batch.of(CpCalls.ask(world, side, SimIds.newBatch(IDS, 100))));
        }
        assertThat(batches.get(0).first() % 2).isNotEqualTo(batches.get(1).first() % 2);

        world.views.merge(List.of(lone));
        world.settle();
        assertThat(valueOf(group.on(ATOMIC_LONG_GET, "n"))).isEqualTo(7);
        assertThat(valueOf(SimCount.onCounter(COUNTER, 0, NO_CLOCK))).isEqualTo(25);
    }

    @Test
    void aSessionOutlivesItsOwnerAndAnOutageButNotItsClientsSilence() {
        start(3);
        CpCalls.configure(world, GroupStructure.TYPE, Map.of(GroupStructure.SESSION_TTL.name(), 5));
        long session = valueOf(group.onGroup(CP_SESSION_CREATE_SESSION));
        long fence = valueOf(lock(session));
        Call heartbeat = group.onGroup(CP_SESSION_HEARTBEAT_SESSION, session);
        world.clock.runFor(4 * SECONDS);
        world.kill(replicas().get(0), SECONDS);
        world.clock.runFor(4 * SECONDS);
        assertThat(ask(heartbeat).isOk()).isTrue();

        world.running().forEach(member -> member.paused = true);
        world.clock.runFor(60 * SECONDS);
        world.running().forEach(SimMember::resume);
        world.clock.runFor(2 * SECONDS);
        assertThat(ask(heartbeat).isOk()).isTrue();
        world.clock.runFor(4 * SECONDS);
        assertThat(valueOf(group.on(FENCED_LOCK_GET_LOCK_OWNERSHIP, "l"))).isEqualTo(fence);

        assertThat(valueOf(lock(valueOf(group.onGroup(CP_SESSION_CREATE_SESSION)))))
                .isGreaterThan(fence);
        assertThat(ask(heartbeat).error()).contains("SessionExpired");
    }

    @Test
    void aWaiterGoesOnThoughTheLatchIsSetAgainAtOnce() {
        start(3);
        Call set = group.on(COUNT_DOWN_LATCH_TRY_SET_COUNT, "gate", out -> out.putInt(1));
        assertThat(ask(set).isTrue()).isTrue();
        List<Answer> answers = new ArrayList<>();
        SimMember far = world.running().stream()
                .filter(member -> !replicas().contains(member))
                .findAny()
                .orElseThrow();
        far.connectionOf(new UUID(1, 1))
                .call(
                        group.on(
                                COUNT_DOWN_LATCH_AWAIT,
                                "gate",
                                out -> out.putUuid(new UUID(1, 2)).putLong(600_000)),
                        answers::add);
        world.clock.runFor(SECONDS);

        far.paused = true;
        SimMember owner = replicas().get(0);
        CpCalls.ask(
                world,
                owner,
                group.on(
                        COUNT_DOWN_LATCH_COUNT_DOWN,
                        "gate",
                        out -> out.putUuid(new UUID(1, 3)).putInt(1)));
        assertThat(CpCalls.ask(world, owner, set).isTrue()).isTrue();
        far.resume();
        world.clock.runFor(SECONDS);
        assertThat(answers).singleElement().matches(Answer::isTrue);
    }

    @Test
    void callsThatMeetADestructionNeverFindTheObjectLost() {
        start(3);
        long session = valueOf(group.onGroup(CP_SESSION_CREATE_SESSION));
        List<Answer> answers = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            Call call = i % 5 == 0 ? group.destroy("atomicLongService", "n") : add(1);
            world.clock.pick(world.running()).connectionOf(new UUID(2, i % 7)).call(call, answers::add);
            world.clock.runFor(world.clock.upTo(8 * Scheduler.MILLIS));
        }
        world.clock.runFor(10 * SECONDS);
        assertThat(answers).hasSize(300).allMatch(Answer::isOk);

        long fence = 0;
        for (int i = 0; i < 5; i++) {
            long next = valueOf(lock(session));
            assertThat(next).isGreaterThan(fence);
            fence = next;
            assertThat(ask(group.inSession(FENCED_LOCK_UNLOCK, "l", session, ++invocations, out -> {}))
                            .isOk())
                    .isTrue();
            assertThat(ask(group.destroy("lockService", "l")).isOk()).isTrue();
        }
        assertThat(world.running())
                .allMatch(member -> member.cluster.catalog().find(FencedLockStructure.TYPE.named("l@g")) == null);
    }

    private void start(int members) {
        world.grow(members);
        group = CpCalls.of(world, GROUP);
    }

    /** The owner first. */
    private List<SimMember> replicas() {
        int partition = Subjects.homeOf(GROUP, PARTITIONS);
        return world.running().stream()
                .filter(member -> member.store.role(partition) >= 0)
                .sorted(Comparator.comparingInt(member -> member.store.role(partition)))
                .toList();
    }

    private Call add(long delta) {
        return group.on(ATOMIC_LONG_ADD_AND_GET, "n", out -> out.putLong(delta));
    }

    private Call lock(long session) {
        return group.inSession(FENCED_LOCK_LOCK, "l", session, ++invocations, out -> {});
    }

    private Answer ask(Call call) {
        return CpCalls.ask(world, world.running().get(0), call);
    }

    private long valueOf(Call call) {
        Answer answer = ask(call);
        assertThat(answer.error()).isEmpty();
        return answer.response().fixedLong(0);
    }
}
