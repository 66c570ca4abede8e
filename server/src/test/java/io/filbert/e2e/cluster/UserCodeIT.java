package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.config.AttributeConfig;
import com.hazelcast.config.EntryListenerConfig;
import com.hazelcast.config.IndexConfig;
import com.hazelcast.config.IndexType;
import com.hazelcast.config.MapConfig;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.query.Predicates;
import com.hazelcast.query.QueryException;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.usercode.Callers;
import io.filbert.e2e.usercode.Supplied;
import io.filbert.e2e.usercode.Supplied.Add;
import io.filbert.e2e.usercode.UserCodeContract;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** User code on two members. One client sends everything to the first, which forwards half of it. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class UserCodeIT extends UserCodeContract {
    private static final int KEYS = 2000;

    private Cluster cluster;
    private Client client;
    private Client other;

    @BeforeAll
    void start() {
        String denied =
                "-Dhz.serialization.java-serialization-filter.blacklist.class=" + Supplied.Forbidden.class.getName();
        cluster = Cluster.of(3, () -> withClasses(Cluster.patient()).jvmOptions(denied));
        cluster.start(0, 1);
        cluster.awaitSafe(0, 1);
        client = cluster.clientOf(0);
        other = cluster.smartClient(0);
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @Override
    protected Client client() {
        return client;
    }

    @Override
    protected Client other() {
        return other;
    }

    @Test
    void aSlowProcessorHoldsUpOnlyWritesToItsKeyAndRunsOnce(@TempDir Path directory) throws Exception {
        IMap<Integer, Integer> map = numbers(KEYS);
        IMap<Integer, Integer> rival = other.map(map.getName());
        Path started = directory.resolve("started");
        Path allowed = directory.resolve("allowed");
        List<CompletableFuture<Integer>> slow = IntStream.range(0, 6)
                .mapToObj(key -> map.submitToKey(key, new Supplied.AddWhenTold(started.toString(), allowed.toString()))
                        .toCompletableFuture())
                .toList();
        Heard.soon().until(() -> Files.exists(started) && Files.size(started) == 6);

        CompletableFuture<Integer> put = rival.putAsync(0, 50).toCompletableFuture();
        // These cover the partitions of the slow ones.
        Set<Integer> others = IntStream.range(6, KEYS).boxed().collect(Collectors.toSet());
        assertThat(map.executeOnKeys(others, new Add(1))).hasSize(KEYS - 6);
        assertThat(map.getAll(others)).hasSize(KEYS - 6);
        assertThat(rival.get(1)).isEqualTo(1);
        assertThat(put).isNotDone();
        Thread.sleep(300);
        Files.createFile(allowed);

        assertThat(slow).map(CompletableFuture::join).containsExactly(1, 2, 3, 4, 5, 6);
        assertThat(put.join()).isEqualTo(1);
        assertThat(started).hasSize(6);
        assertThat(cluster.filbert(0, "slow", "--limit", "1000"))
                .containsPattern("Map.submitToKey +" + map.getName() + " .* user code");
    }

    @Test
    void aProcessorRunsAgainIfPutAllHasChangedItsEntry(@TempDir Path directory) throws IOException {
        IMap<Integer, Integer> map = numbers(1);
        Path started = directory.resolve("started");
        Path allowed = directory.resolve("allowed");
        // The first outcome takes all the room that the second run needs.
        var slow = map.submitToKey(
                0, new Supplied.Padded(new Supplied.AddWhenTold(started.toString(), allowed.toString()), 64 << 20));
        Heard.soon().until(() -> Files.exists(started));
        other.map(map.getName()).putAll(Map.of(0, 40));
        Files.createFile(allowed);
        assertThat(slow.toCompletableFuture().join().length).isEqualTo(64 << 20);
        assertThat(map.get(0)).isEqualTo(41);
    }

    @Test
    @Tag("long")
    void floodsOfProcessorsAreSlowedAndNotRefused(@TempDir Path directory) throws IOException {
        IMap<Integer, Integer> map = numbers(0);
        IntStream.range(0, 50_000)
                .mapToObj(i -> map.submitToKey(i % 10_000, new Add(1)).toCompletableFuture())
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(map.values()).hasSize(10_000).containsOnly(5);

        // Together these are more than may wait for locks on one member.
        Path allowed = directory.resolve("allowed");
        var held = new Supplied.AddWhenTold(directory.resolve("started").toString(), allowed.toString());
        List<IMap<Integer, Integer>> rivals = IntStream.range(0, 8)
                .mapToObj(i -> cluster.clientOf(0).<Integer, Integer>map(map.getName()))
                .toList();
        List<CompletableFuture<Integer>> calls = IntStream.range(0, 24_000)
                .mapToObj(key -> rivals.get(key % 8).submitToKey(key, held).toCompletableFuture())
                .toList();
        assertThat(rivals).map(IMap::size).containsOnly(10_000);
        Files.createFile(allowed);
        calls.forEach(CompletableFuture::join);
        assertThat(map.<Long>aggregate(Aggregators.integerSum())).isEqualTo(74_000);
    }

    @Test
    @Tag("long")
    void resultsThatExceedTheHeapTogetherWaitForRoom() {
        IMap<Integer, Integer> map = numbers(0);
        List<CompletableFuture<Integer>> lengths = IntStream.range(0, 1500)
                .mapToObj(key -> map.submitToKey(key, new Supplied.Padded(new Add(1), 1 << 20))
                        .thenApply(result -> result.length)
                        .toCompletableFuture())
                .toList();
        assertThat(lengths).map(CompletableFuture::join).containsOnly(1 << 20);
        assertThat(map.values()).hasSize(1500).containsOnly(1);
    }

    @Test
    void anAttributeCannotReachTheMembersClassLoader() {
        IMap<Integer, Supplied.Person> map = newMap("people");
        map.set(1, person(1));
        for (String path : List.of("class.classLoader.close", "role.declaringClass.classLoader.close")) {
            assertThatThrownBy(() -> map.keySet(Predicates.equal(path, null))).isInstanceOf(QueryException.class);
        }
        assertThat(map.keySet(Predicates.equal("age", 1))).containsExactly(1);
    }

    @Test
    void callsOnManyKeysWaitForLocksAndTestThePredicateAgain() {
        IMap<Integer, Integer> map = numbers(10);
        IMap<Integer, Integer> locker = other.map(map.getName());
        IntStream.range(0, 6).forEach(locker::lock);
        var removal = CompletableFuture.runAsync(() -> map.removeAll(Predicates.lessThan("this", 8)));
        Heard.soon().until(() -> locker.size() == 8);
        for (int key = 0; key < 6; key++) {
            locker.set(key, key % 2 == 0 ? 100 : -1);
        }
        assertThat(removal).isNotDone();
        IntStream.range(0, 6).forEach(locker::unlock);
        removal.join();
        assertThat(map.keySet()).containsExactlyInAnyOrder(0, 2, 4, 8, 9);
    }

    @Test
    void onlyAllowedClassesAreDeserialized() {
        IMap<Integer, Integer> map = numbers(1);
        assertThatThrownBy(() -> map.executeOnKey(0, new Supplied.Echo(new File[] {new File("x")})))
                .isInstanceOf(HazelcastSerializationException.class)
                .hasMessageContainingAll("java.io.File", "java-serialization-filter");
        assertThatThrownBy(() -> map.executeOnKey(0, new Supplied.Forbidden()))
                .isInstanceOf(HazelcastSerializationException.class)
                .hasMessageContainingAll("Forbidden", "java-serialization-filter");
        assertThatThrownBy(() -> map.executeOnKey(0, new Supplied.Echo(new Absent())))
                .isInstanceOf(HazelcastSerializationException.class)
                .hasMessageContaining("user-code.directory");
        List<Object> plain = List.of(Instant.EPOCH, Locale.UK, new TreeMap<>(Map.of(1, Duration.ZERO)));
        assertThat(map.executeOnKey(0, new Supplied.Echo(plain))).isEqualTo(plain);
        assertThat(map.get(0)).isZero();
    }

    @Test
    void aClientAddsIndexesAndExtractorsByConfiguration() {
        client.instance()
                .getConfig()
                .addMapConfig(new MapConfig("added*")
                        .addIndexConfig(new IndexConfig(IndexType.SORTED, "age", "name"))
                        .addAttributeConfig(new AttributeConfig("l", Supplied.Letters.class.getName())));
        IMap<Integer, Supplied.Person> map = newMap("added");
        IntStream.range(0, 20).forEach(age -> map.set(age, person(age)));
        assertThat(map.keySet(Predicates.sql("l = '3' and age > 3"))).containsExactly(13);
    }

    @Test
    void aSlowInterceptorHoldsUpOnlyWritesToItsKeyAndIsAddedOnce(@TempDir Path directory) throws IOException {
        IMap<Integer, Integer> map = numbers(600);
        Path allowed = directory.resolve("allowed");
        String id = map.addInterceptor(new Callers.Summing(allowed.toString()));
        assertThat(map.addInterceptor(new Callers.Summing(allowed.toString()))).isEqualTo(id);
        var slow = map.putAsync(7, 0).toCompletableFuture();

        IntStream.range(8, 600).forEach(key -> map.set(key, 1));
        assertThat(other.map(map.getName()).get(7)).isEqualTo(7);
        assertThat(slow).isNotDone();
        Files.createFile(allowed);

        assertThat(slow.join()).isEqualTo(7);
        assertThat(map.get(599)).isEqualTo(600);
    }

    @Test
    void aListenerWhoseClassIsWrongIsRefusedByName() {
        for (String className : List.of("com.acme.Absent", Supplied.Add.class.getName())) {
            MapConfig block =
                    new MapConfig("wrong").addEntryListenerConfig(new EntryListenerConfig(className, true, true));
            assertThatThrownBy(() -> client.instance().getConfig().addMapConfig(block))
                    .hasMessageContainingAll("entry-listeners", className);
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void eachEntryCountsOnceWhileAMemberJoinsAndBackupsHaveTheEffects() {
        IMap<Integer, Integer> map = numbers(KEYS);
        map.addIndex(IndexType.SORTED, "this");
        IMap<Integer, Integer> intercepted = numbers(KEYS);
        intercepted.addInterceptor(new Callers.Summing(""));
        cluster.launch(2);
        var joined = CompletableFuture.runAsync(() -> cluster.awaitSafe(0, 1, 2));
        int rounds = 0;
        do {
            assertThat(map.executeOnEntries(new Add(1), Predicates.greaterEqual("this", 0)))
                    .hasSize(KEYS);
            rounds++;
            for (int i = 0; i < 20; i++) {
                assertThat(map.values(Predicates.lessThan("this", rounds + 50))).hasSize(50);
                assertThat(map.<Long>aggregate(Aggregators.count())).isEqualTo(KEYS);
            }
        } while (!joined.isDone());
        joined.join();
        map.executeOnEntries(new Add(1));
        cluster.member(1).close();

        // The new member owns some of these keys, and has learnt of the interceptor.
        intercepted.putAll(IntStream.range(0, KEYS).boxed().collect(Collectors.toMap(key -> key, key -> 1)));
        assertThat(intercepted.entrySet()).hasSize(KEYS).allMatch(entry -> entry.getValue() == entry.getKey() + 1);
        int added = rounds + 1;
        assertThat(map.entrySet(Predicates.greaterEqual("this", added)))
                .hasSize(KEYS)
                .allMatch(entry -> entry.getValue() == entry.getKey() + added);
    }
}
