package io.filbert.client.spring;

import static java.util.Objects.requireNonNull;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** Gives Spring a map for each cache, under the same name. The members' settings for that map say when entries expire. */
public final class FilbertCacheManager implements CacheManager {
    private final FilbertClient client;
    private final Map<String, Cache> caches = new ConcurrentHashMap<>();

    /** The caller still has to close the client. */
    public FilbertCacheManager(FilbertClient client) {
        this.client = requireNonNull(client, "client");
    }

    @Override
    public Cache getCache(String name) {
        Cache cache = caches.get(name);
        if (cache != null) {
            return cache;
        }
        IMap<Object, Object> map = client.getMap(name);
        return caches.computeIfAbsent(name, absent -> new MapCache(map));
    }

    /** Returns the names of the caches that have been asked for. */
    @Override
    public Collection<String> getCacheNames() {
        return Set.copyOf(caches.keySet());
    }
}
