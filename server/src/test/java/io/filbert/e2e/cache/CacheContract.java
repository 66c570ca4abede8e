package io.filbert.e2e.cache;

import static io.filbert.e2e.cache.Managers.configOf;
import static io.filbert.e2e.cache.Managers.find;
import static io.filbert.e2e.cache.Managers.managerOf;
import static io.filbert.e2e.cache.Managers.numbers;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import com.hazelcast.cache.CacheNotExistsException;
import com.hazelcast.cache.HazelcastExpiryPolicy;
import com.hazelcast.cache.ICache;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.config.CacheConfig;
import com.hazelcast.config.CacheSimpleConfig;
import com.hazelcast.config.CacheSimpleConfig.ExpiryPolicyFactoryConfig;
import com.hazelcast.config.CacheSimpleConfig.ExpiryPolicyFactoryConfig.DurationConfig;
import com.hazelcast.config.CacheSimpleConfig.ExpiryPolicyFactoryConfig.TimedExpiryPolicyFactoryConfig;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.NearCacheConfig;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a client may expect of a cache beyond the TCK, on a member that has none of the user's classes. */
@EndToEnd
abstract class CacheContract {
    private static final Duration SHORT = new Duration(MILLISECONDS, 300);

    Client client;
    CacheManager manager;

    private final List<String> names = new ArrayList<>();

    abstract MemberProcess member();

    @BeforeAll
    void connect() {
        client = Client.smart(member());
        manager = managerOf(client);
    }

    @AfterEach
    void destroyCaches() {
        names.forEach(manager::destroyCache);
        names.clear();
    }

    @AfterAll
    void disconnect() {
        client.close();
    }

    @Test
    void aCacheSharesNothingWithAMapAndEndsWithItsConfiguration() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<Integer, Integer>()
                .setTypes(Integer.class, Integer.class)
                .setExpiryPolicyFactory(TouchedExpiryPolicy.factoryOf(Duration.ONE_DAY)));
        cache.put(1, 1);
        assertThat(client.map(cache.getPrefixedName()).size()).isZero();
        client.map(cache.getPrefixedName()).destroy();

        try (Client other = Client.smart(member())) {
            ICache<Integer, Integer> same = find(managerOf(other), cache.getName());
            assertThat(same.get(1)).isOne();
            assertThat(configOf(same).getKeyType()).isEqualTo(Integer.class);
            assertThat(configOf(same).getExpiryPolicyFactory().create())
                    .isEqualTo(new TouchedExpiryPolicy(Duration.ONE_DAY));

            manager.destroyCache(cache.getName());
            assertThat(manager.getCache(cache.getName())).isNull();
            assertThatThrownBy(() -> same.put(1, 1)).isInstanceOf(CacheNotExistsException.class);
        }

        ICache<Integer, Integer> anew =
                Managers.create(manager, cache.getName(), expiring(CreatedExpiryPolicy.factoryOf(Duration.ZERO)));
        anew.put(2, 2);
        assertThat(anew.size()).isZero();
    }

    @Test
    void eachStandardPolicyAnswersForItsOwnMomentsAlone() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        cache.putAll(numbers(8));
        List<ExpiryPolicy> policies = List.of(
                new CreatedExpiryPolicy(Duration.ZERO),
                new ModifiedExpiryPolicy(Duration.ZERO),
                new AccessedExpiryPolicy(Duration.ZERO),
                new TouchedExpiryPolicy(Duration.ZERO));
        for (int i = 0; i < policies.size(); i++) {
            assertThat(cache.get(i, policies.get(i))).isEqualTo(-i);
            cache.put(4 + i, 0, policies.get(i));
            cache.put(8 + i, 0, policies.get(i));
        }
        assertThat(IntStream.range(0, 12).filter(cache::containsKey)).containsExactly(0, 1, 4, 6);
    }

    @Test
    void aDeadlineStaysUnlessAPolicyMovesIt() {
        ICache<Integer, Integer> cache = newCache(expiring(CreatedExpiryPolicy.factoryOf(Duration.ONE_HOUR)));
        cache.putAll(numbers(4));
        cache.put(1, 1, new HazelcastExpiryPolicy(0, 0, 300));
        cache.replace(1, 2);
        cache.get(2, new AccessedExpiryPolicy(SHORT));
        cache.put(3, 3, new TouchedExpiryPolicy(SHORT));

        // These reads go by the cache's policy, and so keep nothing alive.
        await().until(() -> cache.getAll(Set.of(0, 1, 2, 3)).keySet().equals(Set.of(0)));
    }

    @Test
    void readsKeepAnEntryAliveUnderThePolicyThatSaysSo() {
        ICache<Integer, Integer> cache = newCache(expiring(AccessedExpiryPolicy.factoryOf(new Duration(SECONDS, 3))));
        cache.put(1, 1);
        cache.put(2, 2);
        await().pollInterval(50, MILLISECONDS).until(() -> {
            cache.replace(2, 2);
            return cache.get(1) == null || !cache.containsKey(2);
        });
        assertThat(cache.get(1)).isOne();
    }

    @Test
    void anEntryKeepsThePolicyThatItIsGiven() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        cache.putAll(numbers(4));
        assertThat(cache.setExpiryPolicy(9, new EternalExpiryPolicy())).isFalse();
        assertThat(cache.setExpiryPolicy(0, new ModifiedExpiryPolicy(SHORT))).isTrue();
        cache.setExpiryPolicy(Set.of(1, 2), new AccessedExpiryPolicy(SHORT));
        cache.put(1, 10);
        assertThat(cache.get(1)).isEqualTo(10);

        await().until(() -> !cache.containsKey(0) && !cache.containsKey(1));
        assertThat(cache.containsKey(2)).isTrue();
        assertThat(cache.get(3)).isEqualTo(-3);
    }

    @Test
    void aWriteReturnsOnlyAfterItsSynchronousListeners() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        List<String> events = new CacheEvents(cache, true, 30).events;
        List<String> expected = new ArrayList<>();
        BiConsumer<Runnable, List<String>> step = (write, news) -> {
            write.run();
            expected.addAll(news);
            assertThat(events).isEqualTo(expected);
        };
        step.accept(() -> cache.put(1, 10), List.of("CREATED 1 null 10"));
        step.accept(() -> cache.putIfAbsent(1, 11), List.of());
        step.accept(() -> cache.getAndReplace(1, 12), List.of("UPDATED 1 10 12"));
        step.accept(() -> cache.remove(1, 13), List.of());
        step.accept(() -> cache.remove(1), List.of("REMOVED 1 12 12"));
        step.accept(() -> cache.putAll(Map.of(2, 20)), List.of("CREATED 2 null 20"));

        cache.put(3, 30, new CreatedExpiryPolicy(SHORT));
        await().until(() -> events.contains("EXPIRED 3 30 30"));
        cache.removeAll();
        await().until(() -> events.contains("REMOVED 2 20 20"));
    }

    @Test
    void aListenerHearsOtherClientsButNotAClear() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        try (Client other = Client.singleConnection(member())) {
            List<String> events = new CacheEvents(find(managerOf(other), cache.getName()), false, 0).events;
            cache.put(1, 10);
            cache.clear();
            cache.put(1, 11);
            await().until(() -> events.size() == 2);
            assertThat(events).containsExactly("CREATED 1 null 10", "CREATED 1 null 11");
        }
    }

    @Test
    void anIteratorGetsEveryEntryWhateverTheirSize() {
        CacheConfig<Integer, byte[]> config = new CacheConfig<>();
        config.getEvictionConfig().setSize(Integer.MAX_VALUE);
        ICache<Integer, byte[]> cache = newCache(config);
        Map<Integer, byte[]> entries = new HashMap<>();
        IntStream.iterate(0, key -> key + 1)
                .filter(key -> client.instance()
                                .getPartitionService()
                                .getPartition(key)
                                .getPartitionId()
                        == 7)
                .limit(700)
                .forEach(key -> entries.put(key, new byte[entries.size() < 30 ? 100_000 : 1]));
        cache.putAll(entries);

        for (Iterator<Cache.Entry<Integer, byte[]>> each : List.of(
                cache.iterator(),
                cache.iterator(600),
                ((com.hazelcast.cache.impl.ICacheInternal<Integer, byte[]>) cache).iterator(650, 7, true))) {
            List<Integer> keys = new ArrayList<>();
            each.forEachRemaining(entry -> {
                assertThat(entry.getValue()).hasSameSizeAs(entries.get(entry.getKey()));
                keys.add(entry.getKey());
            });
            assertThat(keys).containsExactlyInAnyOrderElementsOf(entries.keySet());
        }
        assertThat(cache.getAll(entries.keySet())).hasSize(700);
    }

    @Test
    void aNearCacheHearsOfChangesAndOfAClear() {
        ICache<Integer, Integer> cache = newCache(new MutableConfiguration<>());
        ClientConfig config = Client.config(member(), RoutingMode.ALL_MEMBERS)
                .addNearCacheConfig(new NearCacheConfig(cache.getName()));
        try (Client other = Client.connect(config)) {
            ICache<Integer, Integer> near = find(managerOf(other), cache.getName());
            cache.putAll(numbers(3));
            LongSupplier hits = () ->
                    near.getLocalCacheStatistics().getNearCacheStatistics().getHits();
            await().until(() -> near.get(1) == -1 && near.get(2) == -2 && hits.getAsLong() > 2);

            cache.put(1, 10);
            await().until(() -> near.get(1) == 10);
            cache.clear();
            await().until(() -> near.get(1) == null && near.get(2) == null);
        }
    }

    @Test
    void aFullCacheEvicts() {
        CacheConfig<Integer, Integer> config = new CacheConfig<>();
        config.getEvictionConfig().setSize(500).setEvictionPolicy(EvictionPolicy.LFU);
        ICache<Integer, Integer> cache = newCache(config);
        cache.putAll(numbers(5000));
        // Hazelcast counts by partition, with a wide margin.
        assertThat(cache.size()).isBetween(490, 3000);
    }

    @Test
    void theObjectFormatComparesValuesAsObjects() {
        ICache<Integer, Object> cache =
                newCache(new CacheConfig<Integer, Object>().setInMemoryFormat(InMemoryFormat.OBJECT));
        cache.put(1, new LinkedHashSet<>(List.of(1, 2)));
        assertThat(cache.replace(1, new LinkedHashSet<>(List.of(3, 1)), "no")).isFalse();
        assertThat(cache.remove(1, new LinkedHashSet<>(List.of(2, 1)))).isTrue();
    }

    @Test
    void anAddedBlockMakesTheCachesThatItMatches() {
        String prefix = newName();
        var timed = new TimedExpiryPolicyFactoryConfig(
                TimedExpiryPolicyFactoryConfig.ExpiryPolicyType.MODIFIED, new DurationConfig(300, MILLISECONDS));
        CacheSimpleConfig block = new CacheSimpleConfig(prefix + "*")
                .setKeyType(Integer.class.getName())
                .setBackupCount(0)
                .setStatisticsEnabled(true)
                .setExpiryPolicyFactoryConfig(new ExpiryPolicyFactoryConfig(timed));
        block.getEvictionConfig().setSize(77);
        assertThat(manager.getCache(prefix)).isNull();
        client.instance().getConfig().addCacheConfig(block);

        ICache<Integer, Integer> cache = find(manager, prefix);
        CacheConfig<Integer, Integer> config = configOf(cache);
        assertThat(config.getKeyType()).isEqualTo(Integer.class);
        assertThat(config.getBackupCount()).isZero();
        assertThat(config.getEvictionConfig().getSize()).isEqualTo(77);
        assertThat(config.getExpiryPolicyFactory().create()).isEqualTo(new ModifiedExpiryPolicy(SHORT));
        cache.put(1, 1);
        await().until(() -> cache.get(1) == null);
        assertThat(cache.getLocalCacheStatistics().getCachePuts()).isOne();
    }

    <K, V> ICache<K, V> newCache(CompleteConfiguration<K, V> config) {
        return Managers.create(manager, newName(), config);
    }

    String newName() {
        names.add("cache-" + UUID.randomUUID());
        return names.get(names.size() - 1);
    }

    static MutableConfiguration<Integer, Integer> expiring(Factory<ExpiryPolicy> policy) {
        return new MutableConfiguration<Integer, Integer>().setExpiryPolicyFactory(policy);
    }
}
