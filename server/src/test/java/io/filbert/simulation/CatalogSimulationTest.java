package io.filbert.simulation;

import static io.filbert.simulation.Scheduler.MILLIS;
import static io.filbert.simulation.Scheduler.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.MemberOffer;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.cluster.port.Settings;
import io.filbert.map.Maps;
import io.filbert.simulation.World.MapKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Changes the catalog under load, with lost messages and a crash. The properties are as in {@link SimulationTest}. */
class CatalogSimulationTest {
    private static final int SEEDS = Integer.getInteger("filbert.sim.seeds", 45) / 3;
    private static final int FIRST_SEED = Integer.getInteger("filbert.sim.first", 1);

    @Test
    void aRollingRestartChangesAnyCountsToAnyOthers() {
        simulate((world, size) -> {
            List<MapKind> before = world.maps;
            List<MapKind> after =
                    Stream.generate(() -> anyKind(world)).limit(before.size()).toList();
            world.settings = with(world.settings, SimConfig.of(after, 0).offer());
            List<SimMember> old = world.running();
            for (SimMember member : old) {
                world.start();
                world.settle();
                assertThat(member.cluster.catalog().settingsOf(World.nameOf(0)))
                        .isEqualTo(before.get(0).toSettings());
                world.leave(member);
                world.clock.runUntil(() -> !member.alive, 60 * SECONDS);
            }
            finishChange(world, before, after);
            assertThat(world.running())
                    .allMatch(member ->
                            member.cluster.catalog().agreement().pending().isEmpty());
        });
    }

    @Test
    void blocksThatAreAddedInQuickSuccessionChangeMapsWithEntries() {
        simulate((world, size) -> {
            List<MapKind> before = world.maps;
            List<MapKind> after = new ArrayList<>(before);
            // The first map's counts are also the default, so they go on deciding the number of replicas.
            for (int map = 1; map < before.size(); map++) {
                ObjectName name = World.nameOf(map);
                MapKind kind = anyKind(world);
                after.set(map, kind);
                ask(world, world.clock.pick(world.running()), new CatalogRequest.AddBlock(name, kind.toSettings()));
                assertThat(world.running())
                        .allMatch(member ->
                                member.cluster.catalog().settingsOf(name).equals(kind.toSettings()));
            }
            finishChange(world, before, after);
        });
    }

    @Test
    void everyAnsweredRequestOutlivesItsCoordinator() {
        simulate((world, size) -> {
            SimMember coordinator = world.memberOn(
                    world.running().get(0).cluster.view().members().get(0).node());
            SimMember asker = world.running().stream()
                    .filter(member -> member != coordinator)
                    .findAny()
                    .orElseThrow();
            world.clock.after(world.clock.upTo(100 * world.latencyNanos), () -> world.kill(coordinator, MILLIS));
            List<ObjectName> kept = new ArrayList<>();
            for (int i = 0; i < 10 || coordinator.alive; i++) {
                ObjectName topic = new ObjectType("topic").named("topic" + i);
                ask(world, asker, new CatalogRequest.Open(topic, true));
                if (world.clock.chance(0.5)) {
                    long token =
                            ask(world, asker, new CatalogRequest.Close(topic)).closeToken();
                    ask(world, asker, new CatalogRequest.Remove(topic, token));
                } else {
                    kept.add(topic);
                }
            }
            world.start();
            world.settle();
            for (SimMember member : world.running()) {
                assertThat(member.cluster.catalog().entries().stream().map(CatalogEntry::name))
                        .filteredOn(name -> name.type().equals(new ObjectType("topic")))
                        .containsExactlyInAnyOrderElementsOf(kept);
            }
        });
    }

    @Test
    void aMemberWithRoomForTooFewMapsDoesNotJoin() {
        World world = World.standard(1, 7, 1).grow(2);
        IntStream.range(0, 3)
                .forEach(map -> ask(world, world.running().get(0), new CatalogRequest.Open(World.nameOf(map), true)));

        MemberOffer small = new MemberOffer(world.settings.offer().configuration(), Map.of(Maps.TYPE, 2));
        SimMember joiner = world.start(with(world.settings, small), false);
        world.clock.runFor(SECONDS);
        assertThat(joiner.refusal).endsWith("it has 3 maps and other objects, and this member has memory for only 2");
        world.kill(joiner, MILLIS);
        world.settle();

        assertThat(ask(world, world.running().get(1), new CatalogRequest.Open(World.nameOf(3), true))
                        .refusal())
                .isNull();
    }

    private static void simulate(ObjIntConsumer<World> change) {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + Math.max(1, SEEDS); seed++) {
            Simulation.run(Scenario.COORDINATOR_DEATHS, seed, Sabotage.NONE, (world, size) -> {
                world.grow(size).workload.start();
                world.clock.runFor(SECONDS);
                change.accept(world, size);
            });
        }
    }

    /** A member may crash during the change, when only the lower counts hold, or once the cluster says that it is safe. */
    private static void finishChange(World world, List<MapKind> before, List<MapKind> after) {
        int crash = world.clock.between(0, 2);
        if (crash == 1) {
            world.clock.runFor(world.clock.upTo(40 * world.latencyNanos));
        } else {
            world.settle();
        }
        if (crash > 0) {
            world.kill(world.clock.pick(world.running()), world.clock.upTo(SECONDS));
        }
        world.clock.runFor(SECONDS);
        world.settle();
        world.workload.stop();
        world.workload.finish();
        world.clock.runFor(3 * SECONDS);
        world.maps = after;
        world.checkReplicas();
        if (crash == 1) {
            world.maps = IntStream.range(0, after.size())
                    .mapToObj(map -> before.get(map).sync() < after.get(map).sync() ? before.get(map) : after.get(map))
                    .toList();
        }
        world.workload.check(Math.min(crash, 1), true);
    }

    private static CatalogAnswer ask(World world, SimMember member, CatalogRequest request) {
        List<CatalogAnswer> answers = new ArrayList<>();
        member.cluster.request(request, answers::add);
        world.clock.runUntil(() -> !answers.isEmpty(), 60 * SECONDS);
        assertThat(answers).hasSize(1);
        return answers.get(0);
    }

    private static MapKind anyKind(World world) {
        return new MapKind(world.clock.between(0, 2), world.clock.between(0, 1));
    }

    private static Settings with(Settings old, MemberOffer offer) {
        return new Settings(
                old.partitionCount(),
                offer,
                old.failureTimeoutNanos(),
                old.leaseNanos(),
                old.windowBytes(),
                old.chunkBytes(),
                old.migrationsPerMember(),
                old.rebalanceDelayNanos());
    }
}
