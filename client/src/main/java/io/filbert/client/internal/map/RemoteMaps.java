package io.filbert.client.internal.map;

import io.filbert.client.IMap;
import io.filbert.client.MultiMap;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObjects;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The maps and multimaps of one client. Thread-safe. */
public final class RemoteMaps {
    public static final String SERVICE = "hz:impl:mapService";

    private final RemoteObjects objects;
    private final Map<String, NearCacheSettings> nearCacheSettings;

    /** They outlive a destroyed map, whose old handles go on working. */
    private final Map<String, NearCache> nearCaches = new HashMap<>();

    public RemoteMaps(RemoteObjects objects, Map<String, NearCacheSettings> nearCacheSettings) {
        this.objects = objects;
        this.nearCacheSettings = nearCacheSettings;
    }

    public <K, V> IMap<K, V> get(String name) {
        return objects.get(SERVICE, name, calls -> new RemoteMap<K, V>(calls, nearCacheOf(calls)));
    }

    public <K, V> MultiMap<K, V> getMultiMap(String name) {
        return objects.get("hz:impl:multiMapService", name, RemoteMultiMap<K, V>::new);
    }

    private @Nullable NearCache nearCacheOf(ObjectCalls calls) {
        NearCacheSettings settings = nearCacheSettings.get(calls.name);
        if (settings == null) {
            return null;
        }
        synchronized (nearCaches) {
            return nearCaches.computeIfAbsent(calls.name, name -> {
                NearCache cache = new NearCache(calls, settings);
                objects.invoker.subscriptions.add(cache);
                return cache;
            });
        }
    }
}
