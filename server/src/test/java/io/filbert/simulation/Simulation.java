package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.OnSplit;
import io.filbert.cluster.port.Settings;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** One seeded run: it shapes a cluster, loads it, injects faults, lets it recover and checks what clients saw. */
final class Simulation {
    private Simulation() {}

    /** Returns the world at the end, or throws with the seed and the story of the run. */
    static World run(Scenario scenario, long seed, Sabotage sabotage) {
        return run(scenario, seed, sabotage, (world, size) -> play(world, scenario, size));
    }

    /** The same faults, with clients that use expiry, locks, eviction and queues. */
    static World runCache(Scenario scenario, long seed, Sabotage sabotage) {
        return runWith(scenario, seed, sabotage, CacheClients::new);
    }

    /** The same faults, with the clients of some other structures alone. */
    static World runStructures(
            Scenario scenario, long seed, Sabotage sabotage, Function<CacheClients, List<SimStructure>> structures) {
        return runWith(scenario, seed, sabotage, world -> new CacheClients(world, false, structures));
    }

    private static World runWith(
            Scenario scenario, long seed, Sabotage sabotage, Function<World, CacheClients> factory) {
        return run(scenario, seed, sabotage, (world, size) -> {
            CacheClients clients = factory.apply(world);
            world.cacheClients = clients;
            world.grow(size);
            clients.start();
            new Nemesis(world, scenario).run(25 * Scheduler.SECONDS);
            world.settle();
            clients.finish();
        });
    }

    static World run(Scenario scenario, long seed, Sabotage sabotage, ObjIntConsumer<World> play) {
        Scheduler clock = new Scheduler(seed * 13 + scenario.name().hashCode());
        int size = clock.between(scenario.minMembers, scenario.maxMembers);
        size |= scenario == Scenario.PROTECTED_SPLITS ? 1 : 0;
        int minimumSize = scenario == Scenario.PROTECTED_SPLITS ? size / 2 + 1 : 0;
        int backups = clock.between(scenario.minBackups, scenario.maxBackups);
        boolean allBackedUp =
                scenario.isPersistent() && backups > 0 && (scenario == Scenario.LOST_MEMBERS || clock.chance(0.6));
        SimConfig config =
                scenario.isPersistent() ? SimConfig.ofStored(backups, allBackedUp) : SimConfig.of(backups, minimumSize);
        World world = new World(clock, settings(scenario, clock, config), config);
        world.minimumSize = minimumSize;
        world.sabotage = sabotage;
        world.latencyNanos = clock.pick(List.of(1L, 3L, 10L, 20L)) * Scheduler.MILLIS;
        world.machineCount = clock.chance(0.3) ? clock.between(1, 3) : Integer.MAX_VALUE;
        world.network.controlLossChance = clock.chance(0.5) ? 0.02 : 0;
        boolean bothSides = scenario == Scenario.OPEN_SPLITS || (clock.chance(0.3) && scenario != Scenario.SPLITS);
        world.onSplit = bothSides || sabotage == Sabotage.IGNORE_QUORUM ? OnSplit.BOTH_SIDES : OnSplit.MAJORITY;
        if (scenario.isPersistent()) {
            persist(world, scenario, allBackedUp && size > 1);
        }
        try {
            play.accept(world, size);
            return world;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    scenario + " seed " + seed + ": " + e.getMessage() + "\n" + world.onSplit + " " + world.maps
                            + " in " + world.settings.partitionCount() + " partitions" + "\n" + world.story(),
                    e);
        }
    }

    static void assertThatSomeSeedFails(String complaint, IntConsumer run) {
        for (int seed = 1; seed <= 50; seed++) {
            try {
                run.accept(seed);
            } catch (AssertionError e) {
                if (e.getMessage().contains(complaint)) {
                    return;
                }
            }
        }
        throw new AssertionError("No seed failed with: " + complaint);
    }

    private static void persist(World world, Scenario scenario, boolean allBackedUp) {
        world.onSplit = scenario == Scenario.OPEN_RESTARTS ? OnSplit.BOTH_SIDES : OnSplit.MAJORITY;
        world.restarts = new Restarts(world);
        world.restarts.interruptsRecovery = scenario == Scenario.KILLS
                || scenario == Scenario.POWER_CUTS
                || scenario == Scenario.RESTARTS_AND_SPLITS;
        world.restarts.keepsImages = scenario == Scenario.WARM_RESTARTS;
        world.restarts.hasImagesOnly = scenario == Scenario.IMAGES_WITHOUT_LOGS;
        world.restarts.expectsRefusal = scenario == Scenario.BIT_FLIPS && !allBackedUp;
        if (world.clock.chance(0.2)) {
            world.restarts.maxDownNanos = 15 * Scheduler.SECONDS;
        }
        if (scenario == Scenario.DELAYED_REBALANCING || world.clock.chance(0.3)) {
            world.settings = world.settings.withRebalanceDelayNanos(10 * Scheduler.SECONDS);
        }
        if (world.restarts.hasImagesOnly) {
            world.settings = world.settings.withRebalanceDelayNanos(120 * Scheduler.SECONDS);
        }
    }

    /** Windows and chunks are tiny, so that they fill all the time. */
    private static Settings settings(Scenario scenario, Scheduler clock, SimConfig config) {
        return new Settings(
                scenario == Scenario.FIFTY_MEMBERS ? 271 : clock.between(3, 13),
                config.offer(),
                World.FAILURE_TIMEOUT_NANOS,
                1500 * Scheduler.MILLIS,
                clock.pick(List.of(2048L, 8192L, 65536L)),
                clock.between(50, 600),
                clock.between(1, 8),
                0);
    }

    private static void replaceAll(World world) {
        for (SimMember member : world.running()) {
            world.clock.runFor(Scheduler.SECONDS);
            world.start();
            world.settle();
            world.leave(member);
            world.settle();
        }
    }

    private static void play(World world, Scenario scenario, int size) {
        boolean sidesServe = scenario == Scenario.OPEN_SPLITS
                || scenario == Scenario.OPEN_RESTARTS
                || scenario == Scenario.SIMULTANEOUS_STARTS;
        world.workload.oneClusterAtATime = !sidesServe
                && world.sabotage == Sabotage.NONE
                && (world.onSplit == OnSplit.MAJORITY || scenario != Scenario.PROTECTED_SPLITS);
        if (scenario == Scenario.SIMULTANEOUS_STARTS) {
            for (int i = 0; i < size; i++) {
                SimMember member = world.start(world.settings, true);
                world.clock.after(world.clock.upTo(3 * Scheduler.SECONDS), () -> world.views.merge(List.of(member)));
            }
        } else if (scenario == Scenario.TURNING_PERSISTENCE_ON) {
            IntStream.range(0, size).forEach(i -> world.start(world.settings, false));
            world.settle();
        } else {
            world.grow(size);
        }
        if (scenario == Scenario.SHORT_OF_MEMORY || world.clock.chance(0.2)) {
            world.running().forEach(member -> member.store.shortOfRoomChance = 0.02);
        }
        world.workload.start();
        if (scenario == Scenario.TURNING_PERSISTENCE_ON) {
            replaceAll(world);
        }
        Nemesis nemesis = new Nemesis(world, scenario);
        nemesis.run((scenario == Scenario.SIMULTANEOUS_STARTS ? 6 : 25) * Scheduler.SECONDS);
        world.settle();
        if (scenario.isPersistent()) {
            // The cluster may have been down for most of the time.
            world.clock.runFor(Scheduler.SECONDS);
        }
        world.workload.stop();
        world.workload.finish();
        // A member that was full is given nothing for a failure time-out.
        world.clock.runFor(
                scenario == Scenario.SHORT_OF_MEMORY || scenario == Scenario.FAILING_DISKS
                        ? 2 * World.FAILURE_TIMEOUT_NANOS
                        : 3 * Scheduler.SECONDS);
        world.settle();

        world.workload.check(nemesis.mostDeaths(), !sidesServe);
        world.checkReplicas();
        IntSummaryStatistics owned = world.running().stream()
                .mapToInt(member -> member.cluster.stats().ownedPartitions())
                .summaryStatistics();
        assertThat(owned.getMax() - owned.getMin()).as("spread of owners").isLessThanOrEqualTo(1);
        assertThat(world.workload.count(Operation.Outcome.OK))
                .as("answered calls")
                .isGreaterThan(50);
    }
}
