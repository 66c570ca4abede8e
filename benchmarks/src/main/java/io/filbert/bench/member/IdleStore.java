package io.filbert.bench.member;

import com.hazelcast.map.MapStore;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map store without a database, so that only the member's own work is measured. It is given deserialized objects. */
public final class IdleStore implements MapStore<Object, Object> {

    @Override
    public @Nullable Object load(Object key) {
        return null;
    }

    @Override
    public Map<Object, Object> loadAll(Collection<Object> keys) {
        return Map.of();
    }

    @Override
    public Iterable<Object> loadAllKeys() {
        return List.of();
    }

    @Override
    public void store(Object key, Object value) {}

    @Override
    public void storeAll(Map<Object, Object> entries) {}

    @Override
    public void delete(Object key) {}

    @Override
    public void deleteAll(Collection<Object> keys) {}
}
