package io.filbert.e2e.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.IndexConfig;
import com.hazelcast.config.IndexType;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MaxSizePolicy;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicates;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionException;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings change, and members are replaced, while the cluster has objects. */
@EndToEnd
@Tag("all")
final class CatalogIT {
    private static final int KEYS = 1500;

    @ParameterizedTest(name = "from {0} to {1}")
    @CsvSource({"2, 1", "0, 1"})
    void aRollingRestartChangesTheBackupCountAndKeepsEveryObject(int before, int after) {
        try (Cluster cluster = withFiles(3, backups(before), 3, backups(after))) {
            cluster.start(0, 1, 2);
            cluster.awaitSafe(0, 1, 2);
            try (Client author = Client.smart(cluster.member(0))) {
                author.map("orders").putAll(entries(KEYS));
                author.map("empty");
                author.map("destroyed").destroy();
                author.instance().getTopic("news");
            }

            replace(cluster, 0, 3, 1, 2);
            assertThat(heldEntries(cluster, 1, 2, 3)).isEqualTo((before + 1) * KEYS);
            assertThat(status(cluster, 1).get("pendingSettings"))
                    .isEqualTo(List.of(Map.of(
                            "member",
                            cluster.member(3).address(),
                            "key",
                            "map.orders.backup-count",
                            "inFile",
                            "" + after,
                            "inForce",
                            "" + before)));
            assertThat(cluster.member(3).log())
                    .contains("map.orders.backup-count is " + after + " (in force: " + before + ")");
            replace(cluster, 1, 4, 2, 3);
            replace(cluster, 2, 5, 3, 4);

            assertThat(heldEntries(cluster, 3, 4, 5)).isEqualTo((after + 1) * KEYS);
            assertThat(status(cluster, 5).get("pendingSettings")).isEqualTo(List.of());
            assertThat(cluster.member(3).log()).contains("New settings are in force");
            cluster.member(3).kill();
            cluster.awaitSafe(4, 5);
            Client reader = cluster.smartClient(4);
            assertThat(reader.instance().getDistributedObjects())
                    .extracting(object -> object.getServiceName() + " " + object.getName())
                    .containsExactlyInAnyOrder(
                            "hz:impl:mapService orders", "hz:impl:mapService empty", "hz:impl:topicService news");
            assertThat(reader.<Integer, Integer>map("orders")
                            .getAll(entries(KEYS).keySet()))
                    .isEqualTo(entries(KEYS));
        }
    }

    @Test
    void anAddedBlockAppliesOnEveryMemberWhateverTheMapHolds() {
        try (Cluster cluster = Cluster.of(3, "map: {'kept*': {backup-count: 0}}")) {
            cluster.startAll();
            Client adder = cluster.smartClient(0);
            Client writer = cluster.smartClient(1);
            racesAFirstWrite(adder.instance(), writer);
            limitsAndIndexesAMapWithEntries(adder.instance(), writer);

            IMap<Integer, Integer> kept = writer.map("kept");
            kept.putAll(entries(KEYS));
            adder.instance().getConfig().addMapConfig(new MapConfig("kept").setBackupCount(2));
            cluster.awaitSafe(0, 1, 2);
            assertThat(heldEntries(cluster, 0, 1, 2)).isEqualTo(3 * KEYS);
            cluster.member(0).kill();
            cluster.awaitSafe(1, 2);
            assertThat(kept.getAll(entries(KEYS).keySet())).isEqualTo(entries(KEYS));
        }
    }

    private static void racesAFirstWrite(HazelcastInstance adder, Client writer) {
        for (int round = 0; round < 10; round++) {
            IMap<Integer, Integer> map = writer.map("raced" + round);
            CompletableFuture<?> first = CompletableFuture.runAsync(() -> map.putAll(entries(30)));
            adder.getConfig().addMapConfig(new MapConfig(map.getName()).setTimeToLiveSeconds(3));
            first.join();
            map.putAll(entries(300));
        }
        IMap<Integer, Integer> filled = writer.map("filled");
        filled.set(-1, -1);
        adder.getConfig().addMapConfig(new MapConfig("fill*").setTimeToLiveSeconds(3));
        filled.putAll(entries(300));

        Cluster.eventually().untilAsserted(() -> {
            IntStream.range(0, 10)
                    .forEach(round ->
                            assertThat(writer.map("raced" + round).size()).isZero());
            assertThat(filled.keySet()).as("the entry that keeps its lifetime").containsExactly(-1);
        });
        filled.destroy();
    }

    private static void limitsAndIndexesAMapWithEntries(HazelcastInstance adder, Client writer) {
        IMap<Integer, Integer> map = writer.map("limited");
        map.putAll(entries(KEYS));
        adder.getConfig().addMapConfig(new MapConfig("lim*").addIndexConfig(new IndexConfig(IndexType.SORTED, "this")));
        assertThat(map.values(Predicates.between("this", 10, 13))).containsExactlyInAnyOrder(10, 11, 12, 13);

        MapConfig limited = new MapConfig("limited");
        limited.getEvictionConfig()
                .setEvictionPolicy(EvictionPolicy.LRU)
                .setMaxSizePolicy(MaxSizePolicy.PER_NODE)
                .setSize(100);
        adder.getConfig().addMapConfig(limited);
        Cluster.eventually().untilAsserted(() -> assertThat(map.size()).isEqualTo(300));
        map.destroy();
    }

    @Test
    void aJoinerThatLacksARuleServesUnderIt() {
        String rule = "split-brain-protection: {pair: {enabled: true, minimum-cluster-size: 2}}";
        try (Cluster cluster = withFiles(1, rule, 1, "")) {
            cluster.start(0);
            cluster.smartClient(0)
                    .instance()
                    .getConfig()
                    .addMapConfig(new MapConfig("guarded").setSplitBrainProtectionName("pair"));
            cluster.start(1);
            cluster.awaitSafe(0, 1);
            Client client = cluster.clientOf(1);
            client.instance().getConfig().addMapConfig(new MapConfig("later").setSplitBrainProtectionName("pair"));
            for (String name : List.of("guarded", "later", "other")) {
                client.map(name).putAll(entries(KEYS));
                assertThat(client.map(name).size()).isEqualTo(KEYS);
            }
            assertThat(cluster.member(1).log()).contains("split-brain-protection.pair is absent");
            assertThat(statusText(cluster.member(0)))
                    .contains(cluster.member(1).address() + " has split-brain-protection.pair absent");

            cluster.member(0).terminate();
            cluster.awaitSafe(1);
            assertThatThrownBy(() -> client.map("guarded").set(1, 1)).isInstanceOf(SplitBrainProtectionException.class);
            assertThat(client.map("other").size()).isEqualTo(KEYS);
        }
    }

    @Test
    @Tag("long")
    void oneMapTooManyIsRefusedAndNothingElse() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Cluster cluster = Cluster.of(2, () -> Cluster.patient().jvmOptions("-Xmx2g"))) {
            cluster.startAll();
            List<Client> clients = List.of(cluster.clientOf(0), cluster.clientOf(1));
            IMap<Integer, Integer> old = clients.get(0).map("old");
            AtomicInteger created = new AtomicInteger(1);
            List<CompletableFuture<String>> refusals = IntStream.range(0, 128)
                    .mapToObj(thread -> CompletableFuture.supplyAsync(
                            () -> createUntilRefused(clients.get(thread % 2), "m" + thread + "-", created), threads))
                    .toList();
            for (CompletableFuture<String> refusal : refusals) {
                assertThat(refusal.get(240, SECONDS)).contains("this cluster holds at most 16383 maps");
            }
            assertThat(created).hasValue(16_383);

            old.putAll(entries(KEYS));
            assertThat(heldEntries(cluster, 0, 1)).isEqualTo(2 * (KEYS + created.get() - 1));
            old.destroy();
            clients.get(1).map("instead").putAll(entries(KEYS));
            cluster.awaitSafe(0, 1);
            cluster.member(0).kill();
            cluster.awaitSafe(1);
            assertThat(heldEntries(cluster, 1)).isEqualTo(KEYS + created.get() - 1);
            assertThat(clients.get(1).instance().getDistributedObjects())
                    .hasSize(created.get())
                    .extracting(DistributedObject::getName)
                    .contains("instead");
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    @Tag("long")
    void theSmallestMemberSetsTheLimitAndOneThatIsTooSmallDoesNotJoin() {
        List<MemberSpec> specs = Stream.of("-Xmx1g", "-Xmx80m", "-Xmx64m")
                .map(heap -> Cluster.patient().jvmOptions(heap))
                .toList();
        try (Cluster cluster = new Cluster(specs)) {
            cluster.start(0, 1);
            cluster.awaitSafe(0, 1);
            AtomicInteger created = new AtomicInteger();
            assertThat(createUntilRefused(cluster.clientOf(0), "m", created)).contains("at most " + created + " maps");
            assertThat(created).hasValueLessThan(1000);

            cluster.launch(2);
            assertThat(cluster.member(2).awaitExit()).isEqualTo(2);
            assertThat(cluster.member(2).log())
                    .contains("it has " + created + " maps and other objects, and this member has memory for");
            cluster.awaitSafe(0, 1);
            assertThat(heldEntries(cluster, 0, 1)).isEqualTo(2 * created.get());
        }
    }

    private static String createUntilRefused(Client client, String prefix, AtomicInteger created) {
        for (int i = 0; ; i++) {
            IMap<Integer, Integer> map;
            try {
                map = client.map(prefix + i);
            } catch (IllegalArgumentException refusal) {
                return refusal.getMessage();
            }
            map.set(i, i);
            created.incrementAndGet();
        }
    }

    private static String backups(int count) {
        return "map: {orders: {backup-count: " + count + "}}";
    }

    private static Cluster withFiles(int firstCount, String first, int laterCount, String later) {
        Stream<MemberSpec> earlier = Stream.generate(() -> Cluster.patient().settings(first));
        Stream<MemberSpec> others = Stream.generate(() -> Cluster.patient().settings(later));
        return new Cluster(Stream.concat(earlier.limit(firstCount), others.limit(laterCount))
                .toList());
    }

    private static void replace(Cluster cluster, int leaver, int joiner, int stayer, int otherStayer) {
        cluster.member(leaver).terminate();
        cluster.start(joiner);
        cluster.awaitSafe(joiner, stayer, otherStayer);
    }

    private static Map<Integer, Integer> entries(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(key -> key, key -> key));
    }

    /** Backups included. */
    private static int heldEntries(Cluster cluster, int... members) {
        return IntStream.of(members)
                .map(member -> ((Number) status(cluster, member).get("entries")).intValue())
                .sum();
    }

    private static String statusText(MemberProcess member) {
        return Commands.run(
                Duration.ofSeconds(60),
                Map.of("FILBERT_CLASSPATH", Checkout.memberClassPath()),
                List.of(Checkout.root().resolve("bin/filbert").toString(), "status", "--address", member.address()));
    }

    private static Map<String, Object> status(Cluster cluster, int member) {
        try {
            return JSON.std.mapFrom(cluster.member(member).http("/status.json").body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
