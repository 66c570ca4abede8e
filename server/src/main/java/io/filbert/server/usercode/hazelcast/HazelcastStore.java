package io.filbert.server.usercode.hazelcast;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.EntryLoader;
import com.hazelcast.map.EntryLoader.MetadataAwareValue;
import com.hazelcast.map.MapLoader;
import com.hazelcast.map.MapLoaderLifecycleSupport;
import com.hazelcast.map.MapStore;
import com.hazelcast.map.MapStoreFactory;
import com.hazelcast.map.PostProcessingMapStore;
import io.filbert.protocol.Data;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.usercode.BackingStore;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A {@code MapLoader}, {@code MapStore}, {@code EntryLoader} or {@code EntryStore}. */
final class HazelcastStore implements BackingStore {

    private final HazelcastAdapter adapter;
    private final MapLoader<Object, Object> loader;

    /** {@code given} is the store or its factory, if an application has made that. */
    @SuppressWarnings("unchecked") // A wrong type fails in the store, as it would in Hazelcast.
    HazelcastStore(
            HazelcastAdapter adapter,
            HazelcastInstance instance,
            String map,
            MapStoreConfig config,
            @Nullable Object given) {
        this.adapter = adapter;
        Properties properties = new Properties();
        properties.putAll(config.properties());
        Object made = given != null
                ? given
                : config.origin().isClass()
                        ? newInstance(classOf(config))
                        : typeOf(config)
                                .cast(requireNonNull(
                                        adapter.read(Base64.getDecoder().decode(config.source()))));
        loader = config.origin().isFactory()
                ? requireNonNull(
                        ((MapStoreFactory<Object, Object>) made).newMapStore(map, properties),
                        "The factory has returned no store")
                : (MapLoader<Object, Object>) made;
        if (loader instanceof MapLoaderLifecycleSupport lifecycle) {
            lifecycle.init(instance, properties, map);
        }
    }

    /** It is checked before it is initialized, since a client may have named it. */
    static Class<?> classOf(MapStoreConfig config) {
        try {
            Class<?> found = Class.forName(config.source(), false, HazelcastStore.class.getClassLoader());
            if (!typeOf(config).isAssignableFrom(found)) {
                throw new IllegalArgumentException(
                        config.source() + " is no " + typeOf(config).getSimpleName());
            }
            return found;
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(e);
        }
    }

    @Override
    public boolean writes() {
        return loader instanceof MapStore;
    }

    @Override
    public boolean keepsExpiry() {
        return loader instanceof EntryLoader;
    }

    @Override
    public @Nullable Row load(byte[] key) {
        return rowOf(loader.load(adapter.read(key)));
    }

    /** Keys that have no {@code equals} of their own are matched by their bytes. */
    @Override
    public List<@Nullable Row> loadAll(List<byte[]> keys) {
        List<Object> objects = new ArrayList<>();
        keys.forEach(key -> objects.add(adapter.read(key)));
        Map<Object, Object> loaded = loader.loadAll(new ArrayList<>(objects));
        Map<Object, Object> found = loaded == null ? new HashMap<>() : new HashMap<>(loaded);
        List<@Nullable Row> rows = new ArrayList<>();
        objects.forEach(key -> rows.add(rowOf(found.remove(key))));
        Map<ByteBuffer, Object> byBytes = new HashMap<>();
        found.forEach((key, value) -> byBytes.put(identityOf(adapter.serialize(key)), value));
        for (int i = 0; i < keys.size() && !byBytes.isEmpty(); i++) {
            if (rows.get(i) == null) {
                rows.set(i, rowOf(byBytes.get(identityOf(keys.get(i)))));
            }
        }
        return rows;
    }

    @Override
    public Stream<byte[]> keys() {
        Iterable<Object> all = loader.loadAllKeys();
        if (all == null) {
            return Stream.empty();
        }
        Iterator<Object> each = all.iterator();
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(each, 0), false)
                .map(key -> adapter.serialize(requireNonNull(key, "loadAllKeys has returned a null key")))
                .onClose(() -> closeIfItCan(each));
    }

    @Override
    public void write(Change change) {
        if (!(loader instanceof MapStore<Object, Object> store)) {
            return;
        }
        if (change.value == null) {
            store.delete(adapter.read(change.key));
            return;
        }
        Object value = adapter.read(change.value);
        store.store(adapter.read(change.key), withExpiry(value, change));
        if (store instanceof PostProcessingMapStore) {
            change.kept = adapter.write(value);
        }
    }

    /** A store that fails may have taken what it has done out of the collection. */
    @Override
    public void writeAll(List<Change> changes) {
        if (!(loader instanceof MapStore<Object, Object> store)) {
            return;
        }
        List<Object> keys = new ArrayList<>(changes.size());
        Map<Object, Object> left = new LinkedHashMap<>(changes.size() * 4 / 3 + 1);
        for (Change change : changes) {
            Object key = adapter.read(change.key);
            keys.add(key);
            left.put(key, change.value == null ? null : withExpiry(adapter.read(change.value), change));
        }
        try {
            if (changes.get(0).value == null) {
                store.deleteAll(left.keySet());
            } else {
                store.storeAll(left);
            }
        } catch (RuntimeException failure) {
            for (int i = 0; i < keys.size(); i++) {
                changes.get(i).done = !left.containsKey(keys.get(i));
            }
            throw failure;
        }
    }

    @Override
    public void close() {
        if (loader instanceof MapLoaderLifecycleSupport lifecycle) {
            lifecycle.destroy();
        }
    }

    private @Nullable Object withExpiry(@Nullable Object value, Change change) {
        return keepsExpiry() ? new MetadataAwareValue<>(value, change.expiresMillis) : value;
    }

    private @Nullable Row rowOf(@Nullable Object loaded) {
        if (loaded == null) {
            return null;
        }
        return keepsExpiry() && loaded instanceof MetadataAwareValue<?> timed
                ? new Row(adapter.serialize(timed.getValue()), Math.max(0, timed.getExpirationTime()))
                : new Row(adapter.serialize(loaded), UNSAID);
    }

    private static Class<?> typeOf(MapStoreConfig config) {
        return config.origin().isFactory() ? MapStoreFactory.class : MapLoader.class;
    }

    private static Object newInstance(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "Cannot make a " + type.getName() + ": " + requireNonNullElse(e.getCause(), e), e);
        }
    }

    private static ByteBuffer identityOf(byte[] key) {
        return ByteBuffer.wrap(key).position(Data.TYPE_OFFSET);
    }

    private static void closeIfItCan(Object iterator) {
        try {
            if (iterator instanceof AutoCloseable closeable) {
                closeable.close();
            }
        } catch (Exception e) {
            throw new IllegalStateException("Cannot close the keys of a map store: " + e, e);
        }
    }
}
