package io.filbert.map;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.BackupsVersions;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.ObjectType;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.index.Keyspace;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The maps of a member by name, and the shards through which they are used. Thread-safe. */
public final class Maps {
    public static final ObjectType TYPE = new ObjectType("map");

    /** Maps that were only read are not in the catalog, and so not under its limit. They go whenever so many have come. */
    private static final int MAX_UNLISTED = 256;

    private final Store store;
    private final MapDirectory directory;
    private final BackupsVersions backupsVersions;
    private final LongSupplier clock;
    private final LockBudget lockBudget = new LockBudget();
    private final Headroom headroom;
    private final List<MapShard> shards;
    private final MapShard[] shardByPartition;
    private final ConcurrentHashMap<MapName, GridMap> byName = new ConcurrentHashMap<>();
    private final ConcurrentSkipListMap<Integer, GridMap> byId = new ConcurrentSkipListMap<>();

    /** By partition, each written under its lock. */
    private final boolean[] owned;

    /** Guarded by this. */
    private BiFunction<String, IndexSpec, Indexer> indexers = (name, spec) -> {
        throw new MapRefusedException("Map '" + name + "' has an index, but nothing here can read attributes");
    };

    /** Guarded by this. */
    private int unlistedCreated;

    /**
     * Makes the maps of a store.
     *
     * @param clock about the milliseconds since 1970, and never going back
     */
    public Maps(Store store, MapDirectory directory, LongSupplier clock, EffectConsumer effects) {
        this.clock = clock;
        this.store = store;
        this.directory = directory;
        backupsVersions = new BackupsVersions(store.partitionCount());
        headroom = new Headroom(store, clock);
        owned = new boolean[store.partitionCount()];
        shards = store.shards().stream()
                .map(shard -> new MapShard(this, shard, effects))
                .toList();
        shardByPartition = new MapShard[store.partitionCount()];
        Arrays.setAll(shardByPartition, p -> shards.get(store.shardOf(p).number()));
    }

    /** Says how to make the indexer for a map's name and an index. Called before any map has one. */
    public synchronized void indexWith(BiFunction<String, IndexSpec, Indexer> factory) {
        indexers = factory;
    }

    public Store store() {
        return store;
    }

    public LockBudget lockBudget() {
        return lockBudget;
    }

    public BackupsVersions backupsVersions() {
        return backupsVersions;
    }

    public Headroom headroom() {
        return headroom;
    }

    public MapShard shardOf(Shard shard) {
        return shards.get(shard.number());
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

    @Nullable
    GridMap find(MapName name) {
        return byName.get(name);
    }

    /** The map that has the name of one that may be retired. */
    public GridMap current(GridMap map) {
        return map.isRetired() ? get(map.key) : map;
    }

    /**
     * Brings a map in line with what the directory says now. Its entries stay. The caller holds no lock, and every
     * operation that begins after this call sees the new settings.
     */
    public void refresh(String name) {
        GridMap changed = follow(new MapName().set(name), name);
        for (int partition = 0; changed != null && partition < owned.length; partition++) {
            MapShard shard = shardOf(partition);
            synchronized (shard.shard()) {
                changed.recount(partition);
                shard.indexes().dropObsolete(changed, partition);
            }
        }
    }

    /** Returns the map if its partitions have to be brought in line too. */
    private synchronized @Nullable GridMap follow(MapName key, String name) {
        CatalogEntry entry = directory.entryOf(name);
        GridMap map = byName.get(key);
        if (map == null) {
            // At the limit it can wait for its first use, by when a destroyed map will have made way.
            if (entry != null && byName.size() < Store.MAX_KEYSPACES) {
                create(key);
            }
            return null;
        }
        MapSettings before = map.settings();
        if (entry == null) {
            map.follow(before, null);
            forgetAddedIndexes(map);
            retireIfEmpty(map);
            // What is left is on its way out: an asynchronous backup has yet to hear that the map is destroyed.
            return null;
        }
        MapSettings settings = directory.settingsOf(name);
        map.follow(settings, entry);
        if (settings.equals(before)) {
            return null;
        }
        configure(map, before.eviction(), !settings.customAttributes().equals(before.customAttributes()));
        return map;
    }

    /** Gives a map the indexes and the eviction of its settings. */
    private void configure(GridMap map, Eviction before, boolean renewIndexes) {
        List<IndexSpec> specs = Stream.concat(map.settings().indexes().stream(), map.addedIndexes.stream())
                .distinct()
                .toList();
        map.setIndexers(
                renewIndexes
                        ? specs.stream()
                                .map(spec -> indexers.apply(map.name(), spec))
                                .toList()
                        : indexersOf(map, specs.stream()));
        if (before.isOn() || map.settings().eviction().isOn()) {
            map.changeEviction(before.policy(), store.capacityBytes(), owned, headroom.history);
            headroom.update(map);
        }
    }

    /** Those that the map has already keep their rows. */
    private List<Indexer> indexersOf(GridMap map, Stream<IndexSpec> specs) {
        return specs.map(spec -> Arrays.stream(map.indexers)
                        .filter(indexer -> indexer.spec().equals(spec))
                        .findAny()
                        .orElseGet(() -> indexers.apply(map.name(), spec)))
                .toList();
    }

    /** Whether something may be stored in a map. If not, that is being seen to. May throw {@link MapRefusedException}. */
    boolean isOpen(GridMap map) {
        return map.open || directory.open(map.name());
    }

    /** A live view. */
    public Collection<GridMap> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    /** Says, under the partition's lock, whether this member owns it rather than keeping a backup or nothing. */
    public void setOwned(int partition, boolean isOwned) {
        owned[partition] = isOwned;
        for (GridMap map : headroom.maps) {
            map.recount(partition);
        }
    }

    /** The entries of a map that this member owns, as a recent figure. */
    public long ownedEntries(GridMap map) {
        long entries = 0;
        for (int partition = 0; partition < owned.length; partition++) {
            entries += owned[partition] ? map.keyspace().size(partition) : 0;
        }
        return entries;
    }

    boolean isOwned(int partition) {
        return owned[partition];
    }

    LongSupplier clock() {
        return clock;
    }

    long nowMillis() {
        return clock.getAsLong();
    }

    /** The map of a keyspace that has entries. */
    GridMap of(Keyspace keyspace) {
        return requireNonNull(byId.get(keyspace.id()));
    }

    /** A live view, in the order of the keyspace ids from the given one on. */
    Collection<GridMap> fromId(int id) {
        return byId.tailMap(id).values();
    }

    /** Gives a map an index unless it has it, and returns the map that the name stands for now. */
    synchronized GridMap addIndex(GridMap map, IndexSpec spec) {
        GridMap current = current(map);
        if (!current.indexSpecs().contains(spec)) {
            if (current.addedIndexes().size() == IndexSpec.MAX_ADDED_PER_MAP) {
                throw new MapRefusedException(
                        "At most " + IndexSpec.MAX_ADDED_PER_MAP + " indexes can be added to map '" + map.name() + "'");
            }
            List<Indexer> all = indexersOf(current, Stream.concat(current.indexSpecs().stream(), Stream.of(spec)));
            current.addedIndexes = Stream.concat(current.addedIndexes.stream(), Stream.of(spec))
                    .toList();
            current.setIndexers(all);
        }
        return current;
    }

    synchronized void forgetAddedIndexes(GridMap map) {
        if (map.hasAddedIndexes()) {
            map.addedIndexes = List.of();
            map.setIndexers(indexersOf(map, map.settings().indexes().stream()));
        }
    }

    synchronized void retireIfUnused(GridMap map) {
        if (!map.isListed() && !map.hasAddedIndexes()) {
            retireIfEmpty(map);
        }
    }

    private void retireIfEmpty(GridMap map) {
        if (store.retireIfEmpty(map.keyspace())) {
            byName.remove(map.key);
            byId.remove(map.keyspace().id());
            if (map.evicts()) {
                headroom.update(map);
            }
        }
    }

    private synchronized GridMap create(MapName name) {
        GridMap map = byName.get(name);
        if (map != null) {
            return map;
        }
        String text = name.decode();
        // In this order, the settings are no older than the entry that lets the map be written to.
        CatalogEntry entry = directory.entryOf(text);
        MapSettings settings = directory.settingsOf(text);
        if (byName.size() == Store.MAX_KEYSPACES || (entry == null && ++unlistedCreated % MAX_UNLISTED == 0)) {
            byName.values().forEach(this::retireIfUnused);
        }
        Keyspace keyspace = store.addKeyspace();
        if (keyspace == null) {
            throw new MapRefusedException("A member holds at most " + Store.MAX_KEYSPACES + " maps; destroy some");
        }
        map = new GridMap(
                name.freeze(), text, settings, keyspace, store.shards().size(), backupsVersions);
        map.follow(settings, entry);
        try {
            configure(map, Eviction.NONE, true);
        } catch (RuntimeException refusal) {
            store.retireIfEmpty(keyspace);
            throw refusal;
        }
        byId.put(keyspace.id(), map);
        byName.put(map.key, map);
        return map;
    }
}
