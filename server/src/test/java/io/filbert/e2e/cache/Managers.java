package io.filbert.e2e.cache;

import com.hazelcast.cache.HazelcastCachingProvider;
import com.hazelcast.cache.ICache;
import com.hazelcast.client.cache.impl.HazelcastClientCachingProvider;
import com.hazelcast.config.CacheConfig;
import io.filbert.e2e.harness.Client;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;

/** What the tests of caches share. */
public final class Managers {
    private Managers() {}

    /** A client's caches can have only one. */
    public static CacheManager managerOf(Client client) {
        return (CacheManager) client.instance()
                .getUserContext()
                .computeIfAbsent(
                        "cache manager",
                        absent -> new HazelcastClientCachingProvider(client.instance())
                                .getCacheManager(
                                        null,
                                        null,
                                        HazelcastCachingProvider.propertiesByInstanceItself(client.instance())));
    }

    @SuppressWarnings("unchecked") // Unwrapping keeps the types.
    public static <K, V> ICache<K, V> create(CacheManager manager, String name, CompleteConfiguration<K, V> config) {
        return manager.createCache(name, config).unwrap(ICache.class);
    }

    /** Null if there is no such cache. */
    public static <K, V> ICache<K, V> find(CacheManager manager, String name) {
        return (ICache<K, V>) manager.<K, V>getCache(name);
    }

    @SuppressWarnings("unchecked") // Likewise.
    public static <K, V> CacheConfig<K, V> configOf(Cache<K, V> cache) {
        return cache.getConfiguration(CacheConfig.class);
    }

    public static Map<Integer, Integer> numbers(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(key -> key, key -> -key));
    }
}
