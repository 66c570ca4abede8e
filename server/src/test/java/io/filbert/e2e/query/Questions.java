package io.filbert.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.client.impl.proxy.ClientMapProxy;
import com.hazelcast.map.IMap;
import com.hazelcast.projection.Projection;
import com.hazelcast.projection.Projections;
import com.hazelcast.query.PagingPredicate;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.Predicates;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Draws the calls that read a map through a condition. */
final class Questions {
    /** All choices have been made. */
    record Question(String text, BiFunction<IMap<Object, Object>, Side, List<String>> ask) {}

    private interface Aggregation extends Function<String, Aggregator<Map.Entry<Object, Object>, ?>> {}

    private final Dice dice;
    private final Family family;
    private final Conditions conditions;
    private final ToIntFunction<Object> partitionOf;

    Questions(Dice dice, Family family, Conditions conditions, ToIntFunction<Object> partitionOf) {
        this.dice = dice;
        this.family = family;
        this.conditions = conditions;
        this.partitionOf = partitionOf;
    }

    static Question keys(Condition where) {
        return new Question("keySet " + where, (map, side) -> Answers.unordered(map.keySet(where.predicate(side))));
    }

    Question draw(Condition condition) {
        Condition where = dice.oneIn(family.hasPlainKeys() ? 8 : 3) ? conditions.inPartitions(condition) : condition;
        return switch (dice.below(12)) {
            case 0 ->
                new Question("values " + where, (map, side) -> Answers.unordered(map.values(where.predicate(side))));
            case 1 ->
                new Question(
                        "entrySet " + where, (map, side) -> Answers.unordered(map.entrySet(where.predicate(side))));
            case 2, 3 -> family.hasSortableKeys() ? pages(condition) : keys(where);
            case 4, 5, 6 -> aggregation(where);
            case 7 -> projection(where);
            case 8 -> iteration(condition);
            case 9 -> dice.oneIn(4) ? mistake() : keys(where);
            default -> keys(where);
        };
    }

    /** What has to fail, at least if the attribute is there and is a number. */
    private Question mistake() {
        Attribute attribute = conditions.attribute();
        // In JSON this equality just does not hold, and for a boolean Hazelcast takes any text for false.
        boolean inJson = attribute.path().startsWith("__key") ? family.hasJsonKeys() : family.isJson();
        String test = attribute.domain() == Domain.BOOLEAN
                ? " like '1%'"
                : dice.among(List.of(inJson ? " < 'x'" : " = 'no number'", " > 'no number'", " like '1%'"));
        String sql = attribute.path() + test;
        return keys(new Condition("sql(" + sql + ")", Predicates.sql(sql)));
    }

    /** Walks forwards, backwards and past the end, so that the anchors are made and used. */
    private Question pages(Condition where) {
        int size = dice.between(1, 25);
        int kind = dice.below(family.hasSortableValues() ? 3 : 2);
        List<Integer> pages = dice.several(1, 4, () -> dice.below(5));
        Set<Object> keys = dice.oneIn(6) ? new HashSet<>(dice.several(20, 40, () -> family.key(dice))) : null;
        String call = List.of("keySet", "entrySet", "values").get(kind);
        String text = call + " pages " + pages + " of " + size + (keys == null ? "" : " in partitions of " + keys);
        Comparator<Map.Entry<Object, Object>> order = family.hasClasses() && keys == null ? comparator() : null;
        boolean everywhere = keys == null && dice.oneIn(6);
        String all = text + (order == null ? "" : " with a comparator") + " " + (everywhere ? "" : where);
        BiFunction<IMap<Object, Object>, Side, List<String>> paged = (map, side) -> {
            PagingPredicate<Object, Object> paging = everywhere
                    ? Predicates.pagingPredicate(order, size)
                    : Predicates.pagingPredicate(where.predicate(side), order, size);
            Predicate<Object, Object> sent = keys == null ? paging : Predicates.multiPartitionPredicate(keys, paging);
            return linesOf(pages, page -> {
                paging.setPage(page);
                return kind == 0 ? map.keySet(sent) : kind == 1 ? map.entrySet(sent) : map.values(sent);
            });
        };
        if (kind != 2 || keys == null) {
            return new Question(all, paged);
        }
        // Here Hazelcast's pages disagree with its own unpaged answer, so they are cut from that.
        return new Question(all, (map, side) -> {
            if (side == Side.FILBERT) {
                return paged.apply(map, side);
            }
            List<Object> values = map.entrySet(Predicates.multiPartitionPredicate(keys, where.predicate(side))).stream()
                    .sorted(Questions::byValueThenKeyHash)
                    .map(Map.Entry::getValue)
                    .toList();
            return linesOf(
                    pages,
                    page -> values.stream().skip((long) page * size).limit(size).toList());
        });
    }

    private Comparator<Map.Entry<Object, Object>> comparator() {
        return switch (dice.below(3)) {
            case 0 -> new Beans.ByTextLength();
            case 1 -> new Beans.ByTextLength().reversed();
            default -> null;
        };
    }

    private static List<String> linesOf(List<Integer> pages, IntFunction<Collection<?>> itemsOfPage) {
        List<String> lines = new ArrayList<>();
        for (int page : pages) {
            itemsOfPage
                    .apply(page)
                    .forEach(item -> lines.add(lines.size() + ", page " + page + ": " + Answers.show(item)));
        }
        return lines;
    }

    @SuppressWarnings("unchecked") // Values of mixed types fail, as they do in a page.
    private static int byValueThenKeyHash(Map.Entry<Object, Object> first, Map.Entry<Object, Object> second) {
        int order = ((Comparable<Object>) first.getValue()).compareTo(second.getValue());
        return order != 0
                ? order
                : Integer.compare(first.getKey().hashCode(), second.getKey().hashCode());
    }

    private Question aggregation(Condition condition) {
        Attribute attribute = conditions.attribute();
        Map<String, Aggregation> choices = aggregations(attribute);
        String name = dice.among(List.copyOf(choices.keySet()));
        boolean everywhere = dice.oneIn(5);
        String path = attribute.path();
        Condition where = name.endsWith("Sum") || name.endsWith("Avg") ? withoutNulls(path) : condition;
        UnaryOperator<Object> plain = attribute.domain().hasEqualsOfOtherForms() || name.equals("distinctValues")
                ? Answers::byValue
                : value -> value;
        return new Question(name + "(" + path + ") " + (everywhere ? "" : where), (map, side) -> {
            var aggregator = choices.get(name).apply(path);
            Object result = everywhere ? map.aggregate(aggregator) : map.aggregate(aggregator, where.predicate(side));
            if (result instanceof Map.Entry<?, ?> entry) {
                // Any of the entries that tie may be chosen, so this compares what it was chosen for.
                assertThat(entry.getValue()).isEqualTo(map.get(entry.getKey()));
                result = map.project(
                        Projections.singleAttribute(path), Predicates.equal("__key", (Comparable<?>) entry.getKey()));
            }
            return result instanceof Collection<?> items
                    ? Answers.unordered(items.stream().map(plain).toList())
                    : List.of(Answers.show(name.startsWith("comparable") ? plain.apply(result) : result));
        });
    }

    private Condition withoutNulls(String path) {
        Condition other = conditions.draw();
        return new Condition(
                path + " != null and " + other,
                side -> Predicates.and(Predicates.notEqual(path, null), other.predicate(side)),
                List.of());
    }

    private Map<String, Aggregation> aggregations(Attribute attribute) {
        Map<String, Aggregation> all = new LinkedHashMap<>();
        all.put("countAll", path -> Aggregators.count());
        all.put("count", Aggregators::count);
        all.put("distinct", Aggregators::distinct);
        all.put("comparableMax", Aggregators::comparableMax);
        all.put("comparableMin", Aggregators::comparableMin);
        all.put("countThis", path -> Aggregators.count("this"));
        all.put("distinctValues", path -> Aggregators.distinct());
        if (family.isJson()) {
            all.put("greatestValue", path -> Aggregators.comparableMax());
        }
        if (family.hasPlainKeys() && !attribute.isMany()) {
            all.put("maxBy", Aggregators::maxBy);
            all.put("minBy", Aggregators::minBy);
        }
        if (attribute.domain().addsUpExactly()) {
            all.put("fixedPointSum", Aggregators::fixedPointSum);
            all.put("floatingPointSum", Aggregators::floatingPointSum);
            all.put("numberAvg", Aggregators::numberAvg);
        }
        switch (attribute.domain()) {
            case INT -> putBoth(all, "integer", Aggregators::integerSum, Aggregators::integerAvg);
            case LONG -> putBoth(all, "long", Aggregators::longSum, Aggregators::longAvg);
            case DOUBLE -> putBoth(all, "double", Aggregators::doubleSum, Aggregators::doubleAvg);
            case DECIMAL -> putBoth(all, "bigDecimal", Aggregators::bigDecimalSum, Aggregators::bigDecimalAvg);
            case BIG_INTEGER -> putBoth(all, "bigInteger", Aggregators::bigIntegerSum, Aggregators::bigIntegerAvg);
            default -> {}
        }
        return all;
    }

    private static void putBoth(Map<String, Aggregation> all, String type, Aggregation sum, Aggregation average) {
        all.put(type + "Sum", sum);
        all.put(type + "Avg", average);
    }

    private Question projection(Condition where) {
        List<String> paths = paths();
        boolean everywhere = dice.oneIn(5);
        return new Question(
                "project" + paths + " " + (everywhere ? "" : where),
                (map, side) -> Answers.unordered(
                        everywhere ? map.project(onto(paths)) : map.project(onto(paths), where.predicate(side))));
    }

    private Question iteration(Condition drawn) {
        // Hazelcast's iterator does not read the position just past the end of a JSON array as null.
        Condition where = family.isJson() && drawn.text().matches("(?s).*\\[\\d].*")
                ? new Condition("true", Predicates.alwaysTrue())
                : drawn;
        List<String> paths = paths();
        int fetchSize = dice.between(1, 3);
        List<Integer> partitions = dice.several(5, 5, () -> partitionOf.applyAsInt(family.key(dice)));
        return new Question("iterator" + paths + " over " + partitions + " " + where, (map, side) -> {
            List<Object> items = new ArrayList<>();
            for (int partition : partitions) {
                ((ClientMapProxy<Object, Object>) map)
                        .iterator(fetchSize, partition, onto(paths), where.predicate(side))
                        .forEachRemaining(items::add);
            }
            return Answers.unordered(items);
        });
    }

    /** The client refuses to project onto {@code [any]}. */
    private List<String> paths() {
        return Stream.generate(conditions::attribute)
                .filter(attribute -> !attribute.isMany())
                .map(Attribute::path)
                .limit(dice.below(4))
                .toList();
    }

    private static Projection<Map.Entry<Object, Object>, ?> onto(List<String> paths) {
        return switch (paths.size()) {
            case 0 -> Projections.identity();
            case 1 -> Projections.singleAttribute(paths.get(0));
            default -> Projections.multiAttribute(paths.toArray(String[]::new));
        };
    }
}
