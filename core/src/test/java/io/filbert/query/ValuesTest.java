package io.filbert.query;

import static com.hazelcast.query.Predicates.and;
import static com.hazelcast.query.Predicates.between;
import static com.hazelcast.query.Predicates.equal;
import static com.hazelcast.query.Predicates.greaterThan;
import static com.hazelcast.query.Predicates.in;
import static com.hazelcast.query.Predicates.lessThan;
import static com.hazelcast.query.Predicates.newPredicateBuilder;
import static com.hazelcast.query.Predicates.not;
import static com.hazelcast.query.Predicates.notEqual;
import static com.hazelcast.query.Predicates.sql;
import static io.filbert.query.QueryRig.hash;
import static io.filbert.query.QueryRig.sorted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.PredicateBuilder.EntryObject;
import io.filbert.query.result.Paging;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What equals what, by scan and by either kind of index. Each value is stored under its position. */
@SuppressWarnings("JavaUtilDate")
class ValuesTest {
    private final List<QueryRig> rigs =
            List.of(new QueryRig(), new QueryRig(hash("this"), hash("a")), new QueryRig(sorted("this"), sorted("a")));
    private final QueryRig scanned = rigs.get(0);

    public record Holder(Object a) implements Serializable {}

    enum Release {
        OLD,
        NEW;

        @Override
        public String toString() {
            return this == OLD ? "1.0" : "2.0";
        }
    }

    @AfterEach
    void close() {
        rigs.forEach(QueryRig::close);
    }

    @Test
    void aBuilderNeedsNoClassesAndUsesIndexes() {
        storeJson("{\"a\": 30}", "{\"a\": 31, \"b\": true}", "{}");
        check(newPredicateBuilder().getEntryObject().get("a").equal(30), 0);
        EntryObject entry = newPredicateBuilder().getEntryObject();
        Predicate<?, ?> both = entry.get("a").in(31, 32).and(entry.is("b"));
        check(both, 1);
        check(not(newPredicateBuilder().getEntryObject().get("a").lessThan(31)), 1, 2);
        assertThat(rigs.get(1).candidates(and(both, notEqual("c", 1)))).isOne();
        assertThat(scanned.classes.calls).isZero();
        assertThatThrownBy(() -> scanned.query(newPredicateBuilder())).hasMessageContaining("no condition");
    }

    @Test
    void decimalsAreEqualWhateverTheirScale() {
        store(Stream.of("2.50", "20.00", "2E+1", "0.000", "-2.5", "1" + "0".repeat(40) + ".00")
                .map(BigDecimal::new)
                .toArray());
        check(sql("this = 2.5"), 0);
        check(sql("this in (20)"), 1, 2);
        check(in("this", 0, -2.5, new BigDecimal("1e40")), 3, 4, 5);
        check(notEqual("this", 20L), 0, 3, 4, 5);
        assertThat(rigs.get(1).candidates(equal("this", 20))).isEqualTo(2);
    }

    @Test
    void bigAndPrimitiveNumbersCompareByValue() {
        BigInteger huge = BigInteger.ONE.shiftLeft(64);
        store(2, 3L, 2.5, BigInteger.TWO, huge, Long.MAX_VALUE, -2);
        check(equal("this", new BigDecimal("2.00")), 0, 3);
        check(equal("this", 2.5), 2);
        check(sql("this = 2.5"), 2);
        check(equal("this", huge), 4);
        check(sql("this = 9223372036854775808"));
        check(between("this", new BigDecimal("-2.5"), new BigDecimal("2.000000000000000000000000001")), 0, 3, 6);
        check(greaterThan("this", 2.25), 1, 2, 4, 5);
        check(lessThan("this", huge), 0, 1, 2, 3, 5, 6);
        check(greaterThan("this", Double.NEGATIVE_INFINITY), 0, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void jsonKeepsEveryDigitOfAWholeNumber() {
        storeJson("{\"a\": 18446744073709551614}", "{\"a\": 18446744073709551615}", "{\"a\": 0}");
        check(sql("a = 18446744073709551615"), 1);
        check(sql("a < 18446744073709551615"), 0, 2);
        assertThat(aggregate(Aggregators.doubleSum("a"))).isEqualTo(0x1p65);
        assertThat(aggregate(Aggregators.comparableMax("a"))).isEqualTo(new BigInteger("18446744073709551615"));
    }

    @Test
    void datesAreEqualWhateverTheirClass() {
        Timestamp noon = Timestamp.valueOf("2024-03-01 12:00:00.123");
        Timestamp later = Timestamp.valueOf("2024-03-01 12:00:00.123004");
        Date date = new Date(noon.getTime());
        store(new Holder(noon), new Holder(date), new Holder(later), new Holder(java.sql.Date.valueOf("2024-03-01")));
        check(equal("a", date), 0, 1);
        check(in("a", noon, new Date(0)), 0, 1);
        check(notEqual("a", date), 2, 3);
        check(greaterThan("a", date), 2);
        check(sql("a = '2024-03-01 12:00:00.123004'"), 2);
        check(sql("a = 2024-03-01"), 3);
    }

    @Test
    void anEnumMayBeNamedWithItsClass() {
        store(new Holder(DayOfWeek.MONDAY), new Holder(DayOfWeek.FRIDAY), new Holder("MONDAY"));
        check(sql("a = java.time.DayOfWeek.MONDAY"), 0);
        check(sql("a in (DayOfWeek.FRIDAY, MONDAY)"), 0, 1, 2);
        check(sql("a between DayOfWeek.A and DayOfWeek.G"), 1);
        store(new Holder(Release.OLD), new Holder(Release.NEW));
        check(equal("a", Release.NEW), 1);
    }

    @Test
    void anOperandThatMeansNothingIsRefused() {
        store(true, false);
        check(sql("this = 1"), 0);
        check(sql("this = FALSE"), 1);
        assertThatThrownBy(() -> scanned.keys(sql("this = yes"))).hasMessageContaining("Cannot convert 'yes'");
        store(new Holder(Instant.EPOCH));
        assertThatThrownBy(() -> scanned.keys(equal("a", Instant.EPOCH.toString())))
                .hasMessageContaining("Cannot convert");
    }

    @Test
    void pythonsNumbersAreRead() {
        storeJson(
                "{\"a\": NaN, \"b\": 0}", "{\"a\": Infinity, \"b\": 1}", "{\"a\": -Infinity}", "{\"a\": 2, \"b\": 3}");
        check(equal("b", 3), 3);
        check(equal("b", 0), 0);
        check(equal("a", null), 0);
        check(greaterThan("a", 1), 1, 3);
        check(lessThan("a", 1), 2);
        assertThat(scanned.warnings).isEmpty();
    }

    @Test
    void oneOddDocumentFailsNoSearchForAnother() {
        storeJson(
                "{\"a\": \"Ann\"}",
                "{\"a\": 5}",
                "{\"a\": false}",
                "{\"b\": tru, \"a\": 1}",
                "",
                "\ufeff{\"a\": \"Ann\"}");
        check(equal("a", "Ann"), 0, 5);
        check(in("a", "Bob", 5), 1);
        check(equal("a", null), 3, 4);
        assertThat(scanned.warnings).anyMatch(line -> line.contains("the value of key '3' in map 'map'"));
    }

    @Test
    void jsonValuesHaveTheOrderOfTheirText() {
        Random random = new Random(1);
        List<String> letters = List.of("a", "b", "ä", "\ud7ff", "\ue000", "\uff5e", "\ud83d\ude00");
        List<String> texts = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(4), 0, letters.size()).forEach(n -> text.append(letters.get(n)));
            texts.add("{\"a\": \"" + text + "\"}");
        }
        storeJson(texts.toArray(String[]::new));
        texts.sort(null);
        Paging page = scanned.gather(() -> scanned.queries.paging("map", null, null, 1, 1, 100, List.of()));
        assertThat(page.entries())
                .map(entry -> scanned.classes.object(entry.value()).toString())
                .isEqualTo(texts.subList(100, 200));
        assertThat(aggregate(Aggregators.comparableMax())).isEqualTo(new HazelcastJsonValue(texts.get(199)));
        assertThat(aggregate(Aggregators.count("this"))).isEqualTo(200L);
        assertThat(scanned.classes.calls).isZero();
    }

    @Test
    void anAverageDoesNotOverflow() {
        long nanos = 1L << 61;
        store(Stream.generate(() -> nanos).limit(51).toArray());
        assertThat(aggregate(Aggregators.longAvg())).isEqualTo((double) nanos);
        assertThat(aggregate(Aggregators.longSum())).isEqualTo(51 * nanos);
    }

    private void store(Object... values) {
        for (QueryRig rig : rigs) {
            rig.destroy();
            IntStream.range(0, values.length).forEach(i -> rig.put(i, values[i]));
        }
    }

    private void storeJson(String... texts) {
        store(Stream.of(texts).map(HazelcastJsonValue::new).toArray());
    }

    private void check(Predicate<?, ?> predicate, Object... keys) {
        rigs.forEach(rig -> assertThat(rig.keys(predicate)).as("%s", predicate).containsExactlyInAnyOrder(keys));
    }

    private Object aggregate(Aggregator<Object, ?> aggregator) {
        return scanned.classes.object(
                scanned.gather(() -> scanned.queries.aggregation("map", scanned.classes.data(aggregator)))
                        .result());
    }
}
