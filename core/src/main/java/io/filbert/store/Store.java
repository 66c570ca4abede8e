package io.filbert.store;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.PageHeap;
import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.alloc.Tier;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Table;
import io.filbert.store.record.KeyHashing;
import io.filbert.store.tier.Admission;
import io.filbert.store.tier.DramTier;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All of a member's entries: keyspaces, cut into partitions, which are grouped into {@link Shard shards}. */
public final class Store implements KeyHashing {
    /** Ids up to this fit in two bytes of a record. */
    public static final int MAX_KEYSPACES = 16_383;

    /** 2^32 divided by the golden ratio. */
    private static final long GOLDEN = 0x9e3779b9L;

    /** With a disk tier, entries start to leave memory when less is free than this, and stop at twice as much. */
    private static final int LOW_FREE_PERCENT = 2;

    private static final int MIN_FREE_PAGES = 4;

    public final Space records;
    public final Space indexes;
    public final DramTier.Settings dramSettings;
    public final @Nullable DiskTier disk;
    public final @Nullable Admission admission;

    /** The tier that {@link #vacate} is being called for, so that no entry is demoted into it. */
    public volatile @Nullable Tier shrinking;

    /** They take pages, and an image leaves them out. */
    final List<IntPages> estimates = new CopyOnWriteArrayList<>();

    private final List<Tier> tiers;
    private final Shard[] shards;
    private final Shard[] shardByPartition;
    private final AtomicReferenceArray<@Nullable Keyspace> keyspaces = new AtomicReferenceArray<>(MAX_KEYSPACES + 1);

    /** Guarded by this. */
    private final BitSet usedIds = new BitSet();

    private volatile long hashSeed;

    /** See {@link #keepFree}. */
    private volatile long keptFreeBytes;

    /** Where the search for a shard with upkeep to do begins. Only a hint, so races do no harm. */
    private int nextToReclaim;

    /**
     * @param recordHeap where entries go
     * @param indexHeap DRAM with the same page size, for indexes and bitmaps; may be the same heap
     * @param dramTier in front of the record heap
     * @param disk behind the record heap
     * @param homeNodes one element per shard: the NUMA node on which it allocates, or {@link PageHeap#ANY_NODE}
     */
    public Store(
            PageHeap recordHeap,
            PageHeap indexHeap,
            @Nullable DramTier dramTier,
            @Nullable DiskTier disk,
            int partitionCount,
            int[] homeNodes,
            long hashSeed) {
        if (dramTier != null && (indexHeap == recordHeap || dramTier.heap().pageBytes() != recordHeap.pageBytes())) {
            throw new IllegalArgumentException("a DRAM tier needs an index heap, and the record heap's page size");
        }
        if (!indexHeap.isDram() || indexHeap.pageBytes() != recordHeap.pageBytes()) {
            throw new IllegalArgumentException("the index heap must be DRAM, with the record heap's page size");
        }
        this.hashSeed = hashSeed;
        records = new Space(recordHeap, dramTier == null ? null : dramTier.heap(), homeNodes.length);
        indexes = indexHeap == recordHeap ? records : new Space(indexHeap, null, 0);
        this.disk = disk;
        dramSettings = dramTier == null ? DramTier.Settings.DEFAULT : dramTier.settings();
        admission = disk == null ? null : new Admission(this, disk);
        tiers = Stream.<@Nullable Tier>of(records.fast, records.main, disk)
                .filter(Objects::nonNull)
                .distinct()
                .map(Objects::requireNonNull)
                .toList();
        SizeClasses sizes = new SizeClasses(recordHeap.pageBytes());
        shards = new Shard[homeNodes.length];
        Arrays.setAll(shards, i -> new Shard(this, i, homeNodes[i], sizes));
        // Golden-ratio steps spread any run or stride of partitions evenly, whichever of them this member owns.
        shardByPartition = new Shard[partitionCount];
        Arrays.setAll(shardByPartition, p -> shards[(int) ((((p * GOLDEN) & 0xffffffffL) * shards.length) >>> 32)]);
    }

    @Override
    public int partitionCount() {
        return shardByPartition.length;
    }

    public Shard shardOf(int partition) {
        return shardByPartition[partition];
    }

    public List<Shard> shards() {
        return List.of(shards);
    }

    /** About the size of the largest entry in memory, or 0 if all are below 512 KiB. */
    public long largestEntryBytes() {
        return Arrays.stream(shards).mapToLong(Shard::largestEntryBytes).max().orElse(0);
    }

    @Override
    public long hashSeed() {
        return hashSeed;
    }

    /** Takes over a cluster's seed. The store must be empty, and stay so during the call. */
    public void adoptHashSeed(long seed) {
        hashSeed = seed;
    }

    /** Returns a new keyspace, or null if there are {@link #MAX_KEYSPACES} already. */
    public synchronized @Nullable Keyspace addKeyspace() {
        int id = usedIds.nextClearBit(1);
        return id > MAX_KEYSPACES ? null : addKeyspace(id);
    }

    /** Returns a new keyspace with an id that is not in use. */
    public synchronized Keyspace addKeyspace(int id) {
        usedIds.set(id);
        Keyspace keyspace = new Keyspace(id, partitionCount());
        keyspaces.set(id, keyspace);
        return keyspace;
    }

    /** Retires a keyspace if it is empty, so that its id can be used again. */
    public synchronized boolean retireIfEmpty(Keyspace keyspace) {
        if (!keyspace.retireIfEmpty()) {
            return false;
        }
        keyspaces.set(keyspace.id, null);
        usedIds.clear(keyspace.id);
        return true;
    }

    /**
     * Does one bounded step for a write that is short of room, in whichever shard can free a page. Returns false when
     * none can. The caller holds no shard's lock.
     */
    public boolean reclaim() {
        int first = nextToReclaim;
        for (int i = 0; i < shards.length; i++) {
            Shard shard = shards[(first + i) % shards.length];
            synchronized (shard) {
                if (shard.upkeep(true)) {
                    nextToReclaim = shard.number();
                    return true;
                }
            }
        }
        return false;
    }

    /** The fastest first. */
    public List<Tier> tiers() {
        return tiers;
    }

    /**
     * Does one bounded step in each shard towards freeing more of a tier: compacts it, or else moves entries to another.
     * Returns false if neither is possible. The caller holds no shard's lock.
     */
    public boolean vacate(Tier tier) {
        return tier != disk
                && (inEachShard(shard -> shard.vacate(tier, false)) || inEachShard(shard -> shard.vacate(tier, true)));
    }

    public @Nullable DiskTier disk() {
        return disk;
    }

    /** Changes whenever memory has been freed for the disk's sake. */
    public long spillCount() {
        return disk == null ? 0 : disk.progress.get();
    }

    /** Asks for entries to go to the disk for a write of this size that found no room. Returns false if that is in vain. */
    public boolean spillFor(int bytes) {
        long wantedBytes = bytes + bytes / 8L + (long) MIN_FREE_PAGES * pageBytes();
        if (disk == null
                || wantedBytes + keptFreeBytes > records.main.capacityBytes()
                || (!sharesIndexHeap() && indexes.freeBytes() < pageBytes())) {
            return false;
        }
        // If there is room, the write lacks something else, unless that room has only just come.
        if (records.main.freeBytes() < wantedBytes + keptFreeBytes) {
            disk.noteNeed();
            disk.waitingWrite.raiseTo(wantedBytes);
        } else if (!disk.wasJustNeeded()) {
            return false;
        }
        return canSpill();
    }

    /** Has entries leave for the disk early enough that so much more memory stays free. */
    public void keepFree(long bytes) {
        keptFreeBytes = bytes;
    }

    /** Without a disk the whole capacity, and with one that of the memory tier whose entries go there. */
    public long memoryCapacityBytes() {
        return disk == null ? capacityBytes() : records.main.capacityBytes();
    }

    /** What all tiers together may hold. */
    public long capacityBytes() {
        long bytes = 0;
        for (int i = 0; i < tiers.size(); i++) {
            bytes += tiers.get(i).usableBytes(tiers.get(i).capacityBytes());
        }
        return bytes;
    }

    /** Whether indexes count against {@link #capacityBytes}. */
    public boolean sharesIndexHeap() {
        return indexes == records;
    }

    public long indexCapacityBytes() {
        return indexes.heap.capacityBytes();
    }

    public long unusedIndexBytes() {
        return indexes.main.unusedBytes();
    }

    public int pageBytes() {
        return records.pageBytes;
    }

    /** The bytes of the pages that no shard holds, and the room on disk. Takes no lock. */
    public long unusedBytes() {
        long bytes = unusedMemoryBytes();
        return disk == null ? bytes : bytes + (indexesAreFull() ? 0 : Math.max(0, disk.unusedBytes()));
    }

    /** The same, but without the room on disk while no entry can go there. */
    public long reachableBytes() {
        return disk == null || canSpill() ? unusedBytes() : unusedMemoryBytes();
    }

    /** The part of those that is in hand: neither on the disk, nor yet to be taken from a file system or a node. */
    public long readyBytes() {
        return records.heap.readyBytes() + (records.fast == records.main ? 0 : records.fast.heap.readyBytes());
    }

    /** See {@link PageHeap#growAhead}. */
    public boolean growAhead() {
        return records.heap.growAhead();
    }

    /** About how many bytes {@link #reclaim} could add to those. Takes no lock. */
    public long reclaimableBytes() {
        long bytes = 0;
        for (Shard shard : shards) {
            bytes += shard.reclaimableBytes();
        }
        return bytes;
    }

    /** The bytes of the slots that hold records. The caller holds no shard's lock, here and below. */
    public long recordBytes() {
        return sum(Shard::recordBytes);
    }

    /** The bytes of index segments, of secondary indexes, and of the bitmaps that are kept apart from their pages. */
    public long indexBytes() {
        return sum(Shard::indexBytes);
    }

    /** How many records were read or written in a region, from its own node or from another. The DRAM tier's regions follow the record heap's. */
    public long accesses(int region, boolean local) {
        return sum(shard -> shard.accesses(region, local));
    }

    synchronized Stream<Keyspace> keyspaces() {
        return usedIds.stream().mapToObj(this::keyspace);
    }

    Keyspace keyspace(int id) {
        return requireNonNull(keyspaces.get(id));
    }

    Table table(int keyspaceId, int partition) {
        return requireNonNull(keyspace(keyspaceId).tables[partition]);
    }

    public @Nullable Table findTable(int keyspaceId, int partition) {
        Keyspace keyspace = keyspaces.get(keyspaceId);
        return keyspace == null ? null : keyspace.tables[partition];
    }

    /** Whether entries should leave for the disk. */
    public boolean memoryIsShort() {
        long lowBytes =
                Math.max(records.main.capacityBytes() / 100 * LOW_FREE_PERCENT, (long) MIN_FREE_PAGES * pageBytes());
        long wantedBytes = requireNonNull(disk).waitingWrite.bytes() + keptFreeBytes;
        return records.main.isDraining(lowBytes + wantedBytes, 2 * lowBytes + wantedBytes);
    }

    /** The bytes of the pages that no shard holds. Takes no lock. */
    public long unusedMemoryBytes() {
        return records.heap.expectedFreeBytes()
                + (records.fast == records.main ? 0 : records.fast.heap.expectedFreeBytes());
    }

    /** False while memory is short and nothing leaves it: the disk is full or fails, or the entries are too large. */
    private boolean canSpill() {
        for (Shard shard : shards) {
            if (!shard.spill().stuck) {
                return true;
            }
        }
        return false;
    }

    /** Each entry on disk has a slot in memory, so room on disk is of no use once those have left little else. */
    private boolean indexesAreFull() {
        long otherBytes = indexes.main.unusedBytes();
        long eighthBytes = indexes.main.capacityBytes() / 8;
        return sharesIndexHeap()
                && otherBytes < eighthBytes
                && otherBytes + records.main.sum(Slabs::usedBytes) < eighthBytes;
    }

    private boolean inEachShard(Predicate<Shard> step) {
        boolean any = false;
        for (Shard shard : shards) {
            synchronized (shard) {
                any |= step.test(shard);
            }
        }
        return any;
    }

    private long sum(ToLongFunction<Shard> figure) {
        long sum = 0;
        for (Shard shard : shards) {
            synchronized (shard) {
                sum += figure.applyAsLong(shard);
            }
        }
        return sum;
    }
}
