package io.filbert.query;

import io.filbert.map.Indexer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the indexes that can serve a predicate. Which of several is best is decided in each partition. */
final class Planner {
    /** The most searches that one index, or the alternatives of an AND, may add up to. */
    private static final int MAX_COST = 4096;

    private Planner() {}

    /** Null if it takes a scan. */
    static @Nullable Lookup plan(Node node, Indexer[] indexers) {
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
        List<Lookup> nested = new ArrayList<>();
        for (Node part : parts) {
            if (part instanceof Criterion condition && condition.spanCount() > 0 && !condition.hasUserOperand) {
                conditions.add(condition);
            } else if (part instanceof Node.Any || part instanceof Node.All) {
                Optional.ofNullable(plan(part, indexers)).ifPresent(nested::add);
            }
        }
        List<IndexLookup> direct = new ArrayList<>();
        for (Indexer indexer : indexers) {
            Optional.ofNullable(match(indexer, conditions)).ifPresent(direct::add);
        }
        direct.sort(Comparator.comparingInt(IndexLookup::precision).reversed());
        List<Lookup> chosen = new ArrayList<>();
        int cost = 0;
        for (Lookup lookup : Stream.concat(direct.stream(), nested.stream()).toList()) {
            if (cost + lookup.cost() <= MAX_COST) {
                chosen.add(lookup);
                cost += lookup.cost();
            }
        }
        return chosen.isEmpty() ? null : chosen.size() == 1 ? chosen.get(0) : new Lookup.Fewest(chosen, cost);
    }

    private static @Nullable IndexLookup match(Indexer indexer, List<Criterion> conditions) {
        List<Criterion> equalities = new ArrayList<>();
        long cost = 1;
        for (String attribute : indexer.spec().attributes()) {
            List<Criterion> own = conditions.stream()
                    .filter(condition -> condition.path.text.equals(attribute))
                    .toList();
            Criterion equality = own.stream()
                    .filter(Criterion::isEquality)
                    .min(Comparator.comparingInt(Criterion::spanCount))
                    .orElse(null);
            if (equality != null && cost * equality.spanCount() <= MAX_COST) {
                equalities.add(equality);
                cost *= equality.spanCount();
                continue;
            }
            // With several values, each condition may hold for another one, so their ranges cannot be intersected.
            boolean several = !own.isEmpty() && own.get(0).path.mayHaveSeveralValues();
            List<Criterion> ranges = own.stream()
                    .filter(condition -> !condition.isEquality())
                    .limit(several ? 1 : own.size())
                    .toList();
            boolean serves = indexer.spec().sorted() && !(equalities.isEmpty() && ranges.isEmpty());
            return serves ? new IndexLookup(indexer, equalities, ranges) : null;
        }
        return new IndexLookup(indexer, equalities, List.of());
    }
}
