package io.filbert.client.internal.map;

import io.filbert.client.IMap;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.serial.SerialSettings;
import io.filbert.client.internal.serial.Serialization;
import io.filbert.protocol.MessageType;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The maps of one client, and what they share. Thread-safe. */
public final class RemoteMaps {
    static final String SERVICE = "hz:impl:mapService";

    final Invoker invoker;
    final Serialization serialization;

    /** Lets a member tell a repeated lock call from a new one. */
    final AtomicLong lockReferences = new AtomicLong();

    private final Map<String, NearCacheSettings> nearCacheSettings;

    /** They outlive a destroyed map, whose old handles go on working. */
    private final Map<String, NearCache> nearCaches = new HashMap<>();

    private final Map<String, RemoteMap<?, ?>> maps = new ConcurrentHashMap<>();

    public RemoteMaps(Invoker invoker, SerialSettings serial, Map<String, NearCacheSettings> nearCacheSettings) {
        this.invoker = invoker;
        this.nearCacheSettings = nearCacheSettings;
        serialization = new Serialization(serial, invoker.schemas);
    }

    @SuppressWarnings("unchecked") // Only the caller knows what the map holds.
    public <K, V> IMap<K, V> get(String name) {
        invoker.checkOpen();
        RemoteMap<?, ?> map = maps.get(name);
        if (map == null) {
            MapCalls calls = new MapCalls(this, name);
            invoker.call(calls.onProxy(MessageType.CLIENT_CREATE_PROXY));
            NearCache near = nearCacheOf(calls);
            map = maps.computeIfAbsent(name, absent -> new RemoteMap<>(calls, near));
        }
        return (IMap<K, V>) map;
    }

    public void close() {
        invoker.close();
    }

    void forget(String name) {
        maps.remove(name);
    }

    private @Nullable NearCache nearCacheOf(MapCalls calls) {
        NearCacheSettings settings = nearCacheSettings.get(calls.name);
        if (settings == null) {
            return null;
        }
        synchronized (nearCaches) {
            return nearCaches.computeIfAbsent(calls.name, name -> {
                NearCache cache = new NearCache(calls, settings);
                invoker.subscriptions.add(cache);
                return cache;
            });
        }
    }
}
