package io.filbert.e2e.cluster;

import static io.filbert.e2e.harness.Heard.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryUpdatedListener;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Listeners and near caches while a member joins, and when it dies. */
@EndToEnd
@Tag("all")
final class EventsIT {
    private static final int KEYS = 300;

    @Test
    @Tag("long")
    void throughAJoinAndAFailover() {
        try (Cluster cluster = Cluster.of(2, "map: {unbacked: {backup-count: 0}}")) {
            cluster.start(0);
            Client writer = cluster.clientOf(0);
            try (Client smart = withNearCaches(cluster, RoutingMode.ALL_MEMBERS);
                    Client single = withNearCaches(cluster, RoutingMode.SINGLE_MEMBER)) {
                List<Client> readers = List.of(smart, single);
                writeRound(writer, 0);
                awaitAgreementFromTheCache(writer, readers);

                everythingIsHeardDuringAJoin(cluster, writer, writer);
                writeRound(writer, 1);
                awaitAgreementFromTheCache(writer, readers);
                aHugeUpdateCrossesMembers(writer, smart);

                // Entries without a backup vanish with their member, and no event tells of them.
                cluster.member(1).kill();
                cluster.awaitSafe(0);
                assertThat(writer.map("unbacked").size()).isBetween(1, KEYS - 1);
                awaitAgreementFromTheCache(writer, readers);
                writeRound(writer, 2);
                awaitAgreementFromTheCache(writer, readers);
            }
        }
    }

    @Test
    void aClientOfAllMembersHearsEverythingDuringAJoin() {
        try (Cluster cluster = Cluster.of(2, "")) {
            cluster.start(0);
            everythingIsHeardDuringAJoin(cluster, cluster.clientOf(0), cluster.smartClient(0));
        }
    }

    private static void everythingIsHeardDuringAJoin(Cluster cluster, Client writer, Client listener) {
        IMap<Integer, Integer> map = writer.map("heard");
        Heard<Integer, Integer> heard = new Heard<>();
        listener.<Integer, Integer>map("heard").addEntryListener(heard, true);
        CompletableFuture<Void> joined = CompletableFuture.runAsync(() -> {
            cluster.start(1);
            cluster.awaitSafe(0, 1);
        });
        List<String> expected = new ArrayList<>();
        boolean last = false;
        for (int round = 0; !last; round++) {
            last = joined.isDone();
            for (int key = 0; key < KEYS; key++) {
                map.set(key, round);
                expected.add(
                        round == 0 ? "ADDED " + key + " null>0" : "UPDATED " + key + " " + (round - 1) + ">" + round);
            }
        }
        joined.join();
        // The sort is stable, so it keeps each key's order. But one member's events can overtake another's.
        Comparator<String> byKey = listener.equals(writer)
                ? Comparator.comparing(line -> line.split(" ", -1)[1])
                : Comparator.naturalOrder();
        assertThat(heard.take(expected.size()).stream().sorted(byKey).toList())
                .isEqualTo(expected.stream().sorted(byKey).toList());
    }

    private static void aHugeUpdateCrossesMembers(Client single, Client smart) {
        var partitions = smart.instance().getPartitionService();
        var joiner = List.copyOf(smart.instance().getCluster().getMembers()).get(1);
        int key = IntStream.range(0, KEYS)
                .filter(candidate ->
                        joiner.equals(partitions.getPartition(candidate).getOwner()))
                .findFirst()
                .orElseThrow();
        byte[] value = Bytes.random(1, 64 * Bytes.MIB);
        IMap<Integer, byte[]> map = single.map("huge");
        map.set(key, value);
        Heard<Integer, byte[]> heard = new Heard<>();
        map.addEntryListener(
                (EntryUpdatedListener<Integer, byte[]>) event -> heard.add(
                        Arrays.equals(event.getOldValue(), value) + " " + Arrays.equals(event.getValue(), value)),
                true);
        map.set(key, value);
        heard.expect("true true");
        map.destroy();
    }

    private static Client withNearCaches(Cluster cluster, RoutingMode routing) {
        return Client.connect(
                Client.config(cluster.member(0), routing).addNearCacheConfig(new NearCacheConfig("*backed")));
    }

    private static void writeRound(Client writer, int round) {
        for (int key = 0; key < KEYS; key++) {
            writer.map("backed").set(key, round);
            writer.map("unbacked").set(key, round);
        }
    }

    /** The wait is shorter than the minute after which the client would check the sequences by itself. */
    private static void awaitAgreementFromTheCache(Client writer, List<Client> readers) {
        for (String name : List.of("backed", "unbacked")) {
            Map<Object, Object> truth = new HashMap<>(writer.map(name));
            for (Client reader : readers) {
                IMap<Object, Object> cached = reader.map(name);
                soon().untilAsserted(() -> {
                    long misses = cached.getLocalMapStats().getNearCacheStats().getMisses();
                    IntStream.range(0, KEYS)
                            .forEach(key -> assertThat(cached.get(key)).isEqualTo(truth.get(key)));
                    assertThat(cached.getLocalMapStats().getNearCacheStats().getMisses())
                            .isEqualTo(misses);
                });
            }
        }
    }
}
