package io.filbert.map.eviction;

import io.filbert.map.GridMap;
import io.filbert.map.Maps;
import io.filbert.object.Ownership;
import io.filbert.object.Reclaimer;
import io.filbert.store.Store;
import io.filbert.store.disk.WaitingWrite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * The free memory that eviction keeps on a member, so that writes need not wait for it. Thread-safe. Writes take no lock here.
 *
 * <p>A member can evict only what it owns. For its backups it has to ask their owners, and it does so while those
 * partitions are larger than its own; otherwise a small member would give up all its own entries for others' backups.
 */
public final class Headroom implements Reclaimer.Source {
    private static final int CAPACITY_DIVISOR = 128;
    private static final int MIN_PAGES = 4;
    private static final long MAX_BYTES = 64 << 20;

    /** The maps of all structures that have a policy. Replaced as a whole. */
    public volatile GridMap[] maps = {};

    public final EvictionHistory history;
    final WaitingWrite waitingWrite;

    private final Maps owner;
    private final Store store;

    /** The free memory that is aimed at, unless a map's limit or the reserve asks for more. */
    private volatile long baseBytes;

    private volatile LongSupplier reserveBytes = () -> 0;

    // As of the last survey.
    private volatile long minFreeBytes;
    private volatile long ownedBytes;
    private volatile long backupBytes;

    /** Whether memory is short, and it is the turn of those who own this member's backups to evict. */
    private volatile boolean ownersGoFirst;

    public Headroom(Maps owner) {
        this.owner = owner;
        store = owner.store();
        waitingWrite = new WaitingWrite(owner::nowMillis);
        history = new EvictionHistory(store);
        fitToCapacity();
    }

    @Override
    public Reclaimer newReclaimer(Ownership ownership) {
        return new Evictor(owner, ownership);
    }

    @Override
    public void setReserve(LongSupplier bytes) {
        reserveBytes = bytes;
    }

    @Override
    public boolean canEvict() {
        return maps.length > 0;
    }

    @Override
    public long evictableBytes() {
        return ownedBytes;
    }

    @Override
    public long shortBytes() {
        if (!ownersGoFirst) {
            return 0;
        }
        return Math.max(0, goalBytes() + waitingWrite.bytes() - store.unusedBytes() - store.reclaimableBytes());
    }

    /** Works out all that is a share of the capacity, after that has changed. */
    void fitToCapacity() {
        long capacityBytes = store.capacityBytes();
        baseBytes =
                Math.max((long) MIN_PAGES * store.pageBytes(), Math.min(capacityBytes / CAPACITY_DIVISOR, MAX_BYTES));
        for (GridMap map : maps) {
            map.quota().fitTo(capacityBytes);
        }
    }

    /** The free memory that a shrinking capacity leaves: so little that eviction makes more. */
    long leastFreeBytes() {
        return baseBytes / 4 + reserveBytes.getAsLong();
    }

    /** Says that a map's eviction has begun, changed or ended, or that the map is retired. */
    public synchronized void update(GridMap map) {
        List<GridMap> next = new ArrayList<>(Arrays.asList(maps));
        next.remove(map);
        if (map.evicts() && !map.isRetired()) {
            next.add(map);
        }
        maps = next.toArray(GridMap[]::new);
        minFreeBytes = Math.max(minFreeBytes, map.quota().minFreeBytes);
    }

    /** Refreshes the totals over all maps that have a policy, and decides whose turn it is to evict. */
    void survey() {
        long minFree = 0;
        long owned = 0;
        long backups = 0;
        long entriesWithHistory = 0;
        for (GridMap map : maps) {
            MapQuota quota = map.quota();
            minFree = Math.max(minFree, quota.minFreeBytes);
            owned += quota.ownedBytes();
            backups += quota.backupBytes();
            entriesWithHistory += map.usage() instanceof TinyLfu ? quota.ownedEntries() : 0;
        }
        minFreeBytes = minFree;
        ownedBytes = owned;
        backupBytes = backups;
        ownersGoFirst =
                backups > 0 && store.unusedBytes() < 2 * goalBytes() + waitingWrite.bytes() && ownedSurplus() <= 0;
        history.fit(entriesWithHistory);
    }

    /** How much the member should free by itself. */
    long deficitBytes() {
        return goalBytes() - (ownersGoFirst ? baseBytes / 2 : 0) - store.unusedBytes();
    }

    EvictionCause cause() {
        return minFreeBytes > baseBytes + reserveBytes.getAsLong()
                ? EvictionCause.FREE_MEMORY
                : EvictionCause.MEMORY_FULL;
    }

    /** What a write can have without evicting. */
    long freeBytes() {
        return Math.max(0, store.unusedBytes() + store.reclaimableBytes() - reserveBytes.getAsLong());
    }

    long backupBytes() {
        return backupBytes;
    }

    /** The free memory that eviction works towards. */
    private long goalBytes() {
        return Math.max(minFreeBytes, baseBytes + reserveBytes.getAsLong());
    }

    private long ownedSurplus() {
        long bytes = 0;
        for (GridMap map : maps) {
            bytes += map.quota().backupBytes() > 0 ? map.quota().ownedSurplusBytes() : 0;
        }
        return bytes;
    }
}
