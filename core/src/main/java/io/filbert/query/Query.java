package io.filbert.query;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.index.Indexer;
import io.filbert.map.index.Terms;
import io.filbert.query.plan.Lookup;
import io.filbert.query.plan.Planner;
import io.filbert.query.predicate.Node;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.NeedsUserCode;
import io.filbert.store.Shard;
import io.filbert.store.index.Scanner;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.term.TermHits;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A compiled predicate for one map. Thread-safe.
 *
 * <p>An index only names candidates, by the scan cursors of their keys. They are visited in that order and tested like
 * any entry. So a walk can change between index and scan at any step, and go on on another member.
 */
public final class Query {
    /** What one step may do, in the units of {@link EntryReader}: a few tenths of a millisecond. */
    private static final long STEP_WORK = 320_000;

    private static final int ENTRY_WORK = 96;
    private static final int CANDIDATE_WORK = 256;
    private static final int READ_AHEAD_BYTES = 128 << 10;

    /** An index serves a partition only if it names at most this part of the entries, or very few. */
    private static final int SELECTIVITY_DIVISOR = 4;

    private static final int FEW = 16;

    /** The rows of a shard's partitions lie mixed, and a step may pass so many to find those of its own. */
    private static final int MAX_ROWS_PASSED = 128 << 10;

    private final String mapName;
    private final Node root;
    private final int @Nullable [] partitions;
    private final ThreadLocal<EntryReader> readers;
    private volatile @Nullable Plan plan;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Plan(Indexer[] indexers, @Nullable Lookup lookup) {}

    /** One step's way through the entries. */
    private final class Step implements Predicate<EntryRecord>, Consumer<EntryRecord> {
        private final EntryReader reader = readers.get();
        private final long endOfWork = reader.work + STEP_WORK;
        private final Predicate<EntryRecord> visitor;
        private final Predicate<EntryRecord> undecided;
        private boolean wantsMore = true;

        Step(Predicate<EntryRecord> visitor, Predicate<EntryRecord> undecided) {
            this.visitor = visitor;
            this.undecided = undecided;
        }

        @Override
        public boolean test(EntryRecord entry) {
            accept(entry);
            return wantsMore;
        }

        @Override
        public void accept(EntryRecord entry) {
            reader.work += ENTRY_WORK;
            Boolean matches = decide(reader.of(mapName, entry));
            if (matches == null) {
                wantsMore &= undecided.test(entry);
            } else if (matches) {
                wantsMore &= visitor.test(entry);
            }
            wantsMore &= reader.work < endOfWork;
        }
    }

    Query(String mapName, Node root, int @Nullable [] partitions, ThreadLocal<EntryReader> readers) {
        this.mapName = mapName;
        this.root = root;
        this.partitions = partitions;
        this.readers = readers;
    }

    /** The only partitions that are asked, in ascending order, or null for all. */
    public int @Nullable [] partitions() {
        return partitions == null ? null : partitions.clone();
    }

    /** Tests an entry, with user code if need be. Its partition is not looked at. */
    public boolean matches(byte[] key, byte[] value) {
        return root.test(readers.get().of(mapName, key, value));
    }

    /**
     * Does one bounded step of a walk over a partition, under its lock, with the cursors and promises of {@link
     * MapShard#scan}. It may visit nothing and still not be at the end. Neither visitor may change the shard.
     *
     * @param visitor sees the entries that match, and returns whether it wants more
     * @param undecided likewise sees those that only {@link #matches} can test
     */
    public long step(
            MapShard shard,
            GridMap map,
            int partition,
            long cursor,
            Predicate<EntryRecord> visitor,
            Predicate<EntryRecord> undecided) {
        Lookup lookup = lookupFor(map);
        long limit =
                Math.max(FEW, Math.min(Lookup.MAX_CANDIDATES, map.keyspace().size(partition) / SELECTIVITY_DIVISOR));
        if (lookup != null && lookup.cost() <= limit && Shard.isCursor(cursor)) {
            shard.indexes().resumeBuilds(map, partition);
            TermHits hits = hits().reset((int) limit, MAX_ROWS_PASSED, Terms.PARTITION_MASK, Terms.tagOf(partition, 0));
            if (!lookup.isBuilding(shard.indexes(), map, partition) && lookup.collect(shard.indexes(), map, hits)) {
                return visit(shard, map, partition, cursor, hits.words, hits.size, visitor, undecided);
            }
        }
        return shard.scan(map, partition, cursor, new Step(visitor, undecided));
    }

    /** Searches the indexes of a shard, whose lock the caller holds. It reads no entry. */
    public Probe probe(MapShard shard, GridMap map) {
        return new Probe(this, shard, map, hits().reset(Lookup.MAX_CANDIDATES, MAX_ROWS_PASSED, 0, 0));
    }

    private TermHits hits() {
        return readers.get().hits(2 * Lookup.MAX_CANDIDATES);
    }

    private @Nullable Boolean decide(EntryReader reader) {
        try {
            return root.test(reader);
        } catch (NeedsUserCode e) {
            return null;
        }
    }

    @SuppressWarnings("ArrayEquals") // A map's indexes are the same for as long as the array is.
    @Nullable
    Lookup lookupFor(GridMap map) {
        Indexer[] indexers = map.indexers;
        Plan current = plan;
        if (indexers.length == 0) {
            return null;
        }
        if (current == null || current.indexers != indexers) {
            current = new Plan(indexers, Planner.plan(root, indexers));
            plan = current;
        }
        return current.lookup;
    }

    /** Leaves the candidates from the cursor on, in order and each once. */
    private static int keepFrom(long cursor, long[] candidates, int count) {
        int ahead = 0;
        for (int i = 0; i < count; i++) {
            candidates[ahead] = candidates[i] & Terms.CURSOR_MASK;
            ahead += candidates[ahead] >= cursor ? 1 : 0;
        }
        Arrays.sort(candidates, 0, ahead);
        int kept = 0;
        for (int i = 0; i < ahead; i++) {
            if (kept == 0 || candidates[i] != candidates[kept - 1]) {
                candidates[kept++] = candidates[i];
            }
        }
        return kept;
    }

    /** Does a step over the candidates that rows have named, and reorders those. */
    long visit(
            MapShard shard,
            GridMap map,
            int partition,
            long cursor,
            long[] candidates,
            int rows,
            Predicate<EntryRecord> visitor,
            Predicate<EntryRecord> undecided) {
        Step step = new Step(visitor, undecided);
        int count = keepFrom(cursor, candidates, rows);
        Scanner scanner = shard.shard().scanner();
        for (int i = 0; i < count; i++) {
            step.reader.work += CANDIDATE_WORK;
            if (!step.wantsMore) {
                return candidates[i];
            }
            if (!scanner.isAtHand(map.keyspace(), partition, candidates[i])) {
                if (i > 0) {
                    return candidates[i];
                }
                for (int ahead = 0, bytes = 0; ahead < count && bytes < READ_AHEAD_BYTES; ahead++) {
                    bytes += scanner.want(map.keyspace(), partition, candidates[ahead]);
                }
                scanner.requireWanted();
            }
            shard.indexes().visit(map, partition, candidates[i], step);
        }
        return Shard.END;
    }
}
