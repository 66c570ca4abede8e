package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.image.Images;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members that keep their memory through a restart, and have no log. */
@EndToEnd
@Tag("all")
final class WarmClusterIT {
    private static final String RECEIVED = "filbert_cluster_copy_received_bytes_total";
    private static final int BALLAST_BYTES = 10_000_000;

    @TempDir(factory = Images.class)
    private Path memory;

    @Test
    void aRollingRestartUnderWritesLosesNothingAndMovesLittle() {
        try (Cluster cluster = cluster(3, 120)) {
            cluster.startAll();
            Client client = cluster.smartClient(0);
            Ballast.SMALL.write(client);
            IMap<Integer, Integer> unbacked = client.map("unbacked");
            IntStream.range(0, 300).forEach(key -> unbacked.set(key, key));
            IMap<Integer, String> changed = client.map("changed");
            IntStream.range(0, 300).forEach(key -> changed.set(key, "first"));

            try (CheckedLoad load = new CheckedLoad().through(client.map("load"))) {
                for (int index = 0; index < 3; index++) {
                    int[] others = {(index + 1) % 3, (index + 2) % 3};
                    long before = received(cluster, others);
                    assertThat(cluster.member(index).terminate()).isZero();
                    IntStream.range(100 * index, 100 * index + 50).forEach(changed::delete);
                    load.awaitProgress();
                    assertThat(cluster.isSafe(others[0])).isFalse();
                    cluster.start(index);
                    cluster.awaitSafe(0, 1, 2);
                    assertThat(received(cluster, 0, 1, 2) - before).isLessThan(BALLAST_BYTES / 5);
                }
                load.stopAndVerify(client.map("load"));
            }

            assertThat(unbacked.size()).isEqualTo(300);
            // After a crash nobody waits, and the levelled backups serve.
            cluster.member(0).kill();
            cluster.awaitSafe(1, 2);
            Ballast.SMALL.verify(client);
            assertThat(changed.keySet()).hasSize(150).allMatch(key -> key % 100 >= 50);

            cluster.start(0);
            cluster.awaitSafe(0, 1, 2);
            assertThat(cluster.member(0).log()).contains("did not stop cleanly");
            assertThat(cluster.filbert(1, "leave")).startsWith("0");
            assertThat(cluster.member(1).awaitExit()).isZero();
            assertThat(memory.resolve("1").toFile().list()).containsExactly("lock");
            cluster.awaitSafe(0, 2);
            Ballast.SMALL.verify(client);
        }
    }

    @Test
    void aWholeClusterComesBackAfterAStopButNotAfterACrash() {
        try (Cluster cluster = cluster(2, 120)) {
            cluster.startAll();
            try (Client client = Client.smart(cluster.member(0))) {
                Ballast.SMALL.write(client);
            }
            cluster.endAll("TERM");

            // One that is stopped while it waits keeps its image too.
            cluster.launch(1);
            Cluster.eventually()
                    .untilAsserted(
                            () -> assertThat(cluster.filbert(1, "status")).contains("Missing: "));
            cluster.member(1).terminate();
            cluster.moveToNewPorts();
            cluster.start(1, 0);
            cluster.awaitSafe(0, 1);
            assertThat(received(cluster, 0, 1)).isZero();

            // So do members that stop one after the other, of which the last has the newest data.
            try (Client client = Client.smart(cluster.member(1))) {
                cluster.member(0).terminate();
                client.map("late").set(1, "only the last member has it");
                assertThat(cluster.filbert(1, "leave")).startsWith("2").contains("No other member");
            }
            cluster.member(1).terminate();
            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);
            try (Client client = Client.smart(cluster.member(0))) {
                Ballast.SMALL.verify(client);
                assertThat(client.map("late").size()).isOne();
            }

            cluster.endAll("KILL");
            cluster.launch(0, 1);
            for (int index = 0; index < 2; index++) {
                assertThat(cluster.member(index).awaitExit()).isEqualTo(2);
                assertThat(cluster.member(index).log()).contains("filbert discard-image");
            }
        }
    }

    @Test
    void aMemberThatHandsNothingOverIsWaitedFor() {
        try (Cluster cluster = cluster(2, 120, "TERMINATE")) {
            cluster.startAll();
            IMap<Integer, Integer> unbacked = cluster.clientOf(0).map("unbacked");
            IntStream.range(0, 300).forEach(key -> unbacked.set(key, key));

            assertThat(cluster.member(1).terminate()).isZero();
            cluster.start(1);
            cluster.awaitSafe(0, 1);

            assertThat(unbacked.size()).isEqualTo(300);
        }
    }

    @Test
    @Tag("long")
    void theBackupsOfAMemberThatStaysAwayAreRebuilt() {
        try (Cluster cluster = cluster(3, 2)) {
            cluster.startAll();
            Client client = cluster.smartClient(0);
            Ballast.SMALL.write(client);

            cluster.member(2).terminate();
            cluster.awaitSafe(0, 1);
            cluster.member(1).kill();
            cluster.awaitSafe(0);
            Ballast.SMALL.verify(client);

            Ballast.map(client).delete(1);
            cluster.start(2);
            cluster.awaitSafe(0, 2);
            cluster.member(0).kill();
            assertThat(Ballast.map(cluster.smartClient(2)).size()).isEqualTo(9999);
        }
    }

    private Cluster cluster(int count, int delaySeconds) {
        return cluster(count, delaySeconds, "GRACEFUL");
    }

    private Cluster cluster(int count, int delaySeconds, String policy) {
        return new Cluster(IntStream.range(0, count)
                .mapToObj(index -> MemberSpec.filbert()
                        .settings("""
                        native-memory:
                          capacity: 64 MiB
                          warm-restart: {directory: "%s", rebalance-delay-seconds: %d}
                        map: {unbacked: {backup-count: 0}}
                        properties:
                          hazelcast.partition.count: 31
                          hazelcast.max.no.heartbeat.seconds: 25
                          hazelcast.shutdownhook.policy: %s
                        """.formatted(memory.resolve(String.valueOf(index)), delaySeconds, policy)))
                .toList());
    }

    private static long received(Cluster cluster, int... indexes) {
        return IntStream.of(indexes)
                .mapToLong(index -> cluster.metric(index, RECEIVED))
                .sum();
    }
}
