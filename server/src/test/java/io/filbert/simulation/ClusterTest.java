package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.Replication;
import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.ClusterStats;
import io.filbert.cluster.port.Routing.Admission;
import io.filbert.cluster.port.Routing.Route;
import io.filbert.cluster.port.Settings;
import io.filbert.cluster.wire.PeerMessage;
import io.filbert.map.Maps;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Particular behaviours of a cluster with real settings. All times are simulated. */
class ClusterTest {
    private static final long MILLIS = Scheduler.MILLIS;
    private static final long SECONDS = Scheduler.SECONDS;
    private static final int PARTITIONS = 271;

    private static World cluster(int members, int backups) {
        return World.standard(1, PARTITIONS, backups).grow(members);
    }

    private static SimMember member(World world, int place) {
        return world.running().get(place);
    }

    private static void load(World world, int entries) {
        for (int i = 0; i < entries; i++) {
            world.workload.insert(member(world, 0));
        }
        world.clock.runFor(SECONDS);
    }

    /** A key of the map with the most synchronous backups. */
    private static int keyOwnedBy(SimMember owner) {
        return owner.cluster.view().owners().indexOf(owner.cluster.self());
    }

    private static Operation call(World world, SimMember member, Operation.Kind kind, int key) {
        Operation op = world.workload.call(member, kind, key);
        assertThat(world.clock.runUntil(() -> op.endNanos != Long.MAX_VALUE, 60 * SECONDS))
                .isTrue();
        return op;
    }

    @Test
    void aLoneMemberServesWithoutWaitingAndSendsNothing() {
        World world = World.standard(1, PARTITIONS, 1);
        Cluster cluster = world.start().cluster;
        assertThat(cluster.route(0, 0)).isEqualTo(Route.WAIT);
        assertThat(cluster.stats().ready()).isFalse();

        world.clock.runFor(200 * MILLIS);

        assertThat(cluster.route(0, Long.MAX_VALUE - 1)).isEqualTo(Route.SERVE);
        assertThat(cluster.hasReceivers(0, Replication.of(1, 0))).isFalse();
        assertThat(cluster.stats()).isEqualTo(new ClusterStats(true, true, 1, PARTITIONS, 0, 0, 0, 0, 0, 0, 0, 0));
    }

    @Test
    void aJoinIsUnsafeUntilItsMigrationsAreDone() {
        World world = cluster(1, 1);
        load(world, 2000);
        Cluster first = member(world, 0).cluster;

        world.start();
        world.clock.runUntil(() -> first.stats().members() == 2, SECONDS);
        assertThat(first.stats().safe()).isFalse();
        assertThat(first.stats().migrationQueueSize()).isPositive();
        long startNanos = world.clock.now();
        world.settle();

        assertThat(world.clock.now() - startNanos)
                .as("paced by messages, not by ticks")
                .isLessThan(SECONDS);
        world.clock.runFor(200 * MILLIS);
        assertThat(first.stats().migrationsCompleted()).isEqualTo(PARTITIONS);
        assertThat(first.stats().ownedPartitions()).isBetween(135, 136);
        assertThat(first.stats().ownedPartitions() + first.stats().backupPartitions())
                .isEqualTo(PARTITIONS);
        world.checkReplicas();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void theLeaseOfAMemberThatIsKnownToBeDeadIsNotWaitedFor(int members) {
        World world = cluster(members, 1);
        SimMember survivor = member(world, 1);
        int key = keyOwnedBy(member(world, 0));
        Operation before = call(world, survivor, Operation.Kind.PUT, key);

        world.kill(member(world, 0), 200 * MILLIS);
        world.clock.runFor(300 * MILLIS);
        Operation after = call(world, survivor, Operation.Kind.PUT, key);

        assertThat(after.found).isEqualTo(before.value);
        assertThat(after.endNanos - after.startNanos).isLessThan(100 * MILLIS);
    }

    @Test
    void theLeaseOfAMemberThatMayBeAliveIsWaitedFor() {
        World world = cluster(3, 1);
        SimMember survivor = member(world, 1);

        world.vanish(member(world, 0), 200 * MILLIS);

        world.clock.runFor(1300 * MILLIS);
        assertThat(survivor.cluster.view().members()).hasSize(3);
        world.clock.runFor(500 * MILLIS);
        assertThat(survivor.cluster.view().members()).hasSize(2);
    }

    @Test
    void aLeaveWithoutBackupsLosesNothingAndWaitsForNoLease() {
        World world = cluster(2, 0);
        load(world, 1000);
        SimMember leaver = member(world, 0);
        SimMember stayer = member(world, 1);

        world.leave(leaver);
        assertThat(leaver.cluster.stats().ready()).isFalse();
        world.clock.runUntil(() -> !leaver.alive, 10 * SECONDS);
        world.clock.runFor(300 * MILLIS);

        assertThat(stayer.cluster.memberCount()).isEqualTo(1);
        assertThat(stayer.lostBackupCounts).isEmpty();
        world.workload.finish();
        world.workload.check(0, true);
    }

    @Test
    void membersThatAllLeaveAtOnceAllFinish() {
        World world = cluster(3, 1);
        load(world, 100);

        world.running().forEach(world::leave);

        assertThat(world.clock.runUntil(() -> world.running().isEmpty(), 5 * SECONDS))
                .isTrue();
    }

    @Test
    void lostPartitionsAreReportedWithTheirLostBackups() {
        World world = cluster(3, 1);
        SimMember survivor = member(world, 2);
        Map<Integer, Integer> expected = new TreeMap<>();
        for (int p = 0; p < PARTITIONS; p++) {
            if (survivor.store.role(p) != 0) {
                expected.put(p, survivor.store.role(p) == 1 ? 0 : Settings.MAX_BACKUPS);
            }
        }

        world.kill(member(world, 0), SECONDS);
        world.kill(member(world, 0), SECONDS);
        world.clock.runFor(3 * SECONDS);

        assertThat(survivor.lostBackupCounts).isEqualTo(expected);
        assertThat(expected).containsValues(0, Settings.MAX_BACKUPS);
        assertThat(survivor.cluster.stats().partitionsLost())
                .as("one map has no backups")
                .isEqualTo(expected.size());
    }

    @Test
    void aWokenMemberThatThinksItselfAloneServesNothingAndRejoinsEmpty() {
        World world = cluster(2, 1);
        SimMember sleeper = member(world, 1);
        SimMember other = member(world, 0);
        UUID oldId = sleeper.cluster.self().id();
        int key = keyOwnedBy(sleeper);
        call(world, sleeper, Operation.Kind.PUT, key);
        sleeper.paused = true;
        world.clock.runFor(9 * SECONDS);
        world.views.separate(List.of(sleeper), true);
        world.clock.runFor(SECONDS);
        assertThat(call(world, other, Operation.Kind.REMOVE, key).outcome).isEqualTo(Operation.Outcome.OK);

        sleeper.resume();
        Operation read = world.workload.call(sleeper, Operation.Kind.GET, key);
        world.clock.runFor(30 * SECONDS);
        assertThat(read.outcome).isEqualTo(Operation.Outcome.REFUSED);
        world.views.merge(List.of(sleeper));
        world.settle();

        assertThat(call(world, sleeper, Operation.Kind.GET, key).found)
                .as("the removal stands")
                .isZero();
        assertThat(sleeper.drops).isEqualTo(1);
        assertThat(sleeper.cluster.self().id()).isNotEqualTo(oldId);
    }

    @Test
    void aWokenMemberWhosePeerHasDiedGoesOnAloneInTheEnd() {
        World world = cluster(2, 1);
        SimMember sleeper = member(world, 0);
        Operation put = call(world, sleeper, Operation.Kind.PUT, 0);
        sleeper.paused = true;
        world.kill(member(world, 1), SECONDS);
        world.clock.runFor(5 * SECONDS);

        sleeper.resume();

        assertThat(call(world, sleeper, Operation.Kind.GET, 0).found).isEqualTo(put.value);
    }

    @Test
    void aPauseThatNobodyActedOnDoesNotDelayALaterFailover() {
        World world = cluster(2, 1);
        SimMember sleeper = member(world, 0);
        sleeper.paused = true;
        world.clock.runFor(5 * SECONDS);
        sleeper.resume();
        world.clock.runFor(SECONDS);
        assertThat(sleeper.cluster.stats().safe()).as("in doubt").isFalse();
        world.clock.runFor(SECONDS);
        assertThat(sleeper.cluster.stats().safe()).isTrue();

        world.kill(member(world, 1), SECONDS);
        Operation put = call(world, sleeper, Operation.Kind.PUT, keyOwnedBy(sleeper));

        assertThat(put.outcome).isEqualTo(Operation.Outcome.OK);
        assertThat(put.endNanos - put.startNanos).isLessThan(2 * SECONDS);
    }

    @Test
    void anIdleClusterWithASilentMemberIsNotSafe() {
        World world = cluster(3, 1);

        member(world, 2).paused = true;
        world.clock.runFor(2 * SECONDS);

        ClusterStats stats = member(world, 0).cluster.stats();
        assertThat(stats.members()).isEqualTo(3);
        assertThat(stats.ready()).isTrue();
        assertThat(stats.safe()).isFalse();
    }

    @Test
    void aFullBackupRefusesWritesButNotRemovals() {
        World world = cluster(2, 1);
        SimMember owner = member(world, 0);
        SimReplicas backup = member(world, 1).store;
        int key = keyOwnedBy(owner);
        call(world, owner, Operation.Kind.PUT, key);
        backup.capacityBytes = backup.usedBytes();
        world.clock.runFor(SECONDS);

        assertThat(call(world, owner, Operation.Kind.PUT, key).outcome).isEqualTo(Operation.Outcome.REFUSED);
        world.checkReplicas();
        assertThat(call(world, owner, Operation.Kind.REMOVE, key).outcome).isEqualTo(Operation.Outcome.OK);
        world.checkReplicas();
    }

    @Test
    void aBackupThatOverrunsItsReserveStaysABackupAndTheWriteWaits() {
        World world = cluster(2, 1);
        SimMember owner = member(world, 0);
        SimMember backup = member(world, 1);
        int key = keyOwnedBy(owner);
        int backups = backup.cluster.stats().backupPartitions();
        backup.store.capacityBytes = 0;

        Operation put = world.workload.call(owner, Operation.Kind.PUT, key);
        world.clock.runFor(3 * World.FAILURE_TIMEOUT_NANOS);

        assertThat(put.endNanos).as("the end of the write").isEqualTo(Long.MAX_VALUE);
        assertThat(backup.cluster.stats().backupPartitions()).isEqualTo(backups);
        assertThat(owner.cluster.stats().safe()).isFalse();
        int ofAnotherPartition = owner.cluster.view().owners().lastIndexOf(owner.cluster.self());
        assertThat(call(world, owner, Operation.Kind.PUT, ofAnotherPartition).outcome)
                .isEqualTo(Operation.Outcome.REFUSED);
        backup.store.capacityBytes = Integer.MAX_VALUE;
        world.settle();
        assertThat(put.outcome).isEqualTo(Operation.Outcome.OK);
        world.checkReplicas();
    }

    @Test
    void aWriteBeyondTheBackupsReserveIsAppliedOnlyOnceItsRoomIsPromised() {
        World world = cluster(2, 1);
        SimMember owner = member(world, 0);
        SimReplicas backup = member(world, 1).store;
        int key = keyOwnedBy(owner);
        backup.allowanceBytes = 0;
        world.clock.runFor(SECONDS);

        Operation stored = call(world, owner, Operation.Kind.PUT, key);
        assertThat(stored.outcome).isEqualTo(Operation.Outcome.OK);
        assertThat(backup.promisedBytes).isZero();
        // The owner has not heard of this yet.
        backup.capacityBytes = 0;

        assertThat(call(world, owner, Operation.Kind.PUT, key).outcome).isEqualTo(Operation.Outcome.REFUSED);
        assertThat(owner.store.get(key)).isEqualTo(stored.value);
        world.checkReplicas();
    }

    @Test
    void aJoinerWithoutRoomRefusesAndIsTriedAgainLater() {
        World world = cluster(1, 1);
        load(world, 2000);
        SimMember source = member(world, 0);
        long heldBytes = source.store.usedBytes();
        SimMember joiner = world.start();
        joiner.store.capacityBytes = 0;

        world.clock.runFor(5 * SECONDS);
        assertThat(source.store.usedBytes()).isEqualTo(heldBytes);
        assertThat(source.cluster.stats().safe()).isFalse();

        joiner.store.capacityBytes = Integer.MAX_VALUE;
        world.settle();
        world.checkReplicas();
    }

    @Test
    void aSilentBackupFillsTheWindowAndLargeEffectsTakeTurns() {
        World world = World.standard(1, PARTITIONS, 1);
        world.settings = world.settings.withWindowBytes(256 << 10);
        world.grow(2);
        SimMember owner = member(world, 0);
        Cluster cluster = owner.cluster;
        int first = keyOwnedBy(owner);
        int second = cluster.view().owners().lastIndexOf(cluster.self());
        int large = (int) world.settings.windowBytes() + 1;
        member(world, 1).paused = true;

        assertThat(cluster.admit(first, large, Replication.of(1, 0))).isEqualTo(Admission.GO);
        assertThat(cluster.admit(second, large, Replication.of(1, 0))).isEqualTo(Admission.WAIT);
        assertThat(cluster.admit(second, 100, Replication.of(1, 0))).isEqualTo(Admission.GO);
        cluster.append(first, new byte[large], Replication.of(1, 0));

        assertThat(cluster.isCommitted(first)).isFalse();
        assertThat(cluster.admit(second, 100, Replication.of(1, 0))).isEqualTo(Admission.WAIT);
        assertThat(cluster.admit(second, 100, Replication.of(0, 0)))
                .as("a map without backups")
                .isEqualTo(Admission.GO);
    }

    @Test
    void anAsynchronousBackupDelaysNoReplyAndShowsAsLag() {
        World world = cluster(2, 1);
        SimMember owner = member(world, 0);
        int key = keyOwnedBy(owner) + 2 * PARTITIONS;
        assertThat(world.mapOf(key)).isEqualTo(new World.MapKind(0, 1));
        world.network.cutData(owner, member(world, 1), 3 * SECONDS);

        Operation put = call(world, owner, Operation.Kind.PUT, key);
        world.clock.runFor(2 * SECONDS);

        assertThat(put.endNanos - put.startNanos).isLessThan(10 * MILLIS);
        assertThat(owner.cluster.stats().replicationLagBytes()).isPositive();
        assertThat(owner.cluster.stats().replicationLagNanos()).isGreaterThan(SECONDS);
        assertThat(owner.cluster.stats().safe()).isFalse();
        world.clock.runFor(2 * SECONDS);
        world.checkReplicas();
    }

    @Test
    void raisingTheBackupCountAddsReplicas() {
        World world = cluster(3, 1);

        member(world, 2)
                .cluster
                .request(
                        new CatalogRequest.AddBlock(Maps.TYPE.named("new"), new World.MapKind(2, 0).toSettings()),
                        answer -> {});
        world.clock.runFor(3 * SECONDS);

        assertThat(world.running()).allSatisfy(member -> {
            ClusterStats stats = member.cluster.stats();
            assertThat(stats.ownedPartitions() + stats.backupPartitions()).isEqualTo(PARTITIONS);
        });
    }

    @Test
    void malformedMessagesChangeNothing() {
        World world = cluster(2, 1);
        Cluster cluster = member(world, 0).cluster;
        UUID sender = member(world, 1).node;
        ByteBuffer badPartition =
                ByteBuffer.allocate(PeerMessage.HEADER_BYTES).putInt(PeerMessage.PARTITION, PARTITIONS);

        cluster.onControlMessage(sender, new byte[3]);
        cluster.onControlMessage(sender, new byte[] {10, -1, -1, -1, -1, 7});
        for (ByteBuffer message :
                List.of(ByteBuffer.allocate(3), ByteBuffer.allocate(PeerMessage.HEADER_BYTES), badPartition)) {
            assertThatThrownBy(() -> cluster.newReader(sender).onMessage(message))
                    .isInstanceOf(IllegalArgumentException.class);
        }

        world.clock.runFor(SECONDS);
        assertThat(world.isSafe()).isTrue();
    }
}
