package io.filbert.query;

import static com.hazelcast.query.Predicates.alwaysFalse;
import static com.hazelcast.query.Predicates.alwaysTrue;
import static com.hazelcast.query.Predicates.and;
import static com.hazelcast.query.Predicates.between;
import static com.hazelcast.query.Predicates.equal;
import static com.hazelcast.query.Predicates.greaterThan;
import static com.hazelcast.query.Predicates.ilike;
import static com.hazelcast.query.Predicates.in;
import static com.hazelcast.query.Predicates.instanceOf;
import static com.hazelcast.query.Predicates.lessEqual;
import static com.hazelcast.query.Predicates.lessThan;
import static com.hazelcast.query.Predicates.multiPartitionPredicate;
import static com.hazelcast.query.Predicates.not;
import static com.hazelcast.query.Predicates.notEqual;
import static com.hazelcast.query.Predicates.or;
import static com.hazelcast.query.Predicates.partitionPredicate;
import static com.hazelcast.query.Predicates.regex;
import static com.hazelcast.query.Predicates.sql;
import static io.filbert.query.QueryRig.hash;
import static io.filbert.query.QueryRig.sorted;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.query.Predicate;
import io.filbert.map.index.IndexSpec;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import java.io.Serializable;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Predicates against Hazelcast's own evaluation of them, with and without indexes. */
class PredicateTest {
    private static final List<String> EVERY_FORMAT = List.of(
            "age = 30",
            "age == '30.0'",
            "age != 30",
            "age <> 30.5",
            "age < 2.5",
            "age >= 48 OR age<=1",
            "age between 3 and 5",
            "age NOT BETWEEN 3 AND 45",
            "age in (1, '2',3.0, 4.5)",
            "age not in (1,2)",
            "age > 3 and age < 6 and active",
            "age < NaN",
            "age > -0.0",
            "id = 9007199254740993",
            "id > 9007199254741090",
            "score = 2",
            "score < 1.25",
            "score in (1,1.25)",
            "active = false",
            "not active and (age = 1 or age = 2)",
            "name = Ann",
            "name = null",
            "name != null",
            "name = ''",
            "name > Zoë",
            "name < '\uFFFD'",
            "name like 'A%'",
            "name like '_x'",
            "name like '50\\%'",
            "name ilike 'ZOË'",
            "name not like '%n%'",
            "name regex '[Aa]n+'",
            "name = 'it''s'",
            "name = Ann and age > 20",
            "name in (Ann, Bob) and age in (0, 2, 12)",
            "missing = null",
            "missing > 1",
            "marks[0] = 3",
            "marks[9] = null",
            "marks[any] = 4",
            "marks[any] != 4",
            "marks[any] = null",
            "marks[any] > 5 and marks[any] < 5",
            "tags[any] = t1",
            "tags[1] = null",
            "tags[any] = null",
            "pet.kind = k1",
            "pet.kind = null",
            "pets[any].legs = 2",
            "pets[1].legs > 2",
            "pets[any].kind = null",
            "this.age = 3",
            "__key < 5",
            "%age = 4");

    private static final List<String> RECORDS = List.of(
            "ratio = 0.5",
            "ratio = 0.1",
            "ratio > 0.1",
            "rank < -95",
            "admin",
            "money between 1.5 and 1.50",
            "money <= 1.50",
            "day = 2020-03-01",
            "day > 2020-05-30",
            "time < 02:00",
            "stamp >= 2020-02-27T22:00",
            "zoned < 2020-02-27T10:00Z",
            "zoned = 2020-02-27T12:00+01:00",
            "flags[1]",
            "flags[any]",
            "tags[2] = last",
            "pets[any].days[any] = 2020-03-01",
            "maybe = 3",
            "dotted.name = 3");

    private static final IndexSpec[] INDEXES = Stream.of(
                    "age id score active name missing marks[any] tags[any] pet.kind pets[any].legs __key".split(" "),
                    "ratio money day time stamp zoned".split(" "))
            .flatMap(Arrays::stream)
            .flatMap(attribute ->
                    Stream.of(hash(attribute), sorted(attribute), sorted("name", "age"), hash("age", "name")))
            .toArray(IndexSpec[]::new);

    enum Colour {
        RED,
        BLUE
    }

    public static final class Bean implements Serializable {
        final int age;
        final Colour colour;
        final Instant born;

        Bean(int age) {
            this.age = age;
            colour = age % 2 == 0 ? Colour.RED : Colour.BLUE;
            born = Instant.ofEpochSecond(age);
        }
    }

    @ParameterizedTest
    @CsvSource({"0, false", "1, false", "2, false", "0, true", "1, true", "2, true"})
    void agreesWithHazelcast(int format, boolean indexed) {
        try (QueryRig rig = indexed ? new QueryRig(INDEXES) : new QueryRig()) {
            Map<Object, Object> entries = new HashMap<>();
            IntStream.range(0, 100)
                    .forEach(n -> entries.put(n, Samples.inEachFormat(n).get(format)));
            entries.forEach(rig::put);
            Stream.concat(EVERY_FORMAT.stream(), format == 0 ? Stream.of() : RECORDS.stream())
                    .forEach(text -> check(rig, entries, () -> sql(text)));
            check(rig, entries, () -> equal("age", 30.0f));
            check(rig, entries, () -> in("score", 1L, 2, null));
            check(rig, entries, () -> between("score", 1, 2L));
            check(rig, entries, () -> or(notEqual("active", 1), lessEqual("name", 7), alwaysFalse()));
            check(rig, entries, () -> and(alwaysTrue(), ilike("name", "a%"), regex("name", "a.*")));
            check(rig, entries, () -> instanceOf(HazelcastJsonValue.class));
            assertThat(rig.classes.calls).isZero();
        }
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void comparesPlainValues() {
        List<IntFunction<Comparable<?>>> kinds = List.of(
                n -> (byte) n,
                n -> (char) ('a' + n),
                n -> n / 2f,
                n -> n % 2 == 0,
                n -> "a-prefix-that-is-longer-than-an-index-keeps-" + n,
                n -> new UUID(n - 5, n),
                n -> new Date(n * 1000L),
                n -> BigInteger.TEN.pow(20).add(BigInteger.valueOf(n)));
        for (IntFunction<Comparable<?>> kind : kinds) {
            try (QueryRig rig = new QueryRig(sorted("this"))) {
                Map<Object, Object> entries = new HashMap<>();
                IntStream.range(0, 20).forEach(n -> entries.put(n, kind.apply(n)));
                entries.forEach(rig::put);
                check(rig, entries, () -> equal("this", kind.apply(3)));
                check(rig, entries, () -> greaterThan("this", kind.apply(3)));
                check(rig, entries, () -> lessEqual("this", kind.apply(3).toString()));
                check(rig, entries, () -> instanceOf(Number.class));
                check(rig, entries, () -> instanceOf(Comparable.class));
            }
        }
    }

    @Test
    void onlyQueriesPushANotInwards() {
        try (QueryRig rig = new QueryRig()) {
            byte[] predicate = rig.classes.data(not(or(lessThan("age", 5), equal("age", 9))));
            byte[] ageless = rig.classes.data(new HazelcastJsonValue("{}"));
            assertThat(rig.queries.query("map", predicate).matches(ageless, ageless))
                    .isFalse();
            assertThat(rig.queries.filter("map", predicate).matches(ageless, ageless))
                    .isTrue();
        }
    }

    @Test
    void findsThePartitionsOfKeys() {
        try (QueryRig rig = new QueryRig()) {
            for (Object key : List.of("k", 7L, Samples.json(1), Samples.compact(1), Samples.portable(1))) {
                assertThat(rig.query(partitionPredicate(key, alwaysTrue())).partitions())
                        .containsExactly(rig.rig.key(rig.classes.data(key)).partition());
            }
            int[] both = Stream.of("a", "b")
                    .mapToInt(key -> rig.rig.key(rig.classes.data(key)).partition())
                    .sorted()
                    .distinct()
                    .toArray();
            for (Set<String> keys :
                    List.of(Set.of("a", "b"), new HashSet<>(Set.of("a", "b")), new TreeSet<>(Set.of("a", "b")))) {
                Query query = rig.query(multiPartitionPredicate(keys, equal("this", 1)));
                assertThat(query.partitions()).isEqualTo(both);
                assertThat(query.matches(rig.classes.data(0), rig.classes.data(1)))
                        .isTrue();
            }
            assertThat(rig.classes.calls).isZero();
        }
    }

    @Test
    void runsUserCodeOnlyWhereItIsAllowed() {
        try (QueryRig rig = new QueryRig(sorted("age"), hash(Classes.LETTERS))) {
            IntStream.range(0, 4).forEach(n -> rig.put(n, new Bean(n)));
            rig.put(9, Samples.json(2));
            Query query = rig.query(equal("age", 2));
            List<byte[]> undecided = new ArrayList<>();
            for (int partition = 0; partition < QueryRig.PARTITIONS; partition++) {
                for (long cursor = Shard.START; cursor != Shard.END; ) {
                    cursor = query.step(
                            rig.maps.shardOf(partition),
                            rig.map(),
                            partition,
                            cursor,
                            entry -> true,
                            entry -> undecided.add(Serialized.valueOf(entry)));
                }
            }
            assertThat(undecided).hasSize(4).contains(rig.classes.data(new Bean(2)));
            assertThat(rig.classes.calls).isZero();

            assertThat(rig.keys(equal("age", 2))).containsExactlyInAnyOrder(2, 9);
            assertThat(rig.keys(equal("colour", Colour.BLUE))).containsExactlyInAnyOrder(1, 3);
            assertThat(rig.keys(greaterThan("born", Instant.ofEpochSecond(2)))).containsExactly(3);
            assertThat(rig.keys(instanceOf(Bean.class))).hasSize(4);
            Predicate<Integer, Object> odd = entry -> entry.getKey() % 2 == 1;
            assertThat(rig.keys(and(odd, greaterThan("age", 1)))).containsExactlyInAnyOrder(3, 9);

            rig.destroy();
            rig.put(1, "abc");
            rig.put(2, "xyz");
            assertThat(rig.keys(equal(Classes.LETTERS, "y"))).containsExactly(2);
        }
    }

    /** Hazelcast's predicates remember the first type that they meet, so each entry gets a fresh one. */
    private static void check(
            QueryRig rig, Map<Object, Object> entries, Supplier<Predicate<Object, Object>> predicate) {
        List<Object> expected = entries.keySet().stream()
                .filter(key -> predicate
                        .get()
                        .apply(rig.classes.entry(rig.classes.data(key), rig.classes.data(entries.get(key)))))
                .toList();
        assertThat(rig.keys(predicate.get())).as("%s", predicate.get()).containsExactlyInAnyOrderElementsOf(expected);
    }
}
