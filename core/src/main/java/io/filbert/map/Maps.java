package io.filbert.map;

import io.filbert.store.Keyspace;
import io.filbert.store.Store;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The maps of a member by name, and the shards through which they are used. Thread-safe. */
public final class Maps {
    private final Store store;
    private final Function<String, MapSettings> settingsByName;
    private final MapShard[] shardByPartition;
    private final ConcurrentHashMap<MapName, GridMap> byName = new ConcurrentHashMap<>();

    /** {@code settingsByName} may throw {@link MapRefusedException}. */
    public Maps(Store store, Function<String, MapSettings> settingsByName, EffectConsumer effects) {
        this.store = store;
        this.settingsByName = settingsByName;
        List<MapShard> shards = store.shards().stream()
                .map(shard -> new MapShard(this, shard, effects))
                .toList();
        shardByPartition = new MapShard[store.partitionCount()];
        Arrays.setAll(shardByPartition, p -> shards.get(store.shardOf(p).number()));
    }

    public Store store() {
        return store;
    }

    public MapShard shardOf(int partition) {
        return shardByPartition[partition];
    }

    /**
     * Returns the map of this name, which comes into being on first use. May be called under a shard's lock.
     *
     * @throws MapRefusedException if the name is bad, or there are too many maps
     */
    public GridMap get(MapName name) {
        GridMap map = byName.get(name);
        return map != null && !map.isRetired() ? map : create(name);
    }

    /** Like {@link #get}, but the map is then listed, and kept even while it is empty. */
    public synchronized void declare(MapName name) {
        get(name).declared = true;
    }

    /** A live view. */
    public Collection<GridMap> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    /** The names of the maps that were declared here or have entries here. */
    public List<String> names() {
        return all().stream()
                .filter(map -> map.declared || map.entries() > 0)
                .map(GridMap::name)
                .toList();
    }

    synchronized void retireIfUnused(GridMap map) {
        if (!map.declared && store.retireIfEmpty(map.keyspace())) {
            byName.remove(map.key);
        }
    }

    private synchronized GridMap create(MapName name) {
        GridMap map = byName.get(name);
        if (map != null) {
            return map;
        }
        String text = name.decode();
        MapSettings settings = settingsByName.apply(text);
        if (byName.size() == Store.MAX_KEYSPACES) {
            byName.values().forEach(this::retireIfUnused);
        }
        Keyspace keyspace = store.addKeyspace();
        if (keyspace == null) {
            throw new MapRefusedException("A member holds at most " + Store.MAX_KEYSPACES + " maps; destroy some");
        }
        map = new GridMap(
                name.freeze(), text, settings, keyspace, store.shards().size());
        byName.put(map.key, map);
        return map;
    }
}
