package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.collection.IQueue;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With persistence, members that stop and return move little data. */
@EndToEnd
@Tag("all")
final class ReturningMemberIT {
    private static final String RECEIVED = "filbert_cluster_copy_received_bytes_total";
    private static final String SENT = "filbert_cluster_copy_sent_bytes_total";
    private static final String MIGRATIONS = "filbert_cluster_migrations_total";
    private static final String DELAY = "rebalance-delay-seconds: 120";
    private static final int KEYS = 50_000;
    private static final int BATCH = 5000;

    @TempDir
    private Path directories;

    @Test
    void membersThatAreStoppedTogetherMoveNothing() {
        try (Cluster cluster = Cluster.persistent(3, directories, "")) {
            cluster.startAll();
            try (Client client = Client.smart(cluster.member(0))) {
                Ballast.SMALL.write(client);
            }

            cluster.endAll("TERM");
            cluster.moveToNewPorts();
            cluster.start(2, 0, 1);

            // Whatever had moved during the stop would have to move back now.
            cluster.awaitSafe(0, 1, 2);
            for (int index = 0; index < 3; index++) {
                assertThat(cluster.metric(index, RECEIVED)).isZero();
                assertThat(cluster.metric(index, MIGRATIONS)).isZero();
            }
            Ballast.SMALL.verify(cluster.smartClient(0));
        }
    }

    @Test
    void aMemberFetchesOnlyWhatItMissedAndARollingRestartMovesNextToNothing() {
        try (Cluster cluster = Cluster.persistent(3, directories, DELAY)) {
            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);
            Client client = cluster.smartClient(0);
            IMap<Integer, byte[]> map = client.map("values");
            for (int from = 0; from < KEYS; from += BATCH) {
                map.putAll(values(IntStream.range(from, from + BATCH), key -> false));
            }
            IQueue<Integer> queue = client.instance().getQueue("items");
            queue.addAll(IntStream.range(0, 100).boxed().toList());
            cluster.start(2);
            cluster.awaitSafe(0, 1, 2);
            double wholeCopyBytes = cluster.metric(2, RECEIVED);

            cluster.member(2).kill();
            cluster.awaitTogether(0, 1);
            IntPredicate missed = key -> key % 100 == 0;
            map.putAll(values(IntStream.range(0, KEYS).filter(missed), missed));
            queue.drainTo(new ArrayList<>(), 30);
            queue.add(100);
            cluster.start(2);
            cluster.awaitSafe(0, 1, 2);
            double fetched = cluster.metric(2, RECEIVED) / wholeCopyBytes;
            double sentBack = cluster.metric(2, SENT) / wholeCopyBytes;
            System.out.printf("Of %.0f bytes, it fetched %.4f and sent %.4f%n", wholeCopyBytes, fetched, sentBack);
            assertThat(fetched).isBetween(0.005, 0.03);

            for (int index = 0; index < 3; index++) {
                int[] others = {(index + 1) % 3, (index + 2) % 3};
                long before = received(cluster, others);
                cluster.member(index).terminate();
                cluster.start(index);
                cluster.awaitSafe(0, 1, 2);
                double moved = (received(cluster, 0, 1, 2) - before) / wholeCopyBytes;
                System.out.printf("The restart of member %d moved %.4f%n", index, moved);
                assertThat(moved).isLessThan(0.03);
            }

            // This brings levelled backups into service too.
            cluster.member(0).kill();
            cluster.awaitTogether(1, 2);
            for (int from = 0; from < KEYS; from += BATCH) {
                Map<Integer, byte[]> expected = values(IntStream.range(from, from + BATCH), missed);
                Map<Integer, byte[]> found = map.getAll(expected.keySet());
                assertThat(expected.keySet().stream().filter(key -> !Arrays.equals(found.get(key), expected.get(key))))
                        .isEmpty();
            }
            assertThat(new ArrayList<>(queue))
                    .isEqualTo(IntStream.rangeClosed(30, 100).boxed().toList());
        }
    }

    private static long received(Cluster cluster, int... indexes) {
        return IntStream.of(indexes)
                .mapToLong(index -> cluster.metric(index, RECEIVED))
                .sum();
    }

    private static Map<Integer, byte[]> values(IntStream keys, IntPredicate changed) {
        return keys.boxed()
                .collect(Collectors.toMap(key -> key, key -> Bytes.random(changed.test(key) ? -key - 1 : key, 100)));
    }
}
