package io.filbert.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.memory.PageHeap;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.tier.DramTier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A store on real heaps, used with arrays. Thread-safe, except for the checks. */
public final class StoreRig implements AutoCloseable {
    public enum Memory {
        /** Records and indexes share one heap. */
        DRAM,
        /** Indexes and bitmaps have a DRAM heap of their own. */
        PMEM,
        /** A fifth of the record memory is a DRAM tier. */
        TIERED,
        /** Likewise, and a quarter of the keys belong there. */
        INTERLEAVED
    }

    public final Store store;

    final WatchedHeap recordHeap;
    public final WatchedHeap indexHeap;

    /** Null without a DRAM tier. */
    public final WatchedHeap fastHeap;

    public final List<Keyspace> keyspaces = new ArrayList<>();

    /** Tables that their keyspace has forgotten, and which may still hold memory. */
    final Set<Table> dropped = ConcurrentHashMap.newKeySet();

    StoreRig(Memory memory, long recordBytes, long indexBytes, Geometry geometry, int partitions, long seed) {
        this(memory, recordBytes, indexBytes, geometry, partitions, seed, settingsOf(memory));
    }

    public StoreRig(
            Memory memory,
            long allBytes,
            long indexBytes,
            Geometry geometry,
            int partitions,
            long seed,
            DramTier.Settings tiers) {
        this(memory, allBytes, indexBytes, geometry, partitions, seed, tiers, null);
    }

    private StoreRig(
            Memory memory,
            long allBytes,
            long indexBytes,
            Geometry geometry,
            int partitions,
            long seed,
            DramTier.Settings tiers,
            DiskTier disk) {
        long fastBytes = tiers == null ? 0 : Math.max(1, allBytes / 5 / geometry.pageBytes()) * geometry.pageBytes();
        long recordBytes = allBytes - fastBytes;
        fastHeap = tiers == null ? null : WatchedHeap.dram(fastBytes, geometry.pageBytes());
        int pageBytes = geometry.pageBytes();
        boolean dram = memory == Memory.DRAM;
        recordHeap = dram ? WatchedHeap.dram(recordBytes, pageBytes) : WatchedHeap.pmem(recordBytes, pageBytes);
        indexHeap = dram ? recordHeap : WatchedHeap.dram(indexBytes, pageBytes);
        int[] homes = new int[geometry.shardCount()];
        Arrays.fill(homes, PageHeap.ANY_NODE);
        store = new Store(
                recordHeap,
                indexHeap,
                tiers == null ? null : new DramTier(fastHeap, tiers),
                disk,
                partitions,
                homes,
                seed);
    }

    public static StoreRig withDisk(
            Memory memory, long memoryBytes, Geometry geometry, int partitions, long seed, DiskTier disk) {
        return new StoreRig(memory, memoryBytes, memoryBytes, geometry, partitions, seed, settingsOf(memory), disk);
    }

    private static DramTier.Settings settingsOf(Memory memory) {
        return switch (memory) {
            case TIERED -> DramTier.Settings.DEFAULT;
            case INTERLEAVED -> new DramTier.Settings(DramTier.NewEntries.DRAM, 2, 4, new DramTier.Interleave(1, 3));
            default -> null;
        };
    }

    /** Does a step of each shard's movement between tiers. Returns true if there is more to do. */
    public boolean move() {
        boolean busy = false;
        for (Shard shard : store.shards()) {
            synchronized (shard) {
                busy |= shard.moveBetweenTiers();
            }
        }
        return busy;
    }

    public void moveAll() {
        for (int step = 0; move(); step++) {
            assertThat(step).as("steps of movement").isLessThan(1_000_000);
        }
    }

    public static StoreRig of(Memory memory, long capacityBytes, int pageBytes, int shards, int partitions) {
        return new StoreRig(memory, capacityBytes, capacityBytes, new Geometry(pageBytes, shards), partitions, 42);
    }

    /** Has the invariants cover a keyspace that a map has made. No dropped table may be left when they are checked. */
    public void watch(Keyspace keyspace) {
        keyspaces.add(keyspace);
    }

    public Key key(byte[] key) {
        return new Key().wrap(store, Serialized.littleEndian(key), 0, key.length);
    }

    public Keyspace addKeyspace() {
        Keyspace keyspace = store.addKeyspace();
        keyspaces.add(keyspace);
        return keyspace;
    }

    public long put(Keyspace keyspace, byte[] key, byte[] value, long version) {
        Key view = key(key);
        Shard shard = store.shardOf(view.partition());
        synchronized (shard) {
            return shard.put(keyspace, view, Serialized.asValue(value), version, EntryMeta.NONE);
        }
    }

    /** Puts as a member does: tries again after every step of reclaiming, and once more when there is none left. */
    public long putReclaiming(Keyspace keyspace, byte[] key, byte[] value) {
        boolean lastChance = false;
        for (int step = 0; step < 100_000; step++) {
            long result = put(keyspace, key, value, Shard.NEXT_VERSION);
            if (result != Shard.NO_ROOM || lastChance) {
                return result;
            }
            lastChance = !store.reclaim();
        }
        throw new AssertionError("a put of " + value.length + " bytes is neither stored nor finally refused");
    }

    /** The value, or null. */
    public byte[] get(Keyspace keyspace, byte[] key) {
        Key view = key(key);
        Shard shard = store.shardOf(view.partition());
        synchronized (shard) {
            EntryRecord entry = shard.find(keyspace, view);
            if (entry == null) {
                return null;
            }
            shard.noteRead(keyspace, view);
            return Serialized.valueOf(entry);
        }
    }

    public boolean remove(Keyspace keyspace, byte[] key) {
        Key view = key(key);
        Shard shard = store.shardOf(view.partition());
        synchronized (shard) {
            Table table = keyspace.tables[view.partition()];
            boolean removed = shard.remove(keyspace, view);
            if (removed && table.size == 0) {
                dropped.add(table);
            }
            return removed;
        }
    }

    long clear(Keyspace keyspace, int partition) {
        Shard shard = store.shardOf(partition);
        synchronized (shard) {
            if (keyspace.tables[partition] != null) {
                dropped.add(keyspace.tables[partition]);
            }
            return shard.clear(keyspace, partition);
        }
    }

    public void clear(Keyspace keyspace) {
        for (int partition = 0; partition < store.partitionCount(); partition++) {
            clear(keyspace, partition);
        }
    }

    public long scan(Keyspace keyspace, int partition, long cursor, Predicate<EntryRecord> visitor) {
        Shard shard = store.shardOf(partition);
        synchronized (shard) {
            return shard.scan(keyspace, partition, cursor, visitor);
        }
    }

    /** Does all the upkeep there is. */
    public void settle(boolean urgent) {
        for (Shard shard : store.shards()) {
            synchronized (shard) {
                for (int step = 0; shard.upkeep(urgent); step++) {
                    assertThat(step).as("steps of upkeep").isLessThan(1_000_000);
                }
            }
        }
    }

    public void checkInvariants() {
        new Invariants(this).check();
    }

    /** Checks that background upkeep alone gives back all the memory of a store without entries. */
    public void checkAllFreed() {
        settle(false);
        assertThat(store.recordBytes()).as("record bytes").isZero();
        assertThat(store.indexBytes()).as("index bytes").isZero();
        assertThat(store.disk == null ? 0 : store.disk.log.liveBytes())
                .as("bytes on disk")
                .isZero();
        assertThat(recordHeap.pagesInUse()).as("record pages").isZero();
        assertThat(fastHeap == null ? 0 : fastHeap.pagesInUse())
                .as("DRAM tier pages")
                .isZero();
        assertThat(indexHeap.pagesInUse()).as("index pages").isZero();
    }

    @Override
    public void close() {
        recordHeap.close();
        if (fastHeap != null) {
            fastHeap.close();
        }
        if (indexHeap != recordHeap) {
            indexHeap.close();
        }
    }
}
