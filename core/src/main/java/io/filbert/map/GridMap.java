package io.filbert.map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.BackupHistory;
import io.filbert.catalog.BackupsVersions;
import io.filbert.catalog.CatalogEntry;
import io.filbert.catalog.Replication;
import io.filbert.store.index.Keyspace;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One named map on this member. Its figures can be read from any thread, and are then recent rather than exact. */
public final class GridMap {
    static final PartitionIndex[] NO_INDEXES = {};

    /** The events' own note of when it last found no listener for this map, which spares each write a lookup. */
    public int unheardInGeneration;

    final MapName key;
    final byte[] nameBytes;

    /** Whether the catalog has an entry for it that lets it be written to. Set after the settings. */
    volatile boolean open;

    /**
     * Whether any entry may have more than key, value and version. It is set before the first such entry is stored and
     * under the same lock, so whoever finds that entry sees it.
     */
    boolean hasMeta;

    /** Those of the settings, then those added since. Replaced as a whole, under the lock of {@link Maps}. */
    volatile Indexer[] indexers = {};

    /** The indexes that clients have added. Replaced likewise. */
    volatile List<IndexSpec> addedIndexes = List.of();

    /** By shard, each guarded by its shard and made on first use. */
    final ShardIndex[][] shardIndexes;

    private final String name;
    private final Keyspace keyspace;
    private final BackupsVersions backupsVersions;

    // These follow the catalog, under the lock of Maps.
    private volatile MapSettings settings;
    private volatile BackupHistory backups;

    /** The counts of every partition, if the history has no others. It spares each write the search. */
    private volatile @Nullable Replication unchanging;

    private volatile boolean listed;
    private volatile boolean evicts;

    /** By shard, each guarded by its shard and made on first use. */
    private final @Nullable Counters[] counters;

    /** By partition, each guarded by its shard. Made when a key is first locked. */
    private volatile LockTable.@Nullable Group @Nullable [] locks;

    /** By partition, each guarded by its shard. Made before the map gets its first index. */
    private volatile PartitionIndex @Nullable [][] indexes;

    // Both null until the map first has an eviction policy. They then stay, for whoever is evicting when it goes.
    private volatile @Nullable Holdings holdings;
    private volatile @Nullable Usage usage;

    static final class Counters {
        long hits;
        long misses;
        long puts;
        long removes;
        long expirations;

        /** See {@link Usage#advance}. */
        long tickFraction;
    }

    GridMap(
            MapName key,
            String name,
            MapSettings settings,
            Keyspace keyspace,
            int shardCount,
            BackupsVersions backupsVersions) {
        this.key = key;
        this.name = name;
        this.settings = settings;
        this.keyspace = keyspace;
        this.backupsVersions = backupsVersions;
        backups = BackupHistory.of(settings.syncBackups(), settings.asyncBackups());
        nameBytes = name.getBytes(UTF_8);
        counters = new Counters[shardCount];
        shardIndexes = new ShardIndex[shardCount][];
    }

    public String name() {
        return name;
    }

    public boolean isNamed(ByteBuffer buffer, int offset, int bytes) {
        return key.matches(buffer, offset, bytes);
    }

    public MapSettings settings() {
        return settings;
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    /** Which of a partition's replicas have this map. Called under the partition's lock. */
    public Replication replication(int partition) {
        Replication known = unchanging;
        return known != null ? known : backupsVersions.replication(backups, partition);
    }

    /** Whether the catalog has it. If not, it has only been read, and may be retired at any time. */
    boolean isListed() {
        return listed;
    }

    void follow(MapSettings newSettings, @Nullable CatalogEntry entry) {
        if (!newSettings.isPlain()) {
            hasMeta = true;
        }
        settings = newSettings;
        backups = entry != null
                ? entry.backups()
                : BackupHistory.of(newSettings.syncBackups(), newSettings.asyncBackups());
        List<BackupHistory.Step> steps = backups.steps();
        unchanging = steps.size() == 1 ? steps.get(0).replication() : null;
        listed = entry != null;
        open = entry != null && entry.isOpen();
    }

    /** A retired map is empty and forgotten; its name has to be looked up again. */
    public boolean isRetired() {
        return keyspace.isRetired();
    }

    /** The entries on this member, backups included. */
    public long entries() {
        return sumOverPartitions(keyspace::size);
    }

    /** The bytes of its records and index on this member. */
    public long bytes() {
        return sumOverPartitions(keyspace::bytes);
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

    /** Whether any key has ever been locked on this member. Exact for the partitions whose lock the caller holds. */
    public boolean usesLocks() {
        return locks != null;
    }

    /** Whether any key is locked or waited for, as a recent fact. */
    public boolean hasLocks() {
        return usesLocks()
                && IntStream.range(0, keyspace().partitionCount()).anyMatch(partition -> locksIn(partition) != null);
    }

    LockTable.@Nullable Group locksIn(int partition) {
        var groups = locks;
        return groups == null ? null : groups[partition];
    }

    synchronized void setLocks(int partition, LockTable.@Nullable Group group) {
        var groups = locks;
        if (groups == null) {
            groups = new LockTable.Group[keyspace.partitionCount()];
            locks = groups;
        }
        groups[partition] = group;
    }

    public boolean hasIndexes() {
        return indexers.length > 0;
    }

    public List<IndexSpec> indexSpecs() {
        return Arrays.stream(indexers).map(Indexer::spec).toList();
    }

    /** Not to be changed. It is the same array for as long as the map has the same indexes. */
    public Indexer[] indexers() {
        return indexers;
    }

    boolean hasAddedIndexes() {
        return !addedIndexes.isEmpty();
    }

    List<IndexSpec> addedIndexes() {
        return addedIndexes;
    }

    void setIndexers(List<Indexer> all) {
        if (indexes == null && !all.isEmpty()) {
            PartitionIndex[][] none = new PartitionIndex[keyspace.partitionCount()][];
            Arrays.fill(none, NO_INDEXES);
            indexes = none;
        }
        indexers = all.toArray(Indexer[]::new);
    }

    PartitionIndex[] indexesIn(int partition) {
        var all = indexes;
        return all == null ? NO_INDEXES : all[partition];
    }

    void setIndexes(int partition, PartitionIndex[] own) {
        requireNonNull(indexes)[partition] = own;
    }

    public long evictions(EvictionCause cause) {
        Holdings counted = holdings;
        return counted == null ? 0 : counted.evictions(cause);
    }

    /** Starts, changes or ends eviction, after {@link #follow}. If the map has entries, they have to be recounted. */
    void changeEviction(Eviction.Policy before, long capacityBytes, boolean[] owned, History history) {
        Eviction eviction = settings.eviction();
        if (eviction.isOn() && holdings == null) {
            holdings = new Holdings(keyspace, owned);
        }
        if (eviction.isOn() && eviction.policy() != before) {
            usage = Usage.of(this, history);
        }
        holdings().setLimits(eviction.isOn() ? eviction : Eviction.NONE, capacityBytes);
        evicts = eviction.isOn();
    }

    boolean evicts() {
        return evicts;
    }

    Holdings holdings() {
        return requireNonNull(holdings);
    }

    Usage usage() {
        return requireNonNull(usage);
    }

    /** Called under the partition's lock, after any change to its entries. */
    void recount(int partition) {
        Holdings counted = holdings;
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

    private long sumOverPartitions(IntToLongFunction figure) {
        long sum = 0;
        for (int partition = 0; partition < keyspace.partitionCount(); partition++) {
            sum += figure.applyAsLong(partition);
        }
        return sum;
    }

    private long sumOverShards(ToLongFunction<Counters> figure) {
        long sum = 0;
        for (Counters shard : counters) {
            sum += shard == null ? 0 : figure.applyAsLong(shard);
        }
        return sum;
    }
}
