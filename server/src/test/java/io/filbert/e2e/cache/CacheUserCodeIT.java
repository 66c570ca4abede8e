package io.filbert.e2e.cache;

import static io.filbert.e2e.cache.Managers.find;
import static io.filbert.e2e.cache.Managers.managerOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.cache.ICache;
import com.hazelcast.config.CacheSimpleConfig;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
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
    void start() {
        member = MemberSpec.filbert()
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .userLibraries(List.of(Shelf.class.getName()), List.of(Cache.class), Shelf.class)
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
