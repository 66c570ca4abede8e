package io.filbert.query.plan;

import io.filbert.map.GridMap;
import io.filbert.map.index.Indexer;
import io.filbert.map.index.Indexes;
import io.filbert.map.index.ShardIndex;
import io.filbert.map.index.Terms;
import io.filbert.protocol.RequestException;
import io.filbert.query.predicate.Criterion;
import io.filbert.query.read.IndexRow;
import io.filbert.query.value.ValueKind;
import io.filbert.store.term.TermHits;
import io.filbert.store.term.TermTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Searches one index: by equality on its first attributes, and perhaps by a range on the next. */
final class IndexLookup implements Lookup {
    private static final int MAX_CACHED_SIGNATURES = 64;

    private final Indexer indexer;
    private final List<Criterion> equalities;

    /** All of which one value has to pass. */
    private final List<Criterion> ranges;

    private final int cost;

    /** Replaced as a whole. Threads race to add to it, which does no harm. */
    private volatile Searches[] cached = {};

    /** The rows to find in the table of one signature: pairs of a first and a last, or null if it takes a scan. */
    private record Searches(long signature, @Nullable List<long[]> bounds) {}

    IndexLookup(Indexer indexer, List<Criterion> equalities, List<Criterion> ranges, int cost) {
        this.indexer = indexer;
        this.equalities = equalities;
        this.ranges = ranges;
        this.cost = cost;
    }

    /** Higher for a lookup that is likely to find less. */
    int precision() {
        return 2 * equalities.size() + (ranges.isEmpty() ? 0 : 1);
    }

    @Override
    public int cost() {
        return cost;
    }

    @Override
    public boolean collect(Indexes indexes, GridMap map, TermHits hits) {
        ShardIndex index = indexes.rowsOf(map, indexer);
        for (int i = 0; i < index.tableCount(); i++) {
            TermTable table = index.table(i);
            List<long[]> bounds = boundsFor(index.signature(i), table.width());
            if (bounds == null) {
                return false;
            }
            for (int pair = 0; pair < bounds.size(); pair += 2) {
                if (!table.collect(bounds.get(pair), bounds.get(pair + 1), hits)) {
                    return false;
                }
            }
        }
        return true;
    }

    @Override
    public boolean isBuilding(Indexes indexes, GridMap map, int partition) {
        return indexes.rowsOf(map, indexer).isBuilding(partition);
    }

    private @Nullable List<long[]> boundsFor(long signature, int width) {
        Searches[] known = cached;
        for (Searches searches : known) {
            if (searches.signature == signature) {
                return searches.bounds;
            }
        }
        if (known.length == MAX_CACHED_SIGNATURES) {
            return null;
        }
        Searches[] more = Arrays.copyOf(known, known.length + 1);
        more[known.length] = new Searches(signature, makeBounds(signature, width));
        cached = more;
        return more[known.length].bounds;
    }

    private @Nullable List<long[]> makeBounds(long signature, int width) {
        List<List<IndexRow.Span>> choices = new ArrayList<>();
        try {
            for (int i = 0; i < equalities.size() && signature != Terms.UNREADABLE; i++) {
                choices.add(equalities.get(i).spans(kindAt(signature, i)));
            }
            if (!ranges.isEmpty() && signature != Terms.UNREADABLE) {
                choices.add(rangeOf(kindAt(signature, equalities.size())));
            }
        } catch (RequestException operandDoesNotFit) {
            // Whether that is an error depends on the rest of the predicate, as a scan will show.
            return null;
        }
        List<long[]> bounds = new ArrayList<>();
        addBounds(choices, new ArrayList<>(), width, bounds);
        return bounds;
    }

    /** The one span that the ranges have in common, or none if the kind has no ranges. */
    private List<IndexRow.Span> rangeOf(ValueKind kind) {
        IndexRow.Span common = null;
        for (Criterion range : ranges) {
            for (IndexRow.Span span : range.spans(kind)) {
                common = common == null ? span : common.intersect(span);
            }
        }
        return common == null ? List.of() : List.of(common);
    }

    /** Adds a pair for each way to go on choosing one span for each attribute. */
    private void addBounds(
            List<List<IndexRow.Span>> choices, List<IndexRow.Span> chosen, int width, List<long[]> bounds) {
        if (chosen.size() < choices.size()) {
            for (IndexRow.Span span : choices.get(chosen.size())) {
                chosen.add(span);
                addBounds(choices, chosen, width, bounds);
                chosen.remove(chosen.size() - 1);
            }
            return;
        }
        long[] low = new long[width];
        long[] high = new long[width];
        Arrays.fill(low, Long.MIN_VALUE);
        Arrays.fill(high, Long.MAX_VALUE);
        int at = 0;
        long hash = 0;
        for (IndexRow.Span span : chosen) {
            int words = Math.min(span.low().length, width - 1 - at);
            System.arraycopy(span.low(), 0, low, at, words);
            System.arraycopy(span.high(), 0, high, at, words);
            at += words;
            hash = IndexRow.combine(hash, span.hash());
        }
        if (!chosen.isEmpty() && !indexer.spec().sorted()) {
            low[0] = hash;
            high[0] = hash;
        }
        bounds.add(low);
        bounds.add(high);
    }

    private ValueKind kindAt(long signature, int attribute) {
        return ValueKind.ofCode(signature
                >>> (ValueKind.CODE_BITS * (indexer.spec().attributes().size() - 1 - attribute)));
    }
}
