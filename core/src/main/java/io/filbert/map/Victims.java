package io.filbert.map;

import io.filbert.store.EntryRecord;
import io.filbert.store.Sampler;

/**
 * Picks and evicts one map's entries, for one thread that holds no lock. It samples a slice of one partition after
 * another, whichever shard they are in, and keeps the few entries of the highest rank as its next victims. So it holds
 * one shard's lock at a time, and a victim that was used meanwhile is passed over.
 */
final class Victims implements Sampler.Visitor {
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

    // Of the sampling that is going on.
    private int capacity;
    private int partition;
    private int now;
    private boolean careful;

    Victims(Maps maps, GridMap map, Ownership ownership, Order order) {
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
        // What is left in the pool, then a quick sample, then one that reads the records so as to skip what must stay.
        for (int attempt = 0; attempt < 4 && isDue(); attempt++) {
            if (attempt > 0 && !refill(attempt > 1)) {
                break;
            }
            while (count > 0) {
                long freedBytes = evict(--count);
                if (freedBytes != NONE) {
                    return freedBytes;
                }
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
        if (careful) {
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
        Holdings holdings = map.holdings();
        int partitionCount = map.keyspace().partitionCount();
        boolean anywhere = order.onlyPartition == Order.ANY_PARTITION;
        long entries = Math.max(1, anywhere ? holdings.ownedEntries() : holdings.ownedEntries(order.onlyPartition));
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
            long size = holdings.ownedEntries(partition);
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

    private long evict(int victim) {
        int from = partitions[victim];
        MapShard shard = maps.shardOf(from);
        synchronized (shard.shard()) {
            if (!isDue() || !mayEvictFrom(shard, from)) {
                return NONE;
            }
            EntryRecord entry = shard.shard().sampler().find(map.keyspace(), from, places[victim], addresses[victim]);
            if (entry == null || entry.words().usage() != usages[victim] || mustStay(shard, entry)) {
                return NONE;
            }
            if (order.cause == EvictionCause.PER_NODE && !map.holdings().claimExcess(from)) {
                return NONE;
            }
            long bytesBefore = map.keyspace().bytes(from);
            if (shard.isExpired(entry)) {
                shard.remove(map, entry, Effect.Kind.EXPIRED);
            } else {
                map.usage().evicted(entry.keyHash(maps.store().hashSeed()), usages[victim]);
                map.holdings().countEviction(order.cause);
                shard.remove(map, entry, Effect.Kind.EVICTED);
            }
            order.lastPartition = from;
            return Math.max(0, bytesBefore - map.keyspace().bytes(from));
        }
    }

    /** Whether the limit that the order names is still exceeded. */
    private boolean isDue() {
        Holdings holdings = map.holdings();
        return switch (order.cause) {
            case PER_NODE -> holdings.ownedEntries() > holdings.maxEntries;
            case PER_PARTITION -> holdings.ownedEntries(order.onlyPartition) > holdings.maxEntriesPerPartition;
            case USED_MEMORY -> holdings.ownedBytes() > holdings.maxBytes;
            default -> holdings.ownedEntries() > 0;
        };
    }

    private boolean mayEvictFrom(MapShard shard, int from) {
        if (map.holdings().ownedEntries(from) == 0 || !ownership.serves(from)) {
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
