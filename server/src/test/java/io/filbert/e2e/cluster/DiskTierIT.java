package io.filbert.e2e.cluster;

import static io.filbert.e2e.cluster.Tiers.capacity;
import static io.filbert.e2e.cluster.Tiers.metric;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.config.IndexType;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryExpiredListener;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members with 16 MiB of memory, and several times as much data. */
@EndToEnd
final class DiskTierIT {
    private static final int KEYS = 20_000;

    @TempDir
    Path root;

    @Test
    void everyKindOfCallWorksOnEntriesOnDiskThroughAMigrationAndAKill() throws IOException {
        try (Cluster cluster = new Cluster(List.of(member("a", 512), member("b", 512)))) {
            cluster.start(0);
            Client client = cluster.smartClient(0);
            IMap<Integer, HazelcastJsonValue> map = client.map("orders");
            IMap<Integer, HazelcastJsonValue> brief = client.map("brief");
            IMap<Integer, HazelcastJsonValue> indexed = client.map("indexed");
            Set<Integer> expired = ConcurrentHashMap.newKeySet();
            brief.addEntryListener(
                    (EntryExpiredListener<Integer, HazelcastJsonValue>) event -> {
                        if (event.getOldValue().equals(order(event.getKey(), 0))) {
                            expired.add(event.getKey());
                        }
                    },
                    true);
            IntStream.range(0, 300).forEach(key -> brief.set(key, order(key, 0), 6, SECONDS));
            putAll(indexed, 0, 2000, 0);
            putAll(map, 0, KEYS, 0);
            assertThat(metric(cluster.member(0), "filbert_tier_demotions_total", "dram"))
                    .isGreaterThan(KEYS / 2.0);
            indexed.addIndex(IndexType.SORTED, "id");

            cluster.start(1);
            cluster.awaitSafe(0, 1);
            assertThat(map.getAll(keys(0, 3000)))
                    .hasSize(3000)
                    .allSatisfy((key, value) -> assertThat(value).isEqualTo(order(key, 0)));
            putAll(map, 0, 5000, 1);
            putAll(indexed, 0, 500, 1);
            IntStream.range(5000, 5100)
                    .forEach(key -> assertThat(map.put(key, order(key, 1))).isEqualTo(order(key, 0)));
            IntStream.range(KEYS - 500, KEYS).forEach(map::delete);
            IntStream.range(1900, 2000).forEach(indexed::delete);
            assertThat(map.<Long>aggregate(Aggregators.count(), Predicates.equal("round", 1)))
                    .isEqualTo(5100);
            Cluster.eventually().until(() -> expired.size() == 300);
            cluster.member(0).kill();
            cluster.awaitSafe(1);

            assertThat(map.iterator())
                    .toIterable()
                    .hasSize(KEYS - 500)
                    .allMatch(entry -> entry.getValue().equals(order(entry.getKey(), entry.getKey() < 5100 ? 1 : 0)));
            assertThat(indexed.keySet(Predicates.between("id", 1850, 5000))).isEqualTo(keys(1850, 1900));
            assertThat(brief.size()).isZero();
            assertThat(capacity(cluster.member(1), "disk", "128MB")).startsWith("0 ");
            assertThat(Files.size(root.resolve("b/filbert-tier.data"))).isLessThanOrEqualTo(128 << 20);
            assertThat(map.values()).hasSize(KEYS - 500);
        }
    }

    @Test
    void topFindsABigEntryOnDisk() throws IOException {
        try (MemberProcess member = member("a", 512).start();
                Client client = Client.smart(member)) {
            IMap<String, byte[]> map = client.map("noise");
            map.set("big", Bytes.random(0, 100_000));
            map.set("less", Bytes.random(1, 70_000));
            // Those that are read stay in memory, in place of the two.
            for (int i = 0; i < 1500; i++) {
                map.set("k" + i, Bytes.random(i, 30_000));
                map.get("k" + i);
            }

            Cluster.eventually()
                    .untilAsserted(() -> assertThat(
                                    member.http("/top.json?seconds=1&limit=2").body())
                            .containsSubsequence(
                                    "\"key\":\"big\"",
                                    "\"bytes\":100027",
                                    "\"key\":\"less\"",
                                    "\"examinedEntries\":1502"));
            double hitsOnDisk = metric(member, "filbert_tier_hits_total", "disk");
            map.get("big");
            assertThat(metric(member, "filbert_tier_hits_total", "disk")).isGreaterThan(hitsOnDisk);
        }
    }

    @Test
    @Tag("long")
    void oneKeysCallsStayInOrderAndAFullOrDamagedDiskGivesClearErrors() throws IOException {
        try (MemberProcess member = member("a", 64).start();
                Client client = Client.smart(member)) {
            IMap<Integer, byte[]> map = client.map("noise");
            int[] stored = {0};
            assertThatThrownBy(() -> {
                        for (; stored[0] < 10_000; stored[0]++) {
                            map.set(stored[0], Bytes.random(stored[0], 12_000));
                        }
                    })
                    .hasMessageContaining("its disk tier is full");
            assertThat(stored[0]).isGreaterThan(5000);
            assertThat(IntStream.range(0, stored[0]))
                    .allMatch(key -> Arrays.equals(map.get(key), Bytes.random(key, 12_000)));
            IntStream.range(3000, stored[0]).forEach(map::delete);

            List<CompletableFuture<byte[]>> replaced = new ArrayList<>();
            for (int step = 0; step < 3000; step++) {
                replaced.add(
                        map.putAsync(step / 3, new byte[] {(byte) (step % 3)}).toCompletableFuture());
            }
            for (int step = 0; step < 3000; step++) {
                assertThat(replaced.get(step).join())
                        .isEqualTo(step % 3 == 0 ? Bytes.random(step / 3, 12_000) : new byte[] {(byte) (step % 3 - 1)});
            }

            try (MemberProcess second = member("a", 64).launch()) {
                assertThat(second.awaitExit()).isEqualTo(2);
                assertThat(second.log()).contains("another member is using it");
            }
            try (RandomAccessFile file =
                    new RandomAccessFile(root.resolve("a/filbert-tier.data").toFile(), "rw")) {
                for (long at = 100; at < file.length(); at += 1 << 20) {
                    file.seek(at);
                    file.writeLong(-1);
                }
                file.getFD().sync();
            }
            List<Integer> damaged = IntStream.range(1000, 3000)
                    .filter(key -> isDamaged(map, key))
                    .boxed()
                    .toList();
            assertThat(damaged).hasSizeBetween(1, 64);
            map.set(damaged.get(0), new byte[1]);
            assertThat(map.get(damaged.get(0))).hasSize(1);
            assertThat(member.http("/metrics").body()).containsPattern("filbert_disk_errors_total [1-9]");
        }
    }

    @Test
    void aMapWithAnEvictionPolicyKeepsItsEntriesWhileTheDiskHasRoom() throws IOException {
        try (MemberProcess member = member("a", 128)
                        .settings("map: {sessions: {eviction: {eviction-policy: LRU, size: 100000}}}")
                        .start();
                Client client = Client.smart(member)) {
            IMap<Integer, HazelcastJsonValue> map = client.map("sessions");

            putAll(map, 0, KEYS / 2, 0);

            assertThat(map.size()).isEqualTo(KEYS / 2);
            assertThat(metric(member, "filbert_disk_entries")).isPositive();
        }
    }

    private static boolean isDamaged(IMap<Integer, byte[]> map, int key) {
        try {
            assertThat(Arrays.equals(map.get(key), Bytes.random(key, 12_000))).isTrue();
            return false;
        } catch (RuntimeException error) {
            assertThat(error).hasMessageContaining("bad checksum");
            return true;
        }
    }

    private MemberSpec member(String name, int diskMib) throws IOException {
        Path directory = Files.createDirectories(root.resolve(name));
        return Cluster.patient()
                .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: '" + directory + "', capacity: "
                        + diskMib + " MB}}");
    }

    private static void putAll(IMap<Integer, HazelcastJsonValue> map, int from, int to, int round) {
        for (int first = from; first < to; first += 1000) {
            map.putAll(keys(first, Math.min(to, first + 1000)).stream()
                    .collect(Collectors.toMap(key -> key, key -> order(key, round))));
        }
    }

    private static Set<Integer> keys(int from, int to) {
        return IntStream.range(from, to).boxed().collect(Collectors.toSet());
    }

    private static HazelcastJsonValue order(int id, int round) {
        return new HazelcastJsonValue("{\"id\":" + id + ",\"round\":" + round + ",\"note\":\""
                + HexFormat.of().formatHex(Bytes.random(id, 1200)) + "\"}");
    }
}
