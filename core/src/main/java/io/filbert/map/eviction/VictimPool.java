package io.filbert.map.eviction;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Maps;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.object.Ownership;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.index.Sampler;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.SlotWords;
import java.util.ArrayDeque;

/**
 * Picks and evicts one map's entries, for one thread that holds no lock. It samples a slice of one partition after
 * another, whichever shard they are in, and keeps the few entries of the highest rank as its next victims. So it holds
 * one shard's lock at a time, and a victim that was used meanwhile is passed over.
 */
final class VictimPool implements Sampler.Visitor {
    /** What one {@link #evict} is for. Each thread reuses one. */
    static final class Order {
        static final int ANY_PARTITION = -1;

        EvictionCause cause = EvictionCause.MEMORY_FULL;
        int onlyPartition = ANY_PARTITION;

        /** Whether to go on although the backups are behind. */
        boolean urgent;

        /** With {@link EvictionCause#BACKUP_FULL}: the size of a write that a backup lacks room for, or 0. */
        int writeBytes;

        /** The hash of the key that was just written, which stays. */
        long sparedHash;

        /** Set by an eviction. */
        int lastPartition;

        Order of(EvictionCause newCause) {
            cause = newCause;
            onlyPartition = ANY_PARTITION;
            urgent = false;
            writeBytes = 0;
            return this;
        }
    }

    /** From {@link #evict}. */
    static final long NONE = -1;

    /** From evicting one victim: it has to be read first. */
    private static final long DEFERRED = -2;

    private static final int MAX_AWAITED = 256;
    private static final int MAX_AWAITED_BYTES = 2 << 20;
    private static final int POOL_SIZE = 16;
    private static final int SLICE_ENTRIES = 32;

    private final Maps maps;
    private final GridMap map;
    private final Ownership ownership;
    private final Order order;

    // The pool, in rising order of rank.
    private final int[] ranks = new int[POOL_SIZE];
    private final int[] usages = new int[POOL_SIZE];
    private final int[] partitions = new int[POOL_SIZE];
    private final long[] places = new long[POOL_SIZE];
    private final long[] addresses = new long[POOL_SIZE];
    private int count;

    private int nextPartition;

    /** Victims on disk whose keys are being read, the oldest first. */
    private final ArrayDeque<Awaited> awaited = new ArrayDeque<>(0);

    private long awaitedBytes;

    private record Awaited(int partition, long place, long address, int usage, OnDisk fetch) {}

    // Of the sampling that is going on.
    private int capacity;
    private int partition;
    private int now;
    private boolean careful;

    VictimPool(Maps maps, GridMap map, Ownership ownership, Order order) {
        this.maps = maps;
        this.map = map;
        this.ownership = ownership;
        this.order = order;
    }

    /** Evicts one entry as the order says and returns the bytes freed, or {@link #NONE}. */
    long evict() {
        if (order.onlyPartition != Order.ANY_PARTITION) {
            count = 0;
        }
        while (!awaited.isEmpty() && awaited.element().fetch.isFetched()) {
            Awaited victim = awaited.remove();
            awaitedBytes -= victim.fetch.expectedBytes();
            boolean suits = order.onlyPartition == Order.ANY_PARTITION || order.onlyPartition == victim.partition;
            long freedBytes = suits ? evict(victim.partition, victim.place, victim.address, victim.usage) : NONE;
            victim.fetch.release();
            if (freedBytes != NONE) {
                return Math.max(freedBytes, NONE);
            }
        }
        boolean deferred = awaited.size() >= MAX_AWAITED || awaitedBytes >= MAX_AWAITED_BYTES;
        // What is left in the pool, then a quick sample, then one that reads the records so as to skip what must stay.
        for (int attempt = 0; attempt < 4 && !deferred && isDue(); attempt++) {
            if (attempt > 0 && !refill(attempt > 1)) {
                break;
            }
            while (count > 0) {
                count--;
                long freedBytes = evict(partitions[count], places[count], addresses[count], usages[count]);
                if (freedBytes >= 0) {
                    return freedBytes;
                }
                // A warmer entry must not go in the place of one that is only slow to read.
                deferred |= freedBytes == DEFERRED;
            }
        }
        return NONE;
    }

    @Override
    public void visit(int usage, long place, long address) {
        int rank = map.usage().rank(usage, now);
        if (count == capacity && rank <= ranks[0]) {
            return;
        }
        if (careful && !Sampler.isOnDisk(address)) {
            MapShard shard = maps.shardOf(partition);
            EntryRecord entry = shard.shard().sampler().find(map.keyspace(), partition, place, address);
            if (entry == null || mustStay(shard, entry)) {
                return;
            }
        }
        int at;
        if (count == capacity) {
            for (at = 0; at + 1 < count && ranks[at + 1] < rank; at++) {
                copy(at + 1, at);
            }
        } else {
            for (at = count++; at > 0 && ranks[at - 1] >= rank; at--) {
                copy(at - 1, at);
            }
        }
        ranks[at] = rank;
        usages[at] = usage;
        partitions[at] = partition;
        places[at] = place;
        addresses[at] = address;
    }

    /** Returns false if there was no entry to look at. */
    private boolean refill(boolean carefully) {
        MapQuota quota = map.quota();
        int partitionCount = map.keyspace().partitionCount();
        boolean anywhere = order.onlyPartition == Order.ANY_PARTITION;
        long entries = Math.max(1, anywhere ? quota.ownedEntries() : quota.ownedEntries(order.onlyPartition));
        int perVictim = map.usage().samplesPerVictim();
        careful = carefully;
        capacity = anywhere ? (int) Math.max(1, Math.min(entries / perVictim, POOL_SIZE)) : 1;
        int wanted = capacity * perVictim;
        // Each partition gives the same share of its entries, so that all hands go round at one pace.
        double share = anywhere ? (double) SLICE_ENTRIES * partitionCount / entries : 1;
        long seen = 0;
        for (int i = 0; i < (anywhere ? partitionCount : 1) && (seen < wanted || count == 0); i++) {
            partition = anywhere ? nextPartition : order.onlyPartition;
            nextPartition = nextPartition + 1 == partitionCount ? 0 : nextPartition + 1;
            long size = quota.ownedEntries(partition);
            if (size > 0) {
                seen += sample((int) Math.min(Math.ceil(size * share), wanted), size);
            }
        }
        return seen > 0;
    }

    private long sample(int slice, long size) {
        MapShard shard = maps.shardOf(partition);
        long seen = 0;
        int shown;
        do {
            synchronized (shard.shard()) {
                now = map.usage().now();
                shown = mayEvictFrom(shard, partition)
                        ? shard.shard().sampler().sample(map.keyspace(), partition, slice, this)
                        : 0;
            }
            seen += shown;
        } while (careful && count == 0 && shown > 0 && seen < size);
        return seen;
    }

    private long evict(int from, long place, long address, int usage) {
        MapShard shard = maps.shardOf(from);
        synchronized (shard.shard()) {
            if (!isDue() || !mayEvictFrom(shard, from)) {
                return NONE;
            }
            Sampler sampler = shard.shard().sampler();
            SlotWords words = sampler.wordsOf(map.keyspace(), from, place, address);
            if (words == null || words.usage() != usage) {
                return NONE;
            }
            EntryRecord entry = null;
            try {
                if (!Sampler.isOnDisk(address) || shard.needsEntryToRemove(map, from)) {
                    entry = sampler.find(map.keyspace(), from, place, address);
                }
            } catch (OnDisk onDisk) {
                awaited.add(new Awaited(from, place, address, usage, onDisk));
                awaitedBytes += onDisk.expectedBytes();
                onDisk.fetch(() -> {});
                return DEFERRED;
            } catch (DiskFault fault) {
                if (fault.overloaded) {
                    return NONE;
                }
            }
            if ((entry != null && mustStay(shard, entry))
                    || (order.cause == EvictionCause.PER_NODE && !map.quota().claimExcess(from))) {
                return NONE;
            }
            long bytesBefore = map.keyspace().bytes(from);
            if (entry == null) {
                map.quota().countEviction(order.cause);
                shard.discard(map, from, place, address);
            } else if (!(shard.isExpired(entry)
                    ? shard.remove(map, entry, Effect.Kind.EXPIRED)
                    : shard.evict(map, entry, order.cause, usage))) {
                map.recount(from); // Gives back the excess that was claimed.
                return NONE;
            }
            order.lastPartition = from;
            return Math.max(0, bytesBefore - map.keyspace().bytes(from));
        }
    }

    /** Whether the limit that the order names is still exceeded. */
    private boolean isDue() {
        MapQuota quota = map.quota();
        return map.evicts()
                && switch (order.cause) {
                    case PER_NODE -> quota.ownedEntries() > quota.maxEntries;
                    case PER_PARTITION -> quota.ownedEntries(order.onlyPartition) > quota.maxEntriesPerPartition;
                    case USED_MEMORY -> quota.ownedBytes() > quota.maxBytes;
                    default -> quota.ownedEntries() > 0;
                };
    }

    private boolean mayEvictFrom(MapShard shard, int from) {
        if (map.quota().ownedEntries(from) == 0 || !ownership.serves(from)) {
            return false;
        }
        if (order.cause == EvictionCause.BACKUP_FULL
                && ownership.backupShortBytes(from, map.settings().totalBackups(), order.writeBytes) == 0) {
            return false;
        }
        return order.urgent || shard.admit(map, from, 0) == Outcome.APPLIED;
    }

    private boolean mustStay(MapShard shard, EntryRecord entry) {
        return entry.keyHash(maps.store().hashSeed()) == order.sparedHash || shard.isLocked(map, entry);
    }

    private void copy(int from, int to) {
        ranks[to] = ranks[from];
        usages[to] = usages[from];
        partitions[to] = partitions[from];
        places[to] = places[from];
        addresses[to] = addresses[from];
    }
}
