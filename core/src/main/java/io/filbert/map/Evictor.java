package io.filbert.map;

import io.filbert.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides when and how much one thread evicts. Confined to that thread, which holds no lock unless a method says so.
 *
 * <p>A write is applied first and {@link #settle settles} before its reply leaves: it evicts until the map is within
 * its limit, and pays for its own memory if that is short. So writers never outrun eviction, and normally never wait.
 * {@link #upkeep} does the rest, and {@link #makeRoom} serves a write that has had to wait after all.
 */
public final class Evictor {
    /** How a step for a waiting write has ended. */
    public enum Progress {
        /** Try the write again now. */
        MADE,
        /** Other members have to act first. Try it again shortly. */
        AWAITED,
        /** Nothing more can be done for it. */
        NONE
    }

    /** About a millisecond. */
    private static final int STEP_VICTIMS = 512;

    /** Beyond what a write has added, for the index that it may have made grow. */
    private static final int SPARE_VICTIMS = 64;

    private static final long PATIENCE_MILLIS = 5000;
    private static final long FORGET_WAIT_MILLIS = 1000;
    private static final int NO_PARTITION = -1;

    private final Maps maps;
    private final Store store;
    private final Headroom headroom;
    private final Ownership ownership;
    private final Debt debt = new Debt();
    private final Victims.Order order = new Victims.Order();
    private final Map<GridMap, Victims> victims = new HashMap<>();
    private final SplittableRandom random = new SplittableRandom(0);

    /** What the backups of the debt's partition ask for. */
    private long backupDebtBytes;

    /** Where the last entry was evicted for a backup. What backups ask is stale until they have seen that go. */
    private int relievedPartition = NO_PARTITION;

    /** The next partition whose backups {@link #upkeep} listens to. */
    private int nextPartition;

    private long waitingSinceMillis;
    private long lastWaitMillis;
    private long freeBytesAtLastWait;

    public Evictor(Maps maps, Ownership ownership) {
        this.maps = maps;
        this.ownership = ownership;
        store = maps.store();
        headroom = maps.headroom();
    }

    /** Takes over what a request has just written. Called under the shard's lock, in the same hold. */
    public void collect(MapShard shard) {
        if (shard.debt.map != null) {
            int totalBackups = shard.debt.map.settings().totalBackups();
            shard.debt.moveTo(debt);
            backupDebtBytes = ownership.backupShortBytes(debt.partition, totalBackups, 0);
        }
    }

    /** Evicts for what was collected, if anything was. */
    public void settle() {
        GridMap map = debt.map;
        if (map != null) {
            debt.map = null;
            order.sparedHash = debt.lastKeyHash;
            settle(map);
            order.sparedHash = 0;
        }
    }

    /**
     * Does one bounded step of what no write pays for: trims after a failover or a merge, and makes room for other maps
     * and other members. Returns true if there is more to do at once.
     */
    public boolean upkeep() {
        headroom.survey();
        int left = STEP_VICTIMS;
        boolean hasBackups = false;
        for (GridMap map : headroom.maps) {
            hasBackups |= map.settings().totalBackups() > 0 && map.holdings().ownedEntries() > 0;
            left -= trim(map, left);
        }
        boolean busy = left == 0;
        long deficitBytes = headroom.deficitBytes();
        if (deficitBytes > 0 && headroom.evictableBytes() + headroom.backupBytes() > 0) {
            order.of(headroom.cause());
            busy |= compact() || evictAnywhere(deficitBytes, STEP_VICTIMS);
        }
        if (hasBackups && isReliefCommitted()) {
            relieveBackups();
        }
        return busy;
    }

    /** Evicts a few of the coldest entries, whatever is free. Returns false if none went. */
    boolean evictSome() {
        order.of(EvictionCause.MEMORY_FULL);
        return evictAnywhere(Long.MAX_VALUE, SPARE_VICTIMS);
    }

    /** Does one bounded step for a write of this serialized size that found no room here, even after compaction. */
    public Progress makeRoom(int bytes) {
        if (!headroom.canEvict()) {
            return Progress.NONE;
        }
        headroom.survey();
        long neededBytes = Holdings.storedBytes(bytes);
        long evictableBytes = headroom.evictableBytes() + headroom.backupBytes();
        if (evictableBytes == 0 || neededBytes > headroom.freeBytes() + evictableBytes) {
            return Progress.NONE;
        }
        headroom.waitingWrite.raiseTo(neededBytes);
        // Backups that are behind may in turn be waiting for room here.
        order.of(EvictionCause.MEMORY_FULL).urgent = true;
        long missingBytes = Math.max(neededBytes - headroom.freeBytes(), store.pageBytes());
        return evictAnywhere(missingBytes, STEP_VICTIMS) ? made() : await();
    }

    /** Does one bounded step for a write to this partition that a backup has no room for. */
    public Progress makeRoomOnBackups(int partition, int totalBackups, int bytes) {
        long missingBytes = backupShortBytes(partition, totalBackups, bytes);
        if (missingBytes == 0) {
            return Progress.MADE;
        }
        if (!isReliefCommitted()) {
            return await();
        }
        if (missingBytes - backupShortBytes(partition, totalBackups, 0) > bytesOnShortBackups(bytes)) {
            return Progress.NONE;
        }
        order.of(EvictionCause.BACKUP_FULL).writeBytes = bytes;
        if (!evictAnywhere(missingBytes, STEP_VICTIMS)) {
            return await();
        }
        relievedPartition = order.lastPartition;
        made();
        return Progress.AWAITED;
    }

    private void settle(GridMap map) {
        // After a failover the excess is large, and no one write's to pay.
        long bytesLeft = 2 * debt.bytes;
        long victimsLeft = 2L * debt.entries + SPARE_VICTIMS;
        order.of(map.settings().eviction().limit().cause).urgent = true;
        if (order.cause == EvictionCause.PER_PARTITION) {
            order.onlyPartition = debt.partition;
        }
        while (order.cause != EvictionCause.FREE_MEMORY && (victimsLeft-- > 0 || bytesLeft > 0)) {
            long freedBytes = victimsOf(map).evict();
            if (freedBytes == Victims.NONE) {
                break;
            }
            bytesLeft -= freedBytes;
        }
        headroom.waitingWrite.noteStored(debt.bytes);
        if (headroom.deficitBytes() + headroom.waitingWrite.bytes() > 0) {
            compact();
            order.of(headroom.cause()).urgent = true;
            long missingBytes = headroom.deficitBytes() + headroom.waitingWrite.bytes() - store.reclaimableBytes();
            evictAnywhere(Math.min(missingBytes, bytesLeft), Integer.MAX_VALUE);
        }
        if (backupDebtBytes > 0) {
            order.of(EvictionCause.BACKUP_FULL).urgent = true;
            evictAnywhere(Math.min(backupDebtBytes, bytesLeft), Integer.MAX_VALUE);
        }
    }

    /** Evicts up to so many entries that are over the map's own limit, and returns their number. */
    private int trim(GridMap map, int maxVictims) {
        EvictionCause cause = map.settings().eviction().limit().cause;
        int evicted = 0;
        if (cause != EvictionCause.FREE_MEMORY) {
            order.of(cause);
            Victims pool = victimsOf(map);
            boolean perPartition = cause == EvictionCause.PER_PARTITION;
            for (int partition = 0; partition < (perPartition ? store.partitionCount() : 1); partition++) {
                order.onlyPartition = perPartition ? partition : Victims.Order.ANY_PARTITION;
                while (evicted < maxVictims && pool.evict() != Victims.NONE) {
                    evicted++;
                }
            }
        }
        return evicted;
    }

    /** Evicts some of what a backup asks for. Its other owners do the same. */
    private void relieveBackups() {
        for (int i = 0; i < store.partitionCount(); i++) {
            nextPartition = (nextPartition + 1) % store.partitionCount();
            long shortBytes = maps.isOwned(nextPartition) ? backupShortBytes(nextPartition, Integer.MAX_VALUE, 0) : 0;
            if (shortBytes > 0) {
                order.of(EvictionCause.BACKUP_FULL);
                boolean evicted = evictAnywhere((shortBytes + 1) / 2, 8 * STEP_VICTIMS);
                relievedPartition = evicted ? order.lastPartition : NO_PARTITION;
                return;
            }
        }
    }

    /** Evicts from all maps that have a policy, each entry being as likely as any other to be looked at. */
    private boolean evictAnywhere(long bytes, int maxVictims) {
        int evicted = 0;
        GridMap map = null;
        for (long left = bytes; left > 0 && evicted < maxVictims; evicted++) {
            // Choosing takes a walk over the maps, so with many of them a choice serves several victims.
            if (map == null || evicted % (1 + headroom.maps.length / 8) == 0) {
                map = chooseMap();
            }
            long freedBytes = map == null ? Victims.NONE : victimsOf(map).evict();
            if (freedBytes == Victims.NONE) {
                freedBytes = evictFromAnyBut(map);
            }
            if (freedBytes == Victims.NONE) {
                break;
            }
            left -= freedBytes;
        }
        return evicted > 0;
    }

    private long evictFromAnyBut(@Nullable GridMap tried) {
        for (GridMap map : headroom.maps) {
            long freedBytes = map == tried ? Victims.NONE : victimsOf(map).evict();
            if (freedBytes != Victims.NONE) {
                return freedBytes;
            }
        }
        return Victims.NONE;
    }

    private @Nullable GridMap chooseMap() {
        GridMap chosen = null;
        long total = 0;
        for (GridMap map : headroom.maps) {
            long entries = map.holdings().ownedEntries();
            total += entries;
            if (entries > 0 && (chosen == null || random.nextLong(total) < entries)) {
                chosen = map;
            }
        }
        return chosen;
    }

    private Victims victimsOf(GridMap map) {
        Victims pool = victims.get(map);
        if (pool == null) {
            if (victims.size() > 2 * headroom.maps.length) {
                victims.keySet().removeIf(GridMap::isRetired);
            }
            pool = new Victims(maps, map, ownership, order);
            victims.put(map, pool);
        }
        return pool;
    }

    private boolean compact() {
        return store.reclaimableBytes() > 0 && store.reclaim();
    }

    private long backupShortBytes(int partition, int totalBackups, int writeBytes) {
        synchronized (store.shardOf(partition)) {
            return ownership.serves(partition) ? ownership.backupShortBytes(partition, totalBackups, writeBytes) : 0;
        }
    }

    /** What this member could evict from the partitions whose backups lack room for a write. */
    private long bytesOnShortBackups(int writeBytes) {
        long bytes = 0;
        for (GridMap map : headroom.maps) {
            for (int partition = 0; partition < store.partitionCount(); partition++) {
                if (map.holdings().ownedEntries(partition) > 0
                        && backupShortBytes(partition, map.settings().totalBackups(), writeBytes) > 0) {
                    bytes += map.keyspace().bytes(partition);
                }
            }
        }
        return bytes;
    }

    private boolean isReliefCommitted() {
        if (relievedPartition == NO_PARTITION) {
            return true;
        }
        synchronized (store.shardOf(relievedPartition)) {
            return !ownership.serves(relievedPartition) || ownership.isCommitted(relievedPartition);
        }
    }

    private Progress made() {
        lastWaitMillis = 0;
        return Progress.MADE;
    }

    /** There are entries to evict, but not by this member or not now. That is worth a wait while memory is freed. */
    private Progress await() {
        long nowMillis = maps.nowMillis();
        long freeBytes = headroom.freeBytes();
        if (lastWaitMillis == 0 || nowMillis - lastWaitMillis > FORGET_WAIT_MILLIS || freeBytes > freeBytesAtLastWait) {
            waitingSinceMillis = nowMillis;
        }
        lastWaitMillis = nowMillis;
        freeBytesAtLastWait = freeBytes;
        return nowMillis - waitingSinceMillis < PATIENCE_MILLIS ? Progress.AWAITED : Progress.NONE;
    }
}
