package io.filbert.map.eviction;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.object.Ownership;
import io.filbert.object.Reclaimer;
import io.filbert.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides when and how much one thread evicts. Confined to that thread, which holds no lock unless a method says so.
 *
 * <p>If a write takes a map over its limit, or uses memory that is short, {@link #evictCollected} evicts for it before its
 * reply leaves. So writers never outrun eviction, and normally never wait. {@link #upkeep} does the rest, and {@link
 * #makeRoom} serves a write that has had to wait after all.
 */
public final class Evictor implements Reclaimer {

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
    private final PendingEviction pending = new PendingEviction();
    private final VictimPool.Order order = new VictimPool.Order();
    private final Map<GridMap, VictimPool> victims = new HashMap<>();
    private final SplittableRandom random = new SplittableRandom(0);

    /** What the backups of the written partition ask for. */
    private long backupShortBytes;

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

    @Override
    public void collect(int partition) {
        MapShard shard = maps.shardOf(partition);
        if (shard.pendingEviction.map != null) {
            int totalBackups = shard.pendingEviction.map.settings().totalBackups();
            shard.pendingEviction.moveTo(pending);
            backupShortBytes = ownership.backupShortBytes(pending.partition, totalBackups, 0);
        }
    }

    @Override
    public void evictCollected() {
        GridMap map = pending.map;
        if (map != null) {
            pending.map = null;
            order.sparedHash = pending.lastKeyHash;
            evictFor(map);
            order.sparedHash = 0;
        }
    }

    /**
     * Does one bounded step of what no write has caused: trims after a failover or a merge, and makes room for other maps
     * and other members. Returns true if there is more to do at once.
     */
    @Override
    public boolean upkeep() {
        headroom.survey();
        int left = STEP_VICTIMS;
        boolean hasBackups = false;
        for (GridMap map : headroom.maps) {
            hasBackups |= map.settings().totalBackups() > 0 && map.quota().ownedEntries() > 0;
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

    @Override
    public Progress makeRoom(int bytes) {
        if (!headroom.canEvict()) {
            return Progress.NONE;
        }
        headroom.survey();
        long neededBytes = MapQuota.storedBytes(bytes);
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

    @Override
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

    private void evictFor(GridMap map) {
        // After a failover the excess is large, and too much for one write.
        long bytesLeft = 2 * pending.bytes;
        long victimsLeft = 2L * pending.entries + SPARE_VICTIMS;
        order.of(map.settings().eviction().limit().cause).urgent = true;
        if (order.cause == EvictionCause.PER_PARTITION) {
            order.onlyPartition = pending.partition;
        }
        while (order.cause != EvictionCause.FREE_MEMORY && (victimsLeft-- > 0 || bytesLeft > 0)) {
            long freedBytes = victimsOf(map).evict();
            if (freedBytes == VictimPool.NONE) {
                break;
            }
            bytesLeft -= freedBytes;
        }
        headroom.waitingWrite.noteStored(pending.bytes);
        if (headroom.deficitBytes() + headroom.waitingWrite.bytes() > 0) {
            compact();
            order.of(headroom.cause()).urgent = true;
            long missingBytes = headroom.deficitBytes() + headroom.waitingWrite.bytes() - store.reclaimableBytes();
            evictAnywhere(Math.min(missingBytes, bytesLeft), Integer.MAX_VALUE);
        }
        if (backupShortBytes > 0) {
            order.of(EvictionCause.BACKUP_FULL).urgent = true;
            evictAnywhere(Math.min(backupShortBytes, bytesLeft), Integer.MAX_VALUE);
        }
    }

    /** Evicts up to so many entries that are over the map's own limit, and returns their number. */
    private int trim(GridMap map, int maxVictims) {
        EvictionCause cause = map.settings().eviction().limit().cause;
        int evicted = 0;
        if (cause != EvictionCause.FREE_MEMORY) {
            order.of(cause);
            VictimPool pool = victimsOf(map);
            boolean perPartition = cause == EvictionCause.PER_PARTITION;
            for (int partition = 0; partition < (perPartition ? store.partitionCount() : 1); partition++) {
                order.onlyPartition = perPartition ? partition : VictimPool.Order.ANY_PARTITION;
                while (evicted < maxVictims && pool.evict() != VictimPool.NONE) {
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
            long shortBytes =
                    maps.objects().isOwned(nextPartition) ? backupShortBytes(nextPartition, Integer.MAX_VALUE, 0) : 0;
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
            long freedBytes = map == null ? VictimPool.NONE : victimsOf(map).evict();
            if (freedBytes == VictimPool.NONE) {
                freedBytes = evictFromAnyBut(map);
            }
            if (freedBytes == VictimPool.NONE) {
                break;
            }
            left -= freedBytes;
        }
        return evicted > 0;
    }

    private long evictFromAnyBut(@Nullable GridMap tried) {
        for (GridMap map : headroom.maps) {
            long freedBytes = map == tried ? VictimPool.NONE : victimsOf(map).evict();
            if (freedBytes != VictimPool.NONE) {
                return freedBytes;
            }
        }
        return VictimPool.NONE;
    }

    private @Nullable GridMap chooseMap() {
        GridMap chosen = null;
        long total = 0;
        for (GridMap map : headroom.maps) {
            long entries = map.quota().ownedEntries();
            total += entries;
            if (entries > 0 && (chosen == null || random.nextLong(total) < entries)) {
                chosen = map;
            }
        }
        return chosen;
    }

    private VictimPool victimsOf(GridMap map) {
        VictimPool pool = victims.get(map);
        if (pool == null) {
            if (victims.size() > 2 * headroom.maps.length) {
                victims.keySet().removeIf(GridMap::isRetired);
            }
            pool = new VictimPool(maps, map, ownership, order);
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
                if (map.quota().ownedEntries(partition) > 0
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
