package io.filbert.e2e.cache;

import static io.filbert.e2e.cache.Managers.find;
import static io.filbert.e2e.cache.Managers.managerOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.cache.HazelcastExpiryPolicy;
import com.hazelcast.cache.ICache;
import com.hazelcast.config.CacheConfig;
import com.hazelcast.config.CacheSimpleConfig;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.TouchedExpiryPolicy;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CacheWriterException;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What loaders, writers and processors are promised beyond the TCK. */
@EndToEnd
@Tag("all")
final class CacheUserCodeIT {
    private MemberProcess member;
    private Client client;
    private CacheManager manager;
    private Shelf shelf;
    private ICache<Integer, String> cache;

    @BeforeAll
    void start(@TempDir Path disk) {
        member = MemberSpec.filbert()
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .userLibraries(List.of(Shelf.class.getName()), List.of(Cache.class), Shelf.class)
                .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: '%s', capacity: 256 MB}}"
                        .formatted(disk))
                .settings("""
                        cache:
                          echo:
                            read-through: true
                            cache-loader: %s
                            cache-entry-listeners: [{cache-entry-listener-factory: %s, synchronous: true}]
                        """.formatted(Shelf.Echo.class.getName(), Shelf.Listening.class.getName()))
                .start();
        client = Client.smart(member);
        manager = managerOf(client);
    }

    @BeforeEach
    void createCache(@TempDir Path directory) {
        shelf = new Shelf(directory.toString());
        cache = Managers.create(manager, "shelf", shelf.configuration());
    }

    @AfterEach
    void destroyCache() {
        manager.destroyCache("shelf");
    }

    @AfterAll
    void stop() {
        client.close();
        member.close();
        assertThat(member.log()).doesNotContain("\n\tat ");
    }

    @Test
    void aSlowKeyHoldsUpOnlyItselfAndIsLoadedOnce() throws Exception {
        cache.put(2, "two");
        shelf.set("1", "one");
        shelf.set("1.slow", "");
        try (Client other = Client.smart(member)) {
            ICache<Integer, String> same = find(managerOf(other), "shelf");
            var misses = Stream.of(cache, cache, same)
                    .map(each -> each.getAsync(1).toCompletableFuture())
                    .toList();
            await().until(() -> shelf.calls().contains("load 1"));

            assertThat(cache.get(2)).isEqualTo("two");
            assertThat(same.get(3)).isNull();
            cache.put(4, "four");
            assertThat(misses).noneMatch(Future::isDone);

            shelf.set("1.slow", null);
            assertThat(misses).map(miss -> miss.get(30, SECONDS)).containsOnly("one");
        }
        assertThat(shelf.calls()).containsOnlyOnce("load 1");
    }

    @Test
    void aLoadNeitherOverwritesNorRevives() throws Exception {
        ICache<Integer, String> loading =
                Managers.create(manager, "loading", shelf.configuration().setWriteThrough(false));
        shelf.set("1", "old");
        shelf.set("1.slow", "");
        try (Client other = Client.smart(member)) {
            ICache<Integer, String> same = find(managerOf(other), "loading");
            var miss = loading.getAsync(1).toCompletableFuture();
            await().until(() -> shelf.calls().contains("load 1"));
            same.put(1, "new");
            shelf.set("1.slow", null);
            miss.get(30, SECONDS);
            assertThat(loading.get(1)).isEqualTo("new");

            shelf.set("2", "old");
            shelf.set("2.slow", "");
            miss = loading.getAsync(2).toCompletableFuture();
            await().until(() -> shelf.calls().contains("load 2"));
            shelf.set("2", null);
            same.remove(2);
            shelf.set("2.slow", null);
            miss.get(30, SECONDS);
            assertThat(loading.containsKey(2)).isFalse();
        } finally {
            manager.destroyCache("loading");
        }
    }

    @Test
    void aFailedCallChangesNothingAndSaysWhy() {
        cache.put(1, "one");
        shelf.set("1.broken", "");
        shelf.set("2.broken", "");
        assertThatThrownBy(() -> cache.put(1, "other"))
                .isInstanceOf(CacheWriterException.class)
                .hasRootCauseMessage("the shelf is broken");
        assertThatThrownBy(() -> cache.remove(1)).isInstanceOf(CacheWriterException.class);
        assertThatThrownBy(() -> cache.get(2))
                .isInstanceOf(CacheLoaderException.class)
                .hasMessageContaining("the shelf is broken");
        assertThat(cache.get(1)).isEqualTo("one");
    }

    @Test
    void aWriteThatTheDatabaseHasStandsThoughItsEntryHasGone() throws Exception {
        cache.put(1, "one");
        shelf.set("1.slow", "");
        var replaced = cache.getAndReplaceAsync(1, "uno").toCompletableFuture();
        await().until(() -> Collections.frequency(shelf.calls(), "write 1") == 2);
        cache.clear();
        shelf.set("1.slow", null);

        assertThat(replaced.get(30, SECONDS)).isEqualTo("one");
        assertThat(cache.get(1)).isEqualTo("uno").isEqualTo(shelf.read("1"));
    }

    @Test
    void loadingManyKeysTakesBatchesAndDestroyingCloses() throws Exception {
        Set<Integer> keys = IntStream.range(0, 2000).boxed().collect(Collectors.toSet());
        keys.forEach(key -> shelf.set(key.toString(), "value " + key));
        CompletionListenerFuture loaded = new CompletionListenerFuture();
        cache.loadAll(keys, true, loaded);
        loaded.get(60, SECONDS);

        assertThat(cache.size()).isEqualTo(2000);
        assertThat(cache.get(7)).isEqualTo("value 7");
        assertThat(shelf.calls()).containsOnly("loadAll").hasSizeLessThanOrEqualTo(271);
        manager.destroyCache("shelf");
        assertThat(shelf.calls()).containsOnlyOnce("close");
    }

    @Test
    void anEntryThatWasLoadedInABatchFollowsItsCachesPolicy() throws Exception {
        Duration day = Duration.ONE_DAY;
        ICache<Integer, String> once = Managers.create(
                manager,
                "once",
                shelf.configuration()
                        .setExpiryPolicyFactory(
                                FactoryBuilder.factoryOf(new HazelcastExpiryPolicy(day, Duration.ZERO, day))));
        shelf.set("1", "one");
        CompletionListenerFuture loaded = new CompletionListenerFuture();
        once.loadAll(Set.of(1), false, loaded);
        loaded.get(30, SECONDS);

        assertThat(once.get(1)).isEqualTo("one");
        assertThat(shelf.calls()).containsExactly("loadAll");
        assertThat(once.containsKey(1)).isFalse();
        manager.destroyCache("once");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNewCacheGetsNothingOfTheOneThatHadItsName(boolean wroteThrough, @TempDir Path directory) {
        manager.destroyCache("shelf");
        cache = Managers.create(manager, "shelf", shelf.configuration().setWriteThrough(wroteThrough));
        Shelf next = new Shelf(directory.toString());
        List<Integer> keys = wroteThrough ? List.of(1, 2, 3) : List.of(1, 2);
        for (int key : keys) {
            shelf.set("" + key, "old");
            shelf.set(key + ".slow", "");
            next.set("" + key, "new");
        }
        try (Client other = Client.smart(member)) {
            ICache<Integer, String> old = find(managerOf(other), "shelf");
            List<Runnable> calls =
                    List.of(() -> old.get(1), () -> old.invoke(2, new Shelf.Look()), () -> old.put(3, "late"));
            var late = keys.stream()
                    .map(key -> CompletableFuture.runAsync(calls.get(key - 1), call -> new Thread(call).start())
                            .exceptionally(refused -> null))
                    .toList();
            await().until(() -> shelf.calls().size() == keys.size());

            manager.destroyCache("shelf");
            cache = Managers.create(manager, "shelf", next.configuration());
            cache.put(4, "four");
            keys.forEach(key -> shelf.set(key + ".slow", null));
            late.forEach(CompletableFuture::join);
        }

        assertThat(next.read("4")).isEqualTo("four");
        assertThat(keys).map(cache::get).containsOnly("new");
    }

    @Test
    void entriesOnDiskAreReadWrittenThroughAndProcessed() {
        int count = 1500;
        CacheConfig<Integer, String> config = new CacheConfig<>(
                shelf.configuration().setExpiryPolicyFactory(AccessedExpiryPolicy.factoryOf(Duration.ONE_DAY)));
        ICache<Integer, String> large = Managers.create(manager, "large", config);
        Map<Integer, String> expected = new HashMap<>();
        for (int key = 0; key < count; key++) {
            expected.put(key, HexFormat.of().formatHex(Bytes.random(key, 10_000)));
        }
        for (int from = 0; from < count; from += 100) {
            large.putAll(
                    IntStream.range(from, from + 100).boxed().collect(Collectors.toMap(key -> key, expected::get)));
        }
        assertThat(member.http("/metrics").body()).containsPattern("filbert_tier_demotions_total.* [1-9]\\d{2}");

        List<String> events = new CacheEvents(large, true, 0).events;
        for (int key = 0; key < 160; key += 8) {
            assertThat(large.get(key, new AccessedExpiryPolicy(Duration.ONE_HOUR)))
                    .isEqualTo(expected.get(key));
            assertThat(large.getAndPut(key + 1, "put")).isEqualTo(expected.put(key + 1, "put"));
            assertThat(large.replace(key + 2, expected.put(key + 2, "replaced"), "replaced"))
                    .isTrue();
            assertThat(large.putIfAbsent(key + 3, "absent")).isFalse();
            assertThat(large.getAndRemove(key + 4)).isEqualTo(expected.remove(key + 4));
            assertThat(large.invoke(key + 5, new Shelf.Look())).isEqualTo(expected.get(key + 5));
            assertThat(large.setExpiryPolicy(key + 6, new TouchedExpiryPolicy(Duration.ONE_HOUR)))
                    .isTrue();
            assertThat(large.containsKey(key + 7)).isTrue();
        }
        assertThat(events).hasSize(60);
        Set<Integer> some = IntStream.range(200, 400).boxed().collect(Collectors.toSet());
        assertThat(large.getAll(some))
                .hasSize(200)
                .allSatisfy((key, value) -> assertThat(value).isEqualTo(expected.get(key)));
        large.forEach(entry -> assertThat(entry.getValue()).isEqualTo(expected.remove(entry.getKey())));
        assertThat(expected.keySet()).isEmpty();
        assertThat(shelf.calls()).noneMatch(call -> call.startsWith("load"));

        large.removeAll();
        assertThat(large.size()).isZero();
        assertThat(shelf.calls()).filteredOn(call -> call.startsWith("delete")).hasSize(count);
        manager.destroyCache("large");
    }

    @Test
    void processorsOfOneKeyTakeTurns() {
        ICache<Integer, Integer> counters = Managers.create(manager, "counters", new MutableConfiguration<>());
        try (Client other = Client.smart(member)) {
            List<ICache<Integer, Integer>> both = List.of(counters, find(managerOf(other), "counters"));
            var counted = IntStream.range(0, 200)
                    .mapToObj(i ->
                            CompletableFuture.supplyAsync(() -> both.get(i % 2).invoke(1, new Shelf.Increment())))
                    .toList();
            assertThat(counted)
                    .map(CompletableFuture::join)
                    .doesNotHaveDuplicates()
                    .contains(1, 200);
        }
    }

    @Test
    void aBlockNamesClassesAndAClientOnlyThoseThatAreAllowed() {
        ICache<Integer, String> echo = find(manager, "echo");
        assertThat(echo.get(1)).isEqualTo("loaded 1");
        echo.put(2, "put");
        assertThat(Shelf.Listening.HEARD).contains("put");

        var byName = new MutableConfiguration<>().setCacheLoaderFactory(FactoryBuilder.factoryOf("javax.swing.JPanel"));
        assertThatThrownBy(() -> manager.createCache("refused", byName))
                .hasMessageContaining("JPanel may not be deserialized");
        assertThatThrownBy(() -> client.instance()
                        .getConfig()
                        .addCacheConfig(new CacheSimpleConfig("refused").setCacheLoader("a.Absent")))
                .hasMessageContaining("a.Absent is not on this member");
    }
}
