package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.filbert.cluster.port.Settings;
import io.filbert.persistence.sim.SimDisk;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the simulation with persistence. The properties are as in {@link SimulationTest}. */
class RestartSimulationTest {
    private static final int RUNS = Integer.getInteger("filbert.sim.seeds", 48);
    private static final int FIRST_SEED = Integer.getInteger("filbert.sim.first", 1);
    private static final int KEYS = 4000;

    static List<Scenario> scenarios() {
        return Stream.of(Scenario.values()).filter(Scenario::isPersistent).toList();
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void keepsItsPromises(Scenario scenario) {
        List<Restarts> runs = new ArrayList<>();
        for (int i = 0; i < Math.max(1, RUNS / scenarios().size()); i++) {
            runs.add(Simulation.run(scenario, FIRST_SEED + i, Sabotage.NONE).restarts);
        }
        assertThat(runs)
                .as("a process ends after a compaction")
                .anyMatch(run -> run.compactions > 0 || run.hasImagesOnly);
        switch (scenario) {
            case KILLS, POWER_CUTS ->
                assertThat(runs).as("a recovery crashes").anyMatch(run -> run.crashesInRecovery > 0);
            case WARM_RESTARTS, IMAGES_WITHOUT_LOGS ->
                assertThat(runs).as("an image is attached").anyMatch(run -> run.imagesAttached > 0);
            case BIT_FLIPS -> assertThat(runs).as("damage is found").anyMatch(run -> run.damageFound > 0);
            default -> {}
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SINGLE_RESTARTS", "KILLS", "POWER_CUTS", "CLEAN_STOPS", "WARM_RESTARTS"})
    void keepsDeadlinesLocksAndQueues(Scenario scenario) {
        for (int i = 0; i < Math.max(1, RUNS / 24); i++) {
            Simulation.runCache(scenario, FIRST_SEED + i, Sabotage.NONE);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ANSWER_BEFORE_SYNC, POWER_CUTS",
        "ACKNOWLEDGE_BEFORE_SYNC, BIT_FLIPS",
        "VOTE_BEFORE_SAVE, POWER_CUTS",
        "GO_ON_WITHOUT_ALL, POWER_CUTS",
        "TAKE_UNSYNCED_COPY, POWER_CUTS",
        "SKIP_LEVELLING, SINGLE_RESTARTS"
    })
    void breakingAnInvariantFailsSomeSeed(Sabotage sabotage, Scenario scenario) {
        for (int seed = 1; seed <= 200; seed++) {
            try {
                Simulation.run(scenario, seed, sabotage);
            } catch (AssertionError e) {
                if (Stream.of("Not linearizable", "Replicas differ", "schemas of")
                        .anyMatch(e.getMessage()::contains)) {
                    Simulation.run(scenario, seed, Sabotage.NONE);
                    return;
                }
            }
        }
        throw new AssertionError("No seed noticed " + sabotage);
    }

    @ParameterizedTest(name = "of host {0}")
    @ValueSource(ints = {0, 2})
    void allLosePowerAtEachIoOfAMigration(int host) {
        int io = 1;
        while (losesPowerDuringAJoin(host, io)) {
            io++;
        }
        assertThat(io).isGreaterThan(30);
    }

    /** Returns false if a third member has got its partitions before that I/O. */
    private static boolean losesPowerDuringAJoin(int host, int io) {
        SimConfig config = SimConfig.ofStored(1, false);
        World world = new World(new Scheduler(1), Settings.of(6, config.offer(), World.FAILURE_TIMEOUT_NANOS), config);
        world.restarts = new Restarts(world);
        world.restarts.sharesPower = true;
        world.grow(2).workload.start();
        world.clock.runFor(Scheduler.SECONDS);
        world.start();
        world.restarts.hosts.get(host).disk.crashAtIo(io);
        world.clock.runUntil(() -> world.restarts.lostPower || world.isSafe(), 60 * Scheduler.SECONDS);
        if (!world.restarts.lostPower) {
            return false;
        }
        world.workload.stop();
        assertThatCode(() -> {
                    world.settle();
                    check(world);
                })
                .as("after I/O %d", io)
                .doesNotThrowAnyException();
        return true;
    }

    @Test
    void theSurvivorOfTwoKilledMembersServesThePartitionsThatItHas() {
        World world = filled(3);
        SimMember survivor = world.restarts.hosts.get(2).member;
        world.restarts.minDownNanos = 30 * Scheduler.SECONDS;
        world.restarts.end(world.restarts.hosts.get(0), false);
        world.restarts.end(world.restarts.hosts.get(1), false);
        world.clock.runFor(15 * Scheduler.SECONDS);

        List<Operation> reads = IntStream.range(0, 6)
                .mapToObj(key -> world.workload.call(survivor, Operation.Kind.GET, key))
                .toList();
        world.clock.runFor(Scheduler.SECONDS);

        assertThat(reads)
                .filteredOn(read -> read.outcome == Operation.Outcome.OK)
                .hasSize(4);
        assertThat(survivor.cluster.outage().partitions()).isEqualTo(2);
        world.settle();
        check(world);
    }

    @Test
    void aSeedReplaysItsRun() {
        World first = Simulation.run(Scenario.RESTARTS_AND_SPLITS, 7, Sabotage.NONE);
        World second = Simulation.run(Scenario.RESTARTS_AND_SPLITS, 7, Sabotage.NONE);

        assertThat(second.story()).isEqualTo(first.story());
        assertThat(second.clock.scheduled()).isEqualTo(first.clock.scheduled());
    }

    @ParameterizedTest(name = "by a power cut: {0}")
    @ValueSource(booleans = {false, true})
    void aReturningMemberIsSentLittle(boolean losesPower) {
        World world = filled(3);
        SimHost host = world.restarts.hosts.get(2);
        long heldBytes = host.member.store.usedBytes();

        world.restarts.minDownNanos = 10 * Scheduler.SECONDS;
        if (losesPower) {
            world.restarts.end(host, true);
        } else {
            world.restarts.stop(host);
        }
        write(world, KEYS / 100, 97);
        assertThat(host.isUp()).isFalse();
        world.settle();

        assertThat(host.member.store.usedBytes()).isCloseTo(heldBytes, withinPercentage(10));
        assertThat(host.member.cluster.stats().copyBytesReceived()).isBetween(1L, heldBytes / 10);
        check(world);
    }

    @ParameterizedTest(name = "beside a map with {0} backups")
    @ValueSource(ints = {0, 1})
    void anOldCopyOfOneDirectoryUndoesNothingThatHasABackup(int backups) {
        World world = filled(3, new World.MapKind(1, 0), new World.MapKind(backups, 0));
        SimHost host = world.restarts.hosts.get(1);
        world.restarts.minDownNanos = 2 * Scheduler.SECONDS;
        stopAll(world);
        SimDisk old = host.disk.copy(1);
        world.settle();
        // Only the first map has such keys.
        write(world, 6, 1);
        // Levelling after a crash is a migration, and no write follows it.
        world.restarts.hosts.forEach(each -> world.restarts.end(each, false));
        world.settle();

        stopAll(world);
        host.disk = old;
        world.settle();

        check(world);
    }

    @Test
    void stoppingAllMembersMovesNothing() {
        World world = filled(3);
        List<SimMember> before = world.running();
        List<Long> sentBefore = copyBytesSent(before);

        world.restarts.minDownNanos = 2 * Scheduler.SECONDS;
        stopAll(world);
        world.settle();

        assertThat(copyBytesSent(before)).isEqualTo(sentBefore);
        assertThat(copyBytesSent(world.running())).containsExactly(0L, 0L, 0L);
        check(world);
    }

    private static void stopAll(World world) {
        world.restarts.stopAll();
        assertThat(world.clock.runUntil(() -> world.running().isEmpty(), Scheduler.SECONDS))
                .isTrue();
    }

    private static List<Long> copyBytesSent(List<SimMember> members) {
        return members.stream()
                .map(member -> member.cluster.stats().copyBytesSent())
                .toList();
    }

    private static World filled(int size) {
        return filled(size, new World.MapKind(1, 0));
    }

    private static World filled(int size, World.MapKind... maps) {
        SimConfig config = SimConfig.of(List.of(maps), 0);
        Settings settings = Settings.of(6, config.offer(), World.FAILURE_TIMEOUT_NANOS)
                .withRebalanceDelayNanos(60 * Scheduler.SECONDS);
        World world = new World(new Scheduler(1), settings, config);
        world.restarts = new Restarts(world);
        world.grow(size);
        write(world, KEYS, 1);
        return world;
    }

    /** Through the first member. */
    private static void write(World world, int count, int stride) {
        SimMember member = world.restarts.hosts.get(0).member;
        world.clock.runFor(3 * Scheduler.SECONDS);
        List<Operation> puts = IntStream.range(0, count)
                .mapToObj(i -> world.workload.call(member, Operation.Kind.PUT, i * stride))
                .toList();
        assertThat(world.clock.runUntil(
                        () -> puts.stream().allMatch(put -> put.outcome == Operation.Outcome.OK),
                        120 * Scheduler.SECONDS))
                .isTrue();
    }

    private static void check(World world) {
        world.workload.finish();
        world.workload.check(Integer.MAX_VALUE, true);
        world.checkReplicas();
    }
}
