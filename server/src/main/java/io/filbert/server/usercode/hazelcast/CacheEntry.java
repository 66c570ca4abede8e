package io.filbert.server.usercode.hazelcast;

import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** An entry as a cache's writer is given it. */
record CacheEntry(@Nullable Object getKey, @Nullable Object getValue) implements Cache.Entry<Object, Object> {
    @Override
    public <T> T unwrap(Class<T> type) {
        return unwrap(this, type);
    }

    static <T> T unwrap(Cache.Entry<?, ?> entry, Class<T> type) {
        if (!type.isInstance(entry)) {
            throw new IllegalArgumentException("An entry cannot be unwrapped to a " + type.getName());
        }
        return type.cast(entry);
    }
}
