package io.filbert.query;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.index.ShardIndex;
import io.filbert.map.index.Terms;
import io.filbert.query.plan.Lookup;
import io.filbert.store.Prefetcher;
import io.filbert.store.Shard;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.term.TermHits;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the indexes name for a query in all the partitions of one shard. Valid for one hold of the shard's lock. */
public final class Probe {
    /** The size that the {@link Prefetcher} needs. */
    public static final int MAX_PREFETCHED = 64;

    private static final int MAX_COST = 512;

    private final Query query;
    private final MapShard shard;
    private final GridMap map;

    /** Null if the partitions have to be asked one by one. */
    private final @Nullable Lookup lookup;

    private final boolean isAnyBuilding;

    /** The last words of the rows. */
    private final long[] named;

    private boolean sorted;

    Probe(Query query, MapShard shard, GridMap map, TermHits hits) {
        this.query = query;
        this.shard = shard;
        this.map = map;
        Lookup planned = query.lookupFor(map);
        lookup = planned != null && planned.cost() <= MAX_COST && planned.collect(shard.indexes(), map, hits)
                ? planned
                : null;
        isAnyBuilding = lookup != null && lookup.isBuilding(shard.indexes(), map, ShardIndex.ANY_PARTITION);
        named = Arrays.copyOf(hits.words, lookup == null ? 0 : hits.size);
    }

    /** Drops from the first {@code count} partitions those in which nothing can match, and returns how many are left. */
    public int narrow(int[] partitions, int count) {
        BitSet hit = new BitSet(map.keyspace().partitionCount());
        for (long word : named) {
            hit.set(Terms.partitionOf(word));
        }
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int partition = partitions[i];
            if ((hit.get(partition) || !covers(partition)) && map.keyspace().size(partition) > 0) {
                partitions[kept++] = partition;
            }
        }
        return kept;
    }

    /** Has the cache misses of the first candidates overlap. */
    public void prefetch(Prefetcher prefetcher) {
        for (int i = 0; i < Math.min(named.length, MAX_PREFETCHED); i++) {
            prefetcher.add(map.keyspace(), Terms.partitionOf(named[i]), named[i] & Terms.CURSOR_MASK);
        }
        prefetcher.run();
    }

    /** Like {@link Query#step} from the start of a partition, without searching the indexes again. */
    public long step(int partition, Predicate<EntryRecord> visitor, Predicate<EntryRecord> undecided) {
        if (!covers(partition)) {
            return query.step(shard, map, partition, Shard.START, visitor, undecided);
        }
        if (!sorted) {
            Arrays.sort(named);
            sorted = true;
        }
        int found = Arrays.binarySearch(named, Terms.tagOf(partition, 0));
        int from = found < 0 ? -found - 1 : found;
        int to = from;
        while (to < named.length && Terms.partitionOf(named[to]) == partition) {
            to++;
        }
        long[] own = Arrays.copyOfRange(named, from, to);
        return query.visit(shard, map, partition, Shard.START, own, own.length, visitor, undecided);
    }

    private boolean covers(int partition) {
        return lookup != null && !(isAnyBuilding && lookup.isBuilding(shard.indexes(), map, partition));
    }
}
