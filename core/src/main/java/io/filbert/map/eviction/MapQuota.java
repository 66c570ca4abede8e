package io.filbert.map.eviction;

import io.filbert.object.ObjectRefusedException;
import io.filbert.object.ObjectStore;
import io.filbert.store.index.Keyspace;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * What this member holds of a map that has an eviction policy, against that map's limits. The totals are kept up with
 * every change, so that any thread can read them without a lock.
 */
public final class MapQuota {
    static final long NO_LIMIT = Long.MAX_VALUE;

    /** More than the header of a record and the smallest index. */
    private static final int ENTRY_OVERHEAD_BYTES = 128;

    volatile long maxEntries = NO_LIMIT;
    volatile long maxEntriesPerPartition = NO_LIMIT;

    // These follow the capacity.
    volatile long maxBytes;
    volatile long minFreeBytes;

    /** The most that the limits leave for the map. */
    private volatile long roomBytes;

    private volatile Eviction eviction = Eviction.NONE;

    private final Keyspace keyspace;
    private final ObjectStore objects;
    private final AtomicLong ownedEntries = new AtomicLong();
    private final AtomicLong ownedBytes = new AtomicLong();
    private final AtomicLong backupBytes = new AtomicLong();
    private final AtomicLongArray evictions = new AtomicLongArray(EvictionCause.values().length);

    // What each partition has added to the totals, under its lock. A backup's bytes are negative.
    private final long[] countedEntries;
    private final long[] countedBytes;

    public MapQuota(Keyspace keyspace, ObjectStore objects) {
        this.keyspace = keyspace;
        this.objects = objects;
        countedEntries = new long[keyspace.partitionCount()];
        countedBytes = new long[keyspace.partitionCount()];
    }

    public synchronized void setLimits(Eviction limits, long capacityBytes) {
        eviction = limits;
        maxEntries = limits.bound(EvictionCause.PER_NODE, capacityBytes, NO_LIMIT);
        maxEntriesPerPartition = limits.bound(EvictionCause.PER_PARTITION, capacityBytes, NO_LIMIT);
        fitTo(capacityBytes);
    }

    synchronized void fitTo(long capacityBytes) {
        maxBytes = eviction.bound(EvictionCause.USED_MEMORY, capacityBytes, NO_LIMIT);
        minFreeBytes = eviction.bound(EvictionCause.FREE_MEMORY, capacityBytes, 0);
        roomBytes = minFreeBytes > 0 ? Math.max(0, capacityBytes - minFreeBytes) : maxBytes;
    }

    /** At least the memory that an entry of this serialized size takes. */
    static long storedBytes(long bytes) {
        return bytes + bytes / 16 + ENTRY_OVERHEAD_BYTES;
    }

    /** Refuses an entry that would be over the limit even if it were alone. */
    public void checkFits(String mapName, int bytes) {
        if (storedBytes(bytes) > roomBytes) {
            throw new ObjectRefusedException("An entry of " + bytes + " bytes can never fit in map '" + mapName
                    + "', whose eviction.size leaves it " + roomBytes + " bytes on this member");
        }
    }

    /** Called under the partition's lock, after any change to its entries or its owner. */
    public void recount(int partition) {
        long entries = objects.isOwned(partition) ? keyspace.size(partition) : 0;
        long bytes = objects.isOwned(partition) ? keyspace.bytes(partition) : -keyspace.bytes(partition);
        add(ownedEntries, entries - countedEntries[partition]);
        add(ownedBytes, Math.max(0, bytes) - Math.max(0, countedBytes[partition]));
        add(backupBytes, Math.min(0, countedBytes[partition]) - Math.min(0, bytes));
        countedEntries[partition] = entries;
        countedBytes[partition] = bytes;
    }

    /**
     * Takes an entry off the total if that is over the limit, so that two threads never evict for the same excess. The
     * caller then removes one from this partition, in the same hold of the lock.
     */
    boolean claimExcess(int partition) {
        for (long entries = ownedEntries.get(); entries > maxEntries; entries = ownedEntries.get()) {
            if (ownedEntries.compareAndSet(entries, entries - 1)) {
                countedEntries[partition]--;
                return true;
            }
        }
        return false;
    }

    public long ownedEntries() {
        return ownedEntries.get();
    }

    /** A recent figure, unless the caller holds the partition's lock. */
    long ownedEntries(int partition) {
        return countedEntries[partition];
    }

    long ownedBytes() {
        return ownedBytes.get();
    }

    long backupBytes() {
        return backupBytes.get();
    }

    /** By how many bytes the average owned partition is larger than the average backup. */
    long ownedSurplusBytes() {
        int ownedPartitions = 0;
        int backupPartitions = 0;
        for (long bytes : countedBytes) {
            ownedPartitions += bytes > 0 ? 1 : 0;
            backupPartitions += bytes < 0 ? 1 : 0;
        }
        return ownedBytes() / Math.max(1, ownedPartitions) - backupBytes() / Math.max(1, backupPartitions);
    }

    @SuppressWarnings("EnumOrdinal") // Only an index into this process's counters.
    public void countEviction(EvictionCause cause) {
        evictions.incrementAndGet(cause.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    public long evictions(EvictionCause cause) {
        return evictions.get(cause.ordinal());
    }

    private static void add(AtomicLong total, long change) {
        if (change != 0) {
            total.addAndGet(change);
        }
    }
}
