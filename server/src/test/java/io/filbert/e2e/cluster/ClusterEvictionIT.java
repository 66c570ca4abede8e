package io.filbert.e2e.cluster;

import static io.filbert.e2e.harness.Bytes.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Member 0 has plenty of memory and member 1 has little. */
@EndToEnd
final class ClusterEvictionIT {
    private static final String MAPS = "map: {counted: {eviction: {eviction-policy: LRU, size: 400}},"
            + " cache: {eviction: {eviction-policy: LRU}}}";

    @Test
    void ownersEvictForASmallBackupWhichTrimsWhenItTakesOver() {
        try (Cluster cluster = new Cluster(List.of(
                Cluster.patient().settings("native-memory: {capacity: 512 MB}").settings(MAPS),
                Cluster.patient().settings("native-memory: {capacity: 32 MB}").settings(MAPS)))) {
            cluster.startAll();
            Client client = cluster.smartClient(1);
            IMap<Integer, byte[]> cache = client.map("cache");
            for (int key = 0; key < 2000; key++) {
                cache.set(key, valueOf(key));
            }
            assertThat(cluster.isSafe(0)).isTrue();
            assertThat(cluster.member(0).http("/metrics").body())
                    .containsPattern("evictions_total\\{cause=\"backup_full\",map=\"cache\"} [1-9]")
                    .containsPattern("evictions_total\\{cause=\"memory_full\",map=\"cache\"} 0");
            Set<Integer> keys = cache.keySet();
            assertThat(keys).as("of 30 KiB in 32 MiB").hasSizeBetween(700, 1100);
            assertThat(keys)
                    .as("the newest keys of both owners")
                    .containsAll(IntStream.range(1700, 2000).boxed().toList());

            // Room for the next map, so that only its own limit applies to it.
            IntStream.range(0, 1700).filter(keys::contains).forEach(cache::delete);
            IMap<Integer, Integer> counted = client.map("counted");
            IntStream.range(0, 1500).forEach(key -> counted.set(key, key));
            assertThat(counted.size()).isEqualTo(800);

            cluster.member(0).kill();
            cluster.awaitSafe(1);
            Cluster.eventually().until(() -> counted.size() == 400);
            assertThat(cache.size()).isEqualTo(300);
            IntStream.range(1700, 2000)
                    .forEach(key -> assertThat(cache.get(key)).isEqualTo(valueOf(key)));
        }
    }

    private static byte[] valueOf(int key) {
        return Bytes.random(key, key % 400 == 399 && key < 1000 ? 3000 * KIB : 30 * KIB);
    }
}
