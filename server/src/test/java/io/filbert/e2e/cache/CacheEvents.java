package io.filbert.e2e.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.cache.Cache;
import javax.cache.configuration.FactoryBuilder;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;

/** A listener that notes each event as text. */
public final class CacheEvents
        implements CacheEntryCreatedListener<Object, Object>,
                CacheEntryUpdatedListener<Object, Object>,
                CacheEntryRemovedListener<Object, Object>,
                CacheEntryExpiredListener<Object, Object>,
                Serializable {
    public final transient List<String> events = Collections.synchronizedList(new ArrayList<>());
    private final long pauseMillis;

    public <K, V> CacheEvents(Cache<K, V> cache, boolean synchronous, long pauseMillis) {
        this.pauseMillis = pauseMillis;
        cache.registerCacheEntryListener(
                new MutableCacheEntryListenerConfiguration<>(FactoryBuilder.factoryOf(this), null, true, synchronous));
    }

    @Override
    public void onCreated(Iterable<CacheEntryEvent<?, ?>> all) {
        for (var event : all) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(pauseMillis));
            events.add(
                    event.getEventType() + " " + event.getKey() + " " + event.getOldValue() + " " + event.getValue());
        }
    }

    @Override
    public void onUpdated(Iterable<CacheEntryEvent<?, ?>> all) {
        onCreated(all);
    }

    @Override
    public void onRemoved(Iterable<CacheEntryEvent<?, ?>> all) {
        onCreated(all);
    }

    @Override
    public void onExpired(Iterable<CacheEntryEvent<?, ?>> all) {
        onCreated(all);
    }
}
