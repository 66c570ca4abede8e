package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.collection.ICollection;
import com.hazelcast.collection.IList;
import com.hazelcast.collection.ISet;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.memory.NativeOutOfMemoryError;
import com.hazelcast.multimap.MultiMap;
import io.filbert.e2e.backup.Backups;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What sets, lists and multimaps get from the engine. */
@EndToEnd
@Tag("all")
final class CollectionsIT {
    private static final String BLOCKS = "multimap: {'log*': {value-collection-type: LIST}}";
    private static final int OF_EACH = 4;

    /** The items of each list. */
    private final List<Integer> ordered = new ArrayList<>();

    @Test
    void theyOutlastAJoinACrashARestoreAndRestarts(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("grid.backup");
        try (Cluster cluster = Cluster.of(2, BLOCKS)) {
            cluster.start(0);
            HazelcastInstance client = cluster.smartClient(0).instance();
            write(client);
            client.getMultiMap("log").lock(1);
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            assertThat(Backups.filbert(cluster.member(0), "backup", file)).startsWith("0 ");
            cluster.member(0).kill();
            cluster.awaitTogether(1);

            check(client);
            assertThat(client.getMultiMap("log").isLocked(1)).isTrue();
            assertThat(cluster.filbert(1, "status"))
                    .containsPattern("items-0 .* list")
                    .containsPattern("log .* multimap");
            assertThat(cluster.member(1).http("/metrics").body())
                    .contains("filbert_object_owned_entries{name=\"items-0\",type=\"set\"} 600");
        }

        // It has another number of partitions. After a crash it reads its log, and after a stop its image.
        MemberSpec stored = Cluster.persistent(directory.resolve("stored"), "")
                .settings(BLOCKS)
                .settings("native-memory: {capacity: 64 MB, warm-restart: {directory: '%s'}}"
                        .formatted(Files.createDirectory(directory.resolve("image"))));
        for (int start = 0; start < 3; start++) {
            try (MemberProcess member = stored.start();
                    Client client = Client.smart(member)) {
                if (start == 0) {
                    assertThat(Backups.filbert(member, "restore", file)).startsWith("0 ");
                }
                check(client.instance());
                assertThat(member.log().contains("Attached ")).isEqualTo(start == 2);
                if (start == 1) {
                    assertThat(member.terminate()).isZero();
                }
            }
        }
    }

    @Test
    void aFullMemberRefusesItemsAndLosesNone() throws Exception {
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 16 MB}")
                        .settings(BLOCKS)
                        .start();
                Client client = Client.smart(member)) {
            for (ICollection<Long> items : List.<ICollection<Long>>of(
                    client.instance().getList("full"), client.instance().getSet("full"))) {
                fillUp(items::addAll);
                int size = items.size();
                assertThat(items.containsAll(numbers(size - 1000, size))).isTrue();
                assertThat(items.remove(0L)).isTrue();
                assertThat(items.toArray()).hasSize(size - 1);
                items.clear();
            }
            MultiMap<Integer, Long> log = client.instance().getMultiMap("log");
            fillUp(values -> log.putAllAsync(1, values).toCompletableFuture().join());
            assertThat(log.valueCount(1)).isEqualTo(log.size()).isGreaterThan(50_000);
            assertThat(List.copyOf(log.get(1))).isEqualTo(numbers(0, log.size()));
            log.delete(1);
            assertThat(log.size()).isZero();
        }
    }

    @Test
    void itemsOnDiskAreFoundWalkedAndRemoved(@TempDir Path directory) throws Exception {
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: %s, capacity: 256 MB}}"
                                .formatted(directory))
                        .settings(BLOCKS)
                        .start();
                Client client = Client.smart(member)) {
            List<byte[]> items = IntStream.range(0, 2000)
                    .mapToObj(i -> Bytes.random(i, 8000))
                    .toList();
            IList<byte[]> list = client.instance().getList("cold");
            ISet<byte[]> set = client.instance().getSet("cold");
            MultiMap<Integer, byte[]> log = client.instance().getMultiMap("log");
            for (int from = 0; from < items.size(); from += 500) {
                list.addAll(items.subList(from, from + 500));
                set.addAll(items.subList(from, from + 500));
                log.putAllAsync(1, items.subList(from, from + 500))
                        .toCompletableFuture()
                        .join();
            }

            assertThat(list.lastIndexOf(items.get(3))).isEqualTo(3);
            assertThat(list.set(3, items.get(0))).isEqualTo(items.get(3));
            assertThat(list.removeAll(items.subList(0, 1))).isTrue();
            assertThat(list.subList(2, 1998).toArray())
                    .isEqualTo(items.subList(4, 2000).toArray());
            assertThat(set.addAll(items.subList(0, 500))).isFalse();
            assertThat(set.retainAll(items.subList(5, 7))).isTrue();
            assertThat(set.toArray()).containsExactlyInAnyOrder(items.get(5), items.get(6));
            assertThat(log.remove(1, items.get(0))).isTrue();
            assertThat(log.remove(1).toArray()).isEqualTo(items.subList(1, 2000).toArray());
        }
    }

    @Test
    @Tag("long")
    @Timeout(900)
    void eachHoldsTenMillionItemsOffTheJavaHeap() throws Exception {
        int size = 10_000_000;
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 2 GB}")
                        .settings(BLOCKS)
                        .jvmOptions("-Xmx256m", "-XX:TieredStopAtLevel=4")
                        .start();
                Client client = Client.smart(member)) {
            IList<Long> list = client.instance().getList("huge");
            for (Collection<Long> items : List.<Collection<Long>>of(
                    client.instance().getQueue("huge"), client.instance().getSet("huge"), list)) {
                fill(size, items::addAll);
                assertThat(items.size()).isEqualTo(size);
                assertThat(items.contains(size - 1L)).isTrue();
                assertThat(items.removeAll(List.of(0L, size - 1L))).isTrue();
                assertThat(items.size()).isEqualTo(size - 2);
                if (items instanceof List<Long>) {
                    list.add(5_000_000, -1L);
                    assertThat(list.subList(4_999_999, 5_000_002)).containsExactly(5_000_000L, -1L, 5_000_001L);
                }
                items.clear();
            }
            MultiMap<Integer, Long> log = client.instance().getMultiMap("log");
            fill(
                    size,
                    values -> log.putAllAsync(1, values).toCompletableFuture().join());
            assertThat(log.remove(1, 7_654_321L)).isTrue();
            assertThat(log.containsEntry(1, 7_654_321L)).isFalse();
            assertThat(log.valueCount(1)).isEqualTo(size - 1);
            assertThatThrownBy(() -> log.remove(1)).hasStackTraceContaining("use delete");
            log.delete(1);
            assertThat(log.size()).isZero();
        }
    }

    /** The insertions pile up, so that the lists have cuts. */
    private void write(HazelcastInstance client) {
        Random random = new Random(1);
        for (int item = 0, index = 0; item < 600; item++, index += random.nextInt(2)) {
            ordered.add(index, item);
            for (int i = 0; i < OF_EACH; i++) {
                client.getList("items-" + i).add(index, item);
            }
            client.getMultiMap("log").put(item % 50, item / 100);
            client.getMultiMap("tags").put("key-" + item % 50, item / 100);
        }
        IntStream.range(0, OF_EACH).forEach(i -> client.getSet("items-" + i).addAll(ordered));
    }

    private void check(HazelcastInstance client) {
        for (int i = 0; i < OF_EACH; i++) {
            assertThat(client.getList("items-" + i).toArray()).isEqualTo(ordered.toArray());
            assertThat(client.getSet("items-" + i).containsAll(ordered)).isTrue();
        }
        client.getList("items-0").add(300, -1);
        assertThat(client.getList("items-0").subList(299, 302)).containsExactly(ordered.get(299), -1, ordered.get(300));
        client.getList("items-0").remove(300);
        for (int key = 0; key < 50; key++) {
            assertThat(client.getMultiMap("log").get(key)).containsExactly(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5);
            assertThat(client.getMultiMap("log").containsEntry(key, 5)).isTrue();
            assertThat(client.getMultiMap("tags").get("key-" + key).toArray())
                    .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5);
        }
    }

    private static void fillUp(Consumer<List<Long>> addAll) {
        assertThatThrownBy(() -> fill(2_000_000, addAll))
                .hasStackTraceContaining(NativeOutOfMemoryError.class.getName());
    }

    private static void fill(int size, Consumer<List<Long>> addAll) {
        for (int from = 0; from < size; from += 50_000) {
            addAll.accept(numbers(from, from + 50_000));
        }
    }

    private static List<Long> numbers(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }
}
