package io.filbert.e2e.cluster;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import com.hazelcast.partition.Partition;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Threads;
import io.filbert.e2e.harness.Wire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Members join and leave under load. */
@EndToEnd
@Tag("all")
final class MigrationIT {
    private static final String MAP = "load";

    record Point(int x, int y) {}

    @Test
    @Tag("long")
    void growingFromOneToThreeAndBack() {
        try (Cluster cluster = Cluster.of(3, "");
                CheckedLoad load = new CheckedLoad()) {
            cluster.start(0);
            Client smart = cluster.smartClient(0);
            Ballast.SMALL.write(smart);
            try (Client author = Client.smart(cluster.member(0))) {
                author.map("points").set("k", new Point(1, 2));
            }
            load.through(smart.map(MAP)).through(cluster.clientOf(0).map(MAP));
            load.awaitProgress();

            cluster.start(1);
            settle(cluster, smart, load, 0, 1);
            cluster.start(2);
            settle(cluster, smart, load, 0, 1, 2);
            assertThat(load.failedCalls())
                    .as("calls that failed while members joined")
                    .isZero();
            cluster.member(0).terminate();
            settle(cluster, smart, load, 1, 2);
            cluster.member(1).terminate();
            settle(cluster, smart, load, 2);

            load.stopAndVerify(smart.map(MAP));
            Ballast.SMALL.verify(smart);
            // The schema's author, and the only member it told, are both gone.
            assertThat(cluster.smartClient(2).map("points").get("k")).isEqualTo(new Point(1, 2));
        }
    }

    @Test
    void aRollingRestartWithoutBackups() {
        try (Cluster cluster = Cluster.of(3, "map: {default: {backup-count: 0}}");
                CheckedLoad load = new CheckedLoad()) {
            cluster.startAll();
            Client smart = cluster.smartClient(0);
            Ballast.SMALL.write(smart);
            load.through(smart.map(MAP)).through(cluster.clientOf(0).map(MAP));
            for (int index = 0; index < 3; index++) {
                load.awaitProgress();
                cluster.member(index).terminate();
                cluster.start(index);
                cluster.awaitTogether(0, 1, 2);
            }
            load.awaitProgress();
            load.stopAndVerify(smart.map(MAP));
            Ballast.SMALL.verify(smart);
        }
    }

    /** Each client writes as soon as its member is ready, when that member may still think itself the founder. */
    @Test
    @Tag("long")
    void threeMembersStartedAtTheSameInstant() throws Exception {
        try (Cluster cluster = Cluster.of(3, "");
                CheckedLoad load = new CheckedLoad()) {
            cluster.launch(0, 1, 2);
            Threads.inParallel(3, index -> {
                cluster.member(index).awaitReady();
                synchronized (load) {
                    load.through(cluster.clientOf(index).map(MAP));
                }
            });
            Client smart = cluster.smartClient(0);
            settle(cluster, smart, load, 0, 1, 2);
            load.stopAndVerify(smart.map(MAP));
        }
    }

    @Test
    @Tag("long")
    void wholeMapCallsSeeEachEntryOnceDuringMigration() throws Exception {
        var ballast = new Ballast(30_000, 100);
        try (Cluster cluster = Cluster.of(3, "")) {
            cluster.start(0);
            Client smart = cluster.smartClient(0);
            ballast.write(smart);
            IMap<Integer, byte[]> direct = Ballast.map(smart);
            IMap<Integer, byte[]> forwarded = Ballast.map(cluster.clientOf(0));
            var done = new AtomicBoolean();
            Threads.inParallel(4, thread -> {
                while (!done.get() && !Thread.currentThread().isInterrupted()) {
                    switch (thread) {
                        case 0 -> assertThat(direct.size()).isEqualTo(ballast.count());
                        case 1 -> assertEachKeyOnce(forwarded.keySet(), ballast);
                        case 2 -> assertEachKeyOnce(iterateKeys(direct), ballast);
                        default -> {
                            cluster.start(1, 2);
                            awaitEvenSpread(smart, 3);
                            cluster.member(1).terminate();
                            cluster.awaitSafe(0, 2);
                            done.set(true);
                        }
                    }
                    Thread.sleep(5);
                }
            });
        }
    }

    private static Collection<Integer> iterateKeys(IMap<Integer, byte[]> map) {
        var keys = new ArrayList<Integer>();
        map.iterator(25).forEachRemaining(entry -> keys.add(entry.getKey()));
        return keys;
    }

    private static void assertEachKeyOnce(Collection<Integer> keys, Ballast ballast) {
        assertThat(keys.size()).as("keys").isEqualTo(ballast.count());
        assertThat(new HashSet<>(keys).size()).as("distinct keys").isEqualTo(ballast.count());
    }

    private static void settle(Cluster cluster, Client client, CheckedLoad load, int... indexes) {
        awaitEvenSpread(client, indexes.length);
        cluster.awaitSafe(indexes);
        load.awaitProgress();
    }

    private static void awaitEvenSpread(Client client, int members) {
        long share = Wire.PARTITIONS / members;
        Cluster.eventually().untilAsserted(() -> {
            Map<?, Long> owned = client.instance().getPartitionService().getPartitions().stream()
                    .map(Partition::getOwner)
                    .collect(groupingBy(Optional::ofNullable, counting()));
            assertThat(owned.values())
                    .hasSize(members)
                    .allSatisfy(count -> assertThat(count).isBetween(share, share + 1));
        });
    }
}
