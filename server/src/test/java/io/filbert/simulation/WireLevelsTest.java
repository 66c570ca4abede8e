package io.filbert.simulation;

import static io.filbert.simulation.Scheduler.MILLIS;
import static io.filbert.simulation.Scheduler.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.table.Release;
import io.filbert.cluster.wire.Envelope;
import io.filbert.protocol.RequestException;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Members of several releases in the simulated cluster. */
class WireLevelsTest {
    private static final Release OLD = Release.of("1.0", 1);
    private static final Release NEXT = Release.of("2.0", 2);
    private static final Release FAR = Release.of("3.0", 3);

    private final World world = World.standard(1, 13, 1);

    @Test
    void aClusterStartsAtTheHighestLevelOfItsFounder() {
        Cluster founder = join(NEXT).cluster;
        join(FAR);

        assertLevel(2);
        founder.requireLevel(2, "IQueue");
    }

    @Test
    void theLevelRisesOnlyOnRequestAndOnceAllSpeakIt() {
        SimMember old = join(OLD);
        join(NEXT);
        Cluster asked = join(NEXT).cluster;
        raise(asked, 2);
        assertLevel(1);
        assertThatThrownBy(() -> asked.requireLevel(2, "IQueue"))
                .isInstanceOf(RequestException.class)
                .hasMessageStartingWith("IQueue needs wire level 2, and this cluster is at level 1.");

        leave(old);
        assertLevel(1);
        raise(asked, 3);
        assertLevel(1);
        raise(asked, 2);
        assertLevel(2);
        raise(asked, 1);
        leave(world.running().get(0));
        assertLevel(2);
    }

    @Test
    void aMissingMemberThatHoldsTheOnlyCopyKeepsTheLevelDown() {
        World unreplicated = World.standard(1, 13, 0).grow(1);
        SimMember old = unreplicated.running().get(0);
        unreplicated.release = NEXT;
        Cluster asked = unreplicated.grow(2).running().get(1).cluster;
        unreplicated.vanish(old, SECONDS);
        unreplicated.clock.runFor(5 * SECONDS);
        assertThat(asked.view().absent()).containsExactly(old.cluster.self());

        asked.raiseLevel(2);
        unreplicated.clock.runFor(SECONDS);
        assertThat(asked.level()).isEqualTo(1);

        asked.acceptLoss();
        unreplicated.settle();
        asked.raiseLevel(2);
        unreplicated.clock.runFor(SECONDS);
        assertThat(asked.level()).isEqualTo(2);
    }

    @Test
    void aJoinerThatIsTooOldIsRefused() {
        join(NEXT);
        join(NEXT);

        assertThat(refusalOf(OLD))
                .isEqualTo("Cannot join the member at machine0:0: its cluster is at wire level 2, and this member runs"
                        + " Filbert 1.0 (wire level 1)");
    }

    @Test
    void aJoinerThatSkipsALevelIsRefused() {
        SimMember old = join(OLD);
        join(NEXT);
        leave(old);

        assertThat(refusalOf(FAR))
                .endsWith("its cluster is at wire level 1, and this member runs Filbert 3.0 (wire levels 2-3)");
    }

    @Test
    void ofTwoFoundersWithNoCommonLevelTheOlderReleaseGivesWay() {
        SimMember old = world.start();
        world.release = FAR;
        SimMember far = world.start();
        world.clock.runFor(5 * SECONDS);

        assertThat(old.refusal).contains("Filbert 3.0 (wire levels 2-3)");
        assertThat(far.refusal).isNull();
        assertThat(far.cluster.view().level()).isEqualTo(3);
    }

    @Test
    void clustersWhoseLevelsDoNotFitStayApartAndSafe() {
        List<SimMember> olds = List.of(join(OLD), join(OLD));
        world.views.separate(olds, true);
        world.release = NEXT;
        List<SimMember> nexts = List.of(world.start(), world.start());
        world.clock.runFor(10 * SECONDS);

        world.views.merge(olds);
        world.clock.runFor(10 * SECONDS);

        assertThat(world.running()).allSatisfy(member -> {
            assertThat(member.refusal).isNull();
            assertThat(member.cluster.stats().safe()).isTrue();
            assertThat(member.cluster.view().members()).hasSize(2);
            assertThat(member.cluster.level()).isEqualTo(nexts.contains(member) ? 2 : 1);
        });
    }

    @Test
    void anOldMemberThatWasCutOffWhileTheLevelRoseStaysOut() {
        SimMember old = join(OLD);
        List<SimMember> nexts = List.of(join(NEXT), join(NEXT));
        world.views.separate(List.of(old), true);
        world.clock.runFor(5 * SECONDS);
        raise(nexts.get(0).cluster, 2);

        world.views.merge(List.of(old));
        world.clock.runFor(30 * SECONDS);

        assertThat(old.cluster.stats().ready()).isFalse();
        assertThat(nexts).allSatisfy(member -> {
            assertThat(member.cluster.level()).isEqualTo(2);
            assertThat(member.cluster.stats().safe()).isTrue();
            assertThat(member.cluster.view().members()).hasSize(2);
        });
    }

    @Test
    void aMessageOfAnUnknownKindIsIgnored() {
        SimMember receiver = join(OLD);
        SimMember sender = join(NEXT);
        ByteBuffer kind99 = ByteBuffer.wrap(new byte[] {(byte) 0x9a, 6, 2, 8, 1});

        receiver.cluster.onControlMessage(
                sender.node, Encoder.encode(Envelope.class, new Envelope("", NEXT, 1, kind99)));
        world.clock.runFor(SECONDS);

        assertThat(world.isSafe()).isTrue();
        assertThat(receiver.drops + sender.drops).isZero();
    }

    /** Both releases keep joining, while an operator keeps asking for level 2. */
    @ParameterizedTest
    @EnumSource(names = {"ROLLING_RESTARTS", "CRASHES", "COORDINATOR_DEATHS"})
    void upgradesAmidFaultsLoseNothing(Scenario scenario) {
        int raised = 0;
        for (long seed = 1; seed <= 10; seed++) {
            World end = Simulation.run(scenario, seed, Sabotage.NONE, (each, size) -> {
                each.grow(1).release = NEXT;
                each.grow(size - 1).workload.start();
                operate(each, new HashMap<>());
                Nemesis nemesis = new Nemesis(each, scenario);
                nemesis.run(25 * SECONDS);
                each.settle();
                each.workload.stop();
                each.workload.finish();
                each.clock.runFor(3 * SECONDS);
                each.settle();
                each.workload.check(nemesis.mostDeaths(), true);
                each.checkReplicas();
            });
            raised += end.running().get(0).cluster.level() - 1;
        }
        assertThat(raised).as("runs that ended at level 2").isPositive();
    }

    private static void operate(World world, Map<SimMember, Integer> levelsSeen) {
        world.release = world.clock.chance(0.2) ? OLD : NEXT;
        for (SimMember member : world.running()) {
            ClusterView view = member.cluster.view();
            if (member.refusal != null) {
                assertThat(view).as("the view of a refused member").isNull();
                world.kill(member, world.latencyNanos);
            } else if (view != null) {
                assertThat(view.members()).allMatch(each -> each.release().speaks(view.level()));
                assertThat(view.level()).isGreaterThanOrEqualTo(levelsSeen.getOrDefault(member, 1));
                levelsSeen.put(member, view.level());
                if (world.clock.chance(0.02)) {
                    member.run(SimMember.CONTROL_LANE, () -> member.cluster.raiseLevel(2));
                }
            }
        }
        world.clock.after(20 * MILLIS, () -> operate(world, levelsSeen));
    }

    private SimMember join(Release release) {
        world.release = release;
        SimMember member = world.start();
        world.settle();
        return member;
    }

    private void leave(SimMember member) {
        world.leave(member);
        world.settle();
    }

    private void raise(Cluster asked, int level) {
        asked.raiseLevel(level);
        world.clock.runFor(SECONDS);
    }

    private String refusalOf(Release release) {
        world.release = release;
        SimMember joiner = world.start();
        world.clock.runFor(SECONDS);
        assertThat(joiner.cluster.view()).isNull();
        world.kill(joiner, MILLIS);
        world.settle();
        return joiner.refusal;
    }

    private void assertLevel(int level) {
        assertThat(world.running()).extracting(member -> member.cluster.level()).containsOnly(level);
    }
}
