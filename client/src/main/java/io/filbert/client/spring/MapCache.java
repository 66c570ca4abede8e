package io.filbert.client.spring;

import io.filbert.client.IMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.support.AbstractValueAdaptingCache;

/** One of Spring's caches. A null is stored as Spring's stand-in for it. */
final class MapCache extends AbstractValueAdaptingCache {
    private final IMap<Object, Object> map;

    MapCache(IMap<Object, Object> map) {
        super(true);
        this.map = map;
    }

    @Override
    public String getName() {
        return map.getName();
    }

    @Override
    public IMap<Object, Object> getNativeCache() {
        return map;
    }

    @Override
    protected @Nullable Object lookup(Object key) {
        return map.get(key);
    }

    /** The key's lock lets one caller in the whole cluster load it. */
    @Override
    @SuppressWarnings("unchecked")
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        Object stored = map.get(key);
        if (stored == null) {
            map.lock(key);
            try {
                stored = map.get(key);
                if (stored == null) {
                    stored = toStoreValue(load(key, loader));
                    map.set(key, stored);
                }
            } finally {
                map.unlock(key);
            }
        }
        return (T) fromStoreValue(stored);
    }

    @Override
    public CompletableFuture<?> retrieve(Object key) {
        return map.getAsync(key).thenApply(this::toValueWrapper).toCompletableFuture();
    }

    /** Callers that miss at the same time each load, since a lock belongs to a thread. */
    @Override
    @SuppressWarnings("unchecked")
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        return map.getAsync(key)
                .thenCompose(stored -> stored != null
                        ? CompletableFuture.completedFuture((T) fromStoreValue(stored))
                        : loader.get()
                                .thenCompose(value ->
                                        map.setAsync(key, toStoreValue(value)).thenApply(done -> value)))
                .toCompletableFuture();
    }

    @Override
    public void put(Object key, @Nullable Object value) {
        map.set(key, toStoreValue(value));
    }

    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        return toValueWrapper(map.putIfAbsent(key, toStoreValue(value)));
    }

    @Override
    public void evict(Object key) {
        map.delete(key);
    }

    @Override
    public void clear() {
        map.clear();
    }

    private static @Nullable Object load(Object key, Callable<?> loader) {
        try {
            return loader.call();
        } catch (Exception e) {
            throw new ValueRetrievalException(key, loader, e);
        }
    }
}
