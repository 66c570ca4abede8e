package io.filbert.map;

import static java.util.Objects.requireNonNull;

import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.EvictionCause;
import io.filbert.map.eviction.EvictionHistory;
import io.filbert.map.eviction.MapQuota;
import io.filbert.map.eviction.Usage;
import io.filbert.map.index.IndexSpec;
import io.filbert.map.index.Indexer;
import io.filbert.map.index.PartitionIndex;
import io.filbert.map.index.ShardIndex;
import io.filbert.map.lock.Lockable;
import io.filbert.object.EffectReader;
import io.filbert.object.EffectWriter;
import io.filbert.object.Outcome;
import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One named map on this member. Its figures can be read from any thread, and are then recent rather than exact. */
public final class GridMap extends Lockable {
    public static final PartitionIndex[] NO_INDEXES = {};

    /**
     * Whether any entry may have more than key, value and version. It is set before the first such entry is stored and
     * under the same lock, so whoever finds that entry sees it.
     */
    public boolean hasMeta;

    /**
     * Those of the settings, then those added since. It is the same array for as long as the map has the same indexes,
     * and is replaced as a whole, under the lock of {@link Maps}.
     */
    public volatile Indexer[] indexers = {};

    /** Null unless a database stands behind the map. Its calls then leave the plain path. */
    public volatile @Nullable Backed backed;

    /** The indexes that clients have added. Replaced likewise. */
    volatile List<IndexSpec> addedIndexes = List.of();

    /** Whether the rows from an image were made under other custom attributes. */
    boolean hasObsoleteRows;

    /** By shard, each guarded by its shard and made on first use. */
    public final ShardIndex[][] shardIndexes;

    private final Maps maps;

    // These follow the catalog, under the lock of Maps.
    private volatile MapSettings settings;

    private volatile boolean evicts;

    /** By shard, each guarded by its shard and made on first use. */
    private final @Nullable Counters[] counters;

    /** By partition, each guarded by its shard. Made before the map gets its first index. */
    private volatile PartitionIndex @Nullable [][] indexes;

    // Both null until the map first has an eviction policy. They then stay, for whoever is evicting when it goes.
    private volatile @Nullable MapQuota quota;
    private volatile @Nullable Usage usage;

    /** What the member keeps for a map that has a database behind it. */
    public interface Backed {

        /** Whether the database is given the map's changes. */
        boolean takesWrites();
    }

    public static final class Counters {
        long hits;
        long misses;
        long puts;
        long removes;
        long expirations;

        /** See {@link Usage#advance}. */
        public long tickFraction;
    }

    GridMap(Maps maps, Identity identity, MapSettings settings) {
        super(identity, settings);
        this.maps = maps;
        this.settings = settings;
        hasMeta = !settings.isPlain();
        counters = new Counters[maps.store().shards().size()];
        shardIndexes = new ShardIndex[counters.length][];
    }

    /** The maps of its structure. */
    public Maps maps() {
        return maps;
    }

    public MapSettings settings() {
        return settings;
    }

    void setSettings(MapSettings newSettings) {
        if (!newSettings.isPlain()) {
            hasMeta = true;
        }
        settings = newSettings;
    }

    /** Reads that found their key. */
    public long hits() {
        return sumOverShards(shard -> shard.hits);
    }

    public long misses() {
        return sumOverShards(shard -> shard.misses);
    }

    /** Entries added or updated. */
    public long puts() {
        return sumOverShards(shard -> shard.puts);
    }

    /** Entries that clients removed or evicted one by one. */
    public long removes() {
        return sumOverShards(shard -> shard.removes);
    }

    public long expirations() {
        return sumOverShards(shard -> shard.expirations);
    }

    /** An IMap's attachments are its interceptors. Its calls then leave the plain path. */
    public boolean isIntercepted() {
        return hasAttachments();
    }

    public boolean hasIndexes() {
        return indexers.length > 0;
    }

    public List<IndexSpec> indexSpecs() {
        return Arrays.stream(indexers).map(Indexer::spec).toList();
    }

    void setIndexers(List<Indexer> all) {
        if (indexes == null && !all.isEmpty()) {
            PartitionIndex[][] none = new PartitionIndex[keyspace().partitionCount()][];
            Arrays.fill(none, NO_INDEXES);
            indexes = none;
        }
        indexers = all.toArray(Indexer[]::new);
    }

    public PartitionIndex[] indexesIn(int partition) {
        var all = indexes;
        return all == null ? NO_INDEXES : all[partition];
    }

    public void setIndexes(int partition, PartitionIndex[] own) {
        requireNonNull(indexes)[partition] = own;
    }

    public long evictions(EvictionCause cause) {
        MapQuota counted = quota;
        return counted == null ? 0 : counted.evictions(cause);
    }

    /** Starts, changes or ends eviction, after {@link #setSettings}. If the map has entries, they have to be recounted. */
    void changeEviction(Eviction.Policy before, long capacityBytes, EvictionHistory history) {
        Eviction eviction = settings.eviction();
        if (eviction.isOn() && quota == null) {
            quota = new MapQuota(keyspace(), maps.objects());
        }
        if (eviction.isOn() && eviction.policy() != before) {
            usage = Usage.of(this, history);
        }
        quota().setLimits(eviction.isOn() ? eviction : Eviction.NONE, capacityBytes);
        evicts = eviction.isOn();
    }

    public boolean evicts() {
        return evicts;
    }

    public MapQuota quota() {
        return requireNonNull(quota);
    }

    public Usage usage() {
        return requireNonNull(usage);
    }

    /** Called under the partition's lock, after any change to its entries. */
    public void recount(int partition) {
        MapQuota counted = quota;
        if (counted != null) {
            counted.recount(partition);
        }
    }

    Counters counters(int shard) {
        Counters own = counters[shard];
        if (own == null) {
            own = new Counters();
            counters[shard] = own;
        }
        return own;
    }

    @Override
    public boolean isLasting(int stateKind) {
        return stateKind == MapReplica.INDEX;
    }

    @Override
    protected @Nullable EntryRecord find(Shard shard, Key key) {
        return maps.shardOf(shard).peek(this, key);
    }

    @Override
    protected long store(Shard shard, Key key, Value value, long version, EntryMeta meta) {
        return maps.shardOf(key.partition()).store(this, key, value, version, meta);
    }

    @Override
    protected void erase(Shard shard, Key key) {
        maps.shardOf(key.partition()).erase(this, key);
    }

    @Override
    protected long clear(Shard shard, int partition) {
        return maps.shardOf(partition).clearing.clear(this, partition);
    }

    @Override
    protected void repaired(int partition) {
        recount(partition);
        if (!maps.objects().isOwned(partition)) {
            // A backup may have built an index without the entry. They are built anew when a query needs them.
            maps.shardOf(partition).indexes().drop(this, partition);
        }
    }

    @Override
    protected boolean readsOldEntries() {
        return hasIndexes();
    }

    @Override
    protected long copyBytes(int partition) {
        return keyspace().bytes(partition) + maps.shardOf(partition).indexes().bytes(this, partition);
    }

    @Override
    protected boolean mirrorsDatabase() {
        Backed known = backed;
        return known != null && known.takesWrites();
    }

    @Override
    protected boolean acceptsMerged(EntryMeta merging, @Nullable EntryMeta existing, int sideSize) {
        MergePolicy policy = sideSize == 0 ? MergePolicy.PUT_IF_ABSENT : settings.mergePolicy();
        return existing == null ? policy != MergePolicy.DISCARD : policy.replaces(merging, existing);
    }

    @Override
    protected void copyState(int partition, EffectWriter out) {
        MapReplica.copy(maps, this, partition, out);
    }

    @Override
    protected boolean applyState(int partition, EffectReader effect) {
        return MapReplica.apply(maps, this, partition, effect);
    }

    @Override
    protected Outcome mergeState(int partition, EffectReader effect) {
        return MapReplica.merge(maps, this, effect);
    }

    @Override
    protected void dropState(int partition) {
        maps.shardOf(partition).locks().table.drop(this, partition);
    }

    @Override
    protected void undoState(int partition, EffectWriter out) {
        MapReplica.undo(this, partition, out);
    }

    @Override
    protected void saveDerived(ImageOutput out) throws IOException {
        MapImage.save(maps, this, out);
    }

    @Override
    protected void loadDerived(ImageInput in) throws IOException {
        MapImage.load(maps, this, in);
    }

    @Override
    protected void resumed() {
        maps.resumeIndexes(this);
    }

    @Override
    protected void copyUnderivedState(int partition, EffectWriter out) {
        MapReplica.copyLocks(maps, this, partition, out);
    }

    @Override
    protected void destroyed() {
        maps.forgetAddedIndexes(this);
    }

    @Override
    protected boolean hasSharedState() {
        return !addedIndexes.isEmpty();
    }

    private long sumOverShards(ToLongFunction<Counters> figure) {
        long sum = 0;
        for (Counters shard : counters) {
            sum += shard == null ? 0 : figure.applyAsLong(shard);
        }
        return sum;
    }
}
