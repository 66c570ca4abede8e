package io.filbert.map;

import io.filbert.catalog.ObjectType;
import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.Headroom;
import io.filbert.map.index.IndexSpec;
import io.filbert.map.index.Indexer;
import io.filbert.map.lock.LockBudget;
import io.filbert.object.ObjectDirectory;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.ObjectStore;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One structure's maps by name, and the shards through which they are used. Thread-safe.
 *
 * <p>IMap's come first. Other structures that keep maps under names of their own make a {@link #sibling}, which shares the
 * shards, and with them expiry, eviction and locks.
 */
public final class Maps extends StoredObjects<MapSettings, GridMap> {
    public static final ObjectType TYPE = new ObjectType("map");

    private static final int TYPE_CODE = 1;

    private final Store store;
    private final LockBudget lockBudget;
    private final Headroom headroom;
    private final List<MapShard> shards;
    private final MapShard[] shardByPartition;

    /** Guarded by this. */
    private BiFunction<String, IndexSpec, Indexer> indexers = (name, spec) -> {
        throw new ObjectRefusedException("Map '" + name + "' has an index, but nothing here can read attributes");
    };

    /** Guarded by this. */
    private Consumer<GridMap> observer = map -> {};

    public Maps(ObjectStore objects, ObjectDirectory<MapSettings> directory) {
        super(objects, TYPE, TYPE_CODE, directory);
        store = objects.store();
        lockBudget = new LockBudget();
        headroom = new Headroom(this);
        shards = store.shards().stream()
                .map(shard -> new MapShard(this, objects.shardOf(shard)))
                .toList();
        shardByPartition = new MapShard[store.partitionCount()];
        Arrays.setAll(shardByPartition, partition -> shardOf(store.shardOf(partition)));
    }

    private Maps(Maps first, ObjectType type, int typeCode, ObjectDirectory<MapSettings> directory) {
        super(first.objects(), type, typeCode, directory);
        store = first.store;
        lockBudget = first.lockBudget;
        headroom = first.headroom;
        shards = first.shards;
        shardByPartition = first.shardByPartition;
    }

    /** Makes the maps of another structure, before the member joins a cluster. */
    public Maps sibling(ObjectType type, int typeCode, ObjectDirectory<MapSettings> directory) {
        return new Maps(this, type, typeCode, directory);
    }

    public boolean isIMap() {
        return typeCode() == TYPE_CODE;
    }

    /** Says how to make the indexer for a map's name and an index. Called before any map has one. */
    public synchronized void indexWith(BiFunction<String, IndexSpec, Indexer> factory) {
        indexers = factory;
    }

    /** Says who hears of each map that is made, or may have new settings. Called before there is a map. */
    public synchronized void observeWith(Consumer<GridMap> newObserver) {
        observer = observer.andThen(newObserver);
    }

    public Store store() {
        return store;
    }

    public LockBudget lockBudget() {
        return lockBudget;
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

    @Override
    public boolean isSpread() {
        return true;
    }

    @Override
    protected GridMap create(StoredObject.Identity identity, MapSettings settings) {
        GridMap map = new GridMap(this, identity, settings);
        configure(map, Eviction.NONE, true);
        observer.accept(map);
        return map;
    }

    @Override
    protected boolean reconfigure(GridMap map, MapSettings settings) {
        observer.accept(map);
        MapSettings before = map.settings();
        if (settings.equals(before)) {
            return false;
        }
        map.setSettings(settings);
        configure(map, before.eviction(), !settings.customAttributes().equals(before.customAttributes()));
        return true;
    }

    @Override
    protected void align(GridMap map, int partition) {
        map.recount(partition);
        shardOf(partition).indexes().dropObsolete(map, partition);
    }

    @Override
    protected void retired(GridMap map) {
        if (map.evicts()) {
            headroom.update(map);
        }
    }

    @Override
    protected void ownerChanged(int partition) {
        for (GridMap map : headroom.maps) {
            if (map.maps() == this) {
                map.recount(partition);
            }
        }
    }

    public long nowMillis() {
        return objects().nowMillis();
    }

    /** Gives a map an index unless it has it, and returns the map that the name stands for now. */
    public synchronized GridMap addIndex(GridMap map, IndexSpec spec) {
        GridMap current = current(map);
        if (!current.indexSpecs().contains(spec)) {
            if (current.addedIndexes.size() == IndexSpec.MAX_ADDED_PER_MAP) {
                throw new ObjectRefusedException(
                        "At most " + IndexSpec.MAX_ADDED_PER_MAP + " indexes can be added to map '" + map.name() + "'");
            }
            List<Indexer> all = indexersOf(current, Stream.concat(current.indexSpecs().stream(), Stream.of(spec)));
            current.addedIndexes = Stream.concat(current.addedIndexes.stream(), Stream.of(spec))
                    .toList();
            current.setIndexers(all);
        }
        return current;
    }

    /** Gives a map the indexes that an image has rows for, in that order. */
    synchronized void restoreIndexes(GridMap map, List<IndexSpec> added, List<IndexSpec> all) {
        map.addedIndexes = added;
        map.setIndexers(indexersOf(map, all.stream()));
    }

    /** Gives it those of its settings again. */
    synchronized void resumeIndexes(GridMap map) {
        configure(map, map.settings().eviction(), map.hasObsoleteRows);
    }

    synchronized void forgetAddedIndexes(GridMap map) {
        if (!map.addedIndexes.isEmpty()) {
            map.addedIndexes = List.of();
            map.setIndexers(indexersOf(map, map.settings().indexes().stream()));
        }
    }

    /** Gives a map the indexes and the eviction of its settings. */
    private void configure(GridMap map, Eviction before, boolean renewIndexes) {
        Stream<IndexSpec> specs = Stream.concat(map.settings().indexes().stream(), map.addedIndexes.stream())
                .distinct();
        map.setIndexers(
                renewIndexes
                        ? specs.map(spec -> indexers.apply(map.name(), spec)).toList()
                        : indexersOf(map, specs));
        if (before.isOn() || map.settings().eviction().isOn()) {
            map.changeEviction(before.policy(), store.capacityBytes(), headroom.history);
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
}
