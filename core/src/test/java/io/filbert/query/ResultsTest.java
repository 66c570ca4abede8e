package io.filbert.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import com.hazelcast.projection.Projections;
import io.filbert.query.result.Paging;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregators, projections and pages, as Hazelcast's client decodes them. */
class ResultsTest {
    private final QueryRig rig = new QueryRig();

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "0, 40", "1, 40", "2, 40"})
    void aggregatesLikeHazelcast(int format, int count) {
        IntStream.range(0, count)
                .forEach(n -> rig.put(n, Samples.inEachFormat(n).get(format)));
        List.<Aggregator<Object, ?>>of(
                        Aggregators.count(),
                        Aggregators.count("name"),
                        Aggregators.count("marks[any]"),
                        Aggregators.count("pet.kind"),
                        Aggregators.integerSum("age"),
                        Aggregators.integerAvg("marks[any]"),
                        Aggregators.longSum("id"),
                        Aggregators.longAvg("age"),
                        Aggregators.doubleSum("score"),
                        Aggregators.doubleAvg("age"),
                        Aggregators.fixedPointSum("score"),
                        Aggregators.floatingPointSum("pets[any].legs"),
                        Aggregators.numberAvg("age"),
                        Aggregators.comparableMax("name"),
                        Aggregators.comparableMin("zoned"),
                        Aggregators.comparableMax("ratio"),
                        Aggregators.distinct("name"),
                        Aggregators.distinct("tags[any]"),
                        Aggregators.distinct("money"),
                        Aggregators.maxBy("id"),
                        Aggregators.minBy("score"))
                .forEach(this::check);
    }

    @Test
    void aggregatesBigNumbers() {
        IntStream.range(0, 8).forEach(n -> rig.put(BigInteger.TEN.pow(n * 5), BigDecimal.valueOf(n, n)));
        List.<Aggregator<Object, ?>>of(
                        Aggregators.bigDecimalSum(),
                        Aggregators.bigDecimalAvg(),
                        Aggregators.bigIntegerSum("__key"),
                        Aggregators.bigIntegerAvg("__key"))
                .forEach(this::check);
        assertThatThrownBy(() -> check(Aggregators.longSum())).hasMessageContaining("to a sum of the kind 'long'");
    }

    @Test
    void numbersOfEqualValueAreNotDistinct() {
        List.of(1, 1L, 1.0, 1.5f, 1.5, "1").forEach(value -> rig.put(value, value));
        Set<?> distinct = rig.classes.object(aggregate(Aggregators.distinct()));
        assertThat(distinct).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void projectsRecordsAndArrays(int format) {
        GenericRecord person = (GenericRecord) Samples.inEachFormat(5).get(format);
        Object[] row = project(
                Projections.multiAttribute(
                        "rank", "pet", "pets[1]", "pets", "marks", "flags", "tags", "stamp", "none", "this", "__key"),
                person);
        GenericRecord[] pets = person.getArrayOfGenericRecord("pets");
        assertThat(row)
                .containsExactly(
                        (short) -5,
                        person.getGenericRecord("pet"),
                        pets[1],
                        Arrays.copyOf(pets, 2, Object[].class),
                        new int[] {5},
                        new boolean[2],
                        new String[] {"t2", null, "last"},
                        Samples.DAY.atTime(5, 0),
                        null,
                        person,
                        "key");
        assertThat(this.<Object>project(Projections.singleAttribute("pets[0]"), person))
                .isEqualTo(pets[0]);
        assertThat(this.<Map.Entry<?, ?>>project(Projections.identity(), person).getValue())
                .isEqualTo(person);
    }

    @Test
    void projectsPartsOfJson() {
        assertThat(this.<Object[]>project(Projections.multiAttribute("age", "pet", "marks", "none"), Samples.json(5)))
                .containsExactly(5L, new HazelcastJsonValue("{\"kind\": \"k2\"}"), new HazelcastJsonValue("[5]"), null);
    }

    @Test
    void pagesFromAnchorsAndAcrossSkippedPages() {
        IntStream.range(0, 23).forEach(n -> rig.put(n, "v" + (9 - n / 4)));
        Paging third = page(null, 1, 2, List.of());
        assertThat(keys(third)).containsExactly(15, 8, 9, 10, 11);
        assertThat(third.anchors())
                .extracting(anchor -> rig.classes.<Object>object(anchor.key()))
                .containsExactly(17, 14, 11);
        Paging last = page(null, 1, 4, third.anchors());
        assertThat(keys(last)).containsExactly(1, 2, 3);
        assertThat(last.anchors()).extracting(Paging.Anchor::page).containsExactly(0, 1, 2, 3);
        assertThat(keys(page(null, 1, 1, last.anchors()))).containsExactly(18, 19, 12, 13, 14);
        assertThat(keys(page(null, 1, 9, last.anchors()))).isEmpty();
        assertThat(keys(page(null, 0, 1, List.of()))).containsExactly(5, 6, 7, 8, 9);
        byte[] descending =
                rig.classes.data(Map.Entry.<Integer, Object>comparingByKey().reversed());
        assertThat(keys(page(descending, 2, 0, List.of()))).containsExactly(22, 21, 20, 19, 18);

        rig.put(99, Samples.compact(1));
        assertThatThrownBy(() -> page(null, 1, 0, List.of())).hasMessageContaining("not comparable");
    }

    private Paging page(byte[] comparator, int iterationType, int page, List<Paging.Anchor> anchors) {
        return rig.gather(() -> rig.queries.paging("map", null, comparator, iterationType, page, 5, anchors));
    }

    private List<Object> keys(Paging paging) {
        return paging.entries().stream()
                .map(entry -> rig.classes.<Object>object(entry.key()))
                .toList();
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private <T> T project(Object projection, Object value) {
        return rig.classes.object(rig.queries
                .projection("map", rig.classes.data(projection))
                .apply(rig.classes.data("key"), rig.classes.data(value)));
    }

    private byte[] aggregate(Aggregator<Object, ?> aggregator) {
        return rig.gather(() -> rig.queries.aggregation("map", rig.classes.data(aggregator)))
                .result();
    }

    private void check(Aggregator<Object, ?> aggregator) {
        Object actual = rig.classes.object(aggregate(aggregator));
        rig.forEach(
                rig.queries.query("map", null), (key, value) -> aggregator.accumulate(rig.classes.entry(key, value)));
        assertThat(plain(actual)).as(aggregator.getClass().getSimpleName()).isEqualTo(plain(aggregator.aggregate()));
    }

    private static Object plain(Object result) {
        if (result instanceof Map.Entry<?, ?> entry) {
            return List.of(entry.getKey(), entry.getValue());
        }
        return result instanceof Set<?> set ? new HashSet<>(set) : result;
    }
}
