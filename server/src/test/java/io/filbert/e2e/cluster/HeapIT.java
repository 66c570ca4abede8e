package io.filbert.e2e.cluster;

import static io.filbert.e2e.harness.Bytes.KIB;
import static io.filbert.e2e.harness.Bytes.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What members send each other passes through the Java heap, and must never fill it. */
@EndToEnd
@Tag("all")
final class HeapIT {
    private static final String EXIT_WHEN_FULL = "-XX:+ExitOnOutOfMemoryError";
    private static final int HUGE_COUNT = 8;
    private static final int HUGE_BYTES = 64 * MIB;

    @Test
    void aPartitionOfFourTimesTheHeapMigrates() {
        var ballast = new Ballast(8192, 32 * KIB);
        try (Cluster cluster = Cluster.of(
                2,
                () -> Cluster.product()
                        .settings("properties: {hazelcast.partition.count: 1, hazelcast.max.no.heartbeat.seconds: 25}")
                        .jvmOptions("-Xmx64m", EXIT_WHEN_FULL))) {
            cluster.start(0);
            Client client = cluster.smartClient(0);
            ballast.write(client);

            cluster.start(1);
            cluster.awaitSafe(0, 1);
            cluster.member(0).kill();
            cluster.awaitSafe(1);

            ballast.verify(client);
        }
    }

    @Test
    void aMemberThatIsTooSmallForAStoredValueJoinsOnlyOnceThatIsGone() {
        try (Cluster cluster = new Cluster(List.of(
                Cluster.patient().jvmOptions("-Xmx512m"), Cluster.patient().jvmOptions("-Xmx64m", EXIT_WHEN_FULL)))) {
            cluster.start(0);
            IMap<Integer, byte[]> map = cluster.smartClient(0).map("huge");
            byte[] large = Bytes.random(1, 24 * MIB);
            byte[] small = Bytes.random(2, MIB);
            map.set(1, large);
            map.set(2, large);
            map.set(2, small);

            cluster.launch(1);
            assertThat(cluster.member(1).awaitExit()).isNotZero();
            assertThat(cluster.member(1).log())
                    .contains("Cannot join the running cluster: it has an entry of 24576 KiB");
            cluster.awaitSafe(0);
            assertThat(Arrays.mismatch(map.get(1), large)).isEqualTo(-1);

            map.delete(1);
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            assertThat(map.get(2)).isEqualTo(small);
        }
    }

    /** Eight workers, since each of them can copy a value at the same moment. */
    @Test
    @Tag("long")
    void eightValuesOf64MibAtOnceWithTheLaunchersHeap() {
        try (Cluster cluster = Cluster.of(
                2,
                () -> Cluster.patient()
                        .settings("workers: {count: 8, affinity: none}")
                        .settings("native-memory: {capacity: 2 GB}")
                        .jvmOptions(EXIT_WHEN_FULL))) {
            cluster.start(0);
            List<IMap<Integer, byte[]>> smart = List.of(cluster.smartClient(0).map("huge"));
            putAtOnce(smart, 0);
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            getAtOnce(smart, 0);

            putAtOnce(smart, 100);
            List<IMap<Integer, byte[]>> single = List.of(cluster.clientOf(0).map("huge"));
            getAtOnce(single, 100);
            putAtOnce(single, 200);

            var several = new ArrayList<IMap<Integer, byte[]>>();
            for (int i = 0; i < HUGE_COUNT; i++) {
                several.add(cluster.clientOf(1).map("huge"));
            }
            getAtOnce(several, 200);
            putAtOnce(several, 300);

            cluster.member(1).kill();
            cluster.awaitSafe(0);
            getAtOnce(single, 300);
        }
    }

    private static void putAtOnce(List<IMap<Integer, byte[]>> maps, int seed) {
        var puts = new ArrayList<CompletableFuture<Void>>();
        for (int key = 0; key < HUGE_COUNT; key++) {
            byte[] value = Bytes.random(seed + key, HUGE_BYTES);
            puts.add(maps.get(key % maps.size()).setAsync(key, value).toCompletableFuture());
        }
        puts.forEach(CompletableFuture::join);
    }

    private static void getAtOnce(List<IMap<Integer, byte[]>> maps, int seed) {
        var gets = new ArrayList<CompletableFuture<byte[]>>();
        for (int key = 0; key < HUGE_COUNT; key++) {
            gets.add(maps.get(key % maps.size()).getAsync(key).toCompletableFuture());
        }
        for (int key = 0; key < HUGE_COUNT; key++) {
            assertThat(Arrays.mismatch(gets.set(key, null).join(), Bytes.random(seed + key, HUGE_BYTES)))
                    .as("the first wrong byte")
                    .isEqualTo(-1);
        }
    }
}
