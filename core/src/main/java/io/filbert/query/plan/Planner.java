package io.filbert.query.plan;

import io.filbert.map.index.Indexer;
import io.filbert.query.predicate.Criterion;
import io.filbert.query.predicate.Node;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the indexes that can serve a predicate. Which of several is best is decided in each partition. Planning is part
 * of every lookup, so it uses no streams, which take longer than the search.
 */
public final class Planner {
    /** The most searches that one index, or the alternatives of an AND, may add up to. */
    private static final int MAX_COST = 4096;

    private Planner() {}

    /** Null if it takes a scan. */
    public static @Nullable Lookup plan(Node node, Indexer[] indexers) {
        if (node instanceof Node.FromBuilder builder) {
            return plan(builder.part(), indexers);
        }
        if (node instanceof Node.Any any) {
            List<Lookup> parts = new ArrayList<>();
            for (Node part : any.parts()) {
                Lookup lookup = plan(part, indexers);
                if (lookup == null) {
                    return null;
                }
                parts.add(lookup);
            }
            return new Lookup.Union(parts, parts.stream().mapToInt(Lookup::cost).sum());
        }
        return planAll(node instanceof Node.All all ? all.parts() : List.of(node), indexers);
    }

    private static @Nullable Lookup planAll(List<Node> parts, Indexer[] indexers) {
        List<Criterion> conditions = new ArrayList<>();
        for (Node part : parts) {
            if (part instanceof Criterion condition && condition.spanCount() > 0 && !condition.hasUserOperand) {
                conditions.add(condition);
            }
        }
        List<IndexLookup> direct = new ArrayList<>();
        for (Indexer indexer : indexers) {
            IndexLookup lookup = match(indexer, conditions);
            if (lookup != null) {
                direct.add(lookup);
            }
        }
        direct.sort((first, second) -> second.precision() - first.precision());
        List<Lookup> possible = new ArrayList<>(direct);
        for (Node part : parts) {
            boolean hasParts = part instanceof Node.Any || part instanceof Node.All || part instanceof Node.FromBuilder;
            Lookup nested = hasParts ? plan(part, indexers) : null;
            if (nested != null) {
                possible.add(nested);
            }
        }
        List<Lookup> chosen = new ArrayList<>();
        int cost = 0;
        for (Lookup lookup : possible) {
            if (cost + lookup.cost() <= MAX_COST) {
                chosen.add(lookup);
                cost += lookup.cost();
            }
        }
        return chosen.isEmpty() ? null : chosen.size() == 1 ? chosen.get(0) : new Lookup.Fewest(chosen, cost);
    }

    private static @Nullable IndexLookup match(Indexer indexer, List<Criterion> conditions) {
        List<Criterion> equalities = new ArrayList<>();
        int cost = 1;
        for (String attribute : indexer.spec().attributes()) {
            Criterion equality = narrowestEquality(attribute, conditions);
            if (equality == null || (long) cost * equality.spanCount() > MAX_COST) {
                List<Criterion> ranges = ranges(attribute, conditions);
                boolean serves = indexer.spec().sorted() && !(equalities.isEmpty() && ranges.isEmpty());
                return serves ? new IndexLookup(indexer, equalities, ranges, cost) : null;
            }
            equalities.add(equality);
            cost *= equality.spanCount();
        }
        return new IndexLookup(indexer, equalities, List.of(), cost);
    }

    private static @Nullable Criterion narrowestEquality(String attribute, List<Criterion> conditions) {
        Criterion narrowest = null;
        for (Criterion condition : conditions) {
            if (condition.isEquality()
                    && condition.path.text.equals(attribute)
                    && (narrowest == null || condition.spanCount() < narrowest.spanCount())) {
                narrowest = condition;
            }
        }
        return narrowest;
    }

    private static List<Criterion> ranges(String attribute, List<Criterion> conditions) {
        List<Criterion> ranges = new ArrayList<>();
        for (Criterion condition : conditions) {
            // With several values, each condition may hold for another one, so their ranges cannot be intersected.
            if (!condition.isEquality()
                    && condition.path.text.equals(attribute)
                    && (ranges.isEmpty() || !condition.path.mayHaveSeveralValues())) {
                ranges.add(condition);
            }
        }
        return ranges;
    }
}
