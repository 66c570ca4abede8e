package io.filbert.query;

import static com.hazelcast.query.Predicates.alwaysTrue;
import static com.hazelcast.query.Predicates.between;
import static com.hazelcast.query.Predicates.equal;
import static com.hazelcast.query.Predicates.in;
import static com.hazelcast.query.Predicates.like;
import static com.hazelcast.query.Predicates.multiPartitionPredicate;
import static com.hazelcast.query.Predicates.not;
import static com.hazelcast.query.Predicates.or;
import static com.hazelcast.query.Predicates.regex;
import static com.hazelcast.query.Predicates.sql;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.projection.Projections;
import com.hazelcast.query.Predicate;
import io.filbert.protocol.Data;
import io.filbert.protocol.RequestException;
import io.filbert.query.read.Output;
import io.filbert.query.read.UserCode;
import io.filbert.query.result.Projection;
import io.filbert.query.value.Errors;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a client sends ends in an answer or in a {@link RequestException}, within the limits. */
class BadInputTest {
    private final QueryRig rig = new QueryRig(QueryRig.sorted("a"));

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aValueOverALimitCanBeStoredAndIsNamedByTheQuery() {
        rig.put("good", new HazelcastJsonValue("{\"a\": 1}"));
        for (String json : List.of("{\"b\":" + "[".repeat(1001), "{\"a\": 1" + "0".repeat(3000) + "}")) {
            rig.put("bad", new HazelcastJsonValue(json));
            assertThatThrownBy(() -> rig.keys(equal("a", 1)))
                    .hasMessageStartingWith("Cannot read the value of key 'bad' in map 'map': its JSON is");
        }
        rig.put("bad", new HazelcastJsonValue("{\"a\": 2}"));
        assertThat(rig.keys(equal("a", 1))).containsExactly("good");
    }

    @Test
    void wrongTypesAreNamed() {
        assertThatThrownBy(() -> matches(equal("age", "old"), Samples.compact(1)))
                .hasMessageContaining("Cannot convert 'old'");
        assertThatThrownBy(() -> matches(like("age", "1%"), Samples.json(1))).hasMessageContaining("needs a string");
        assertThatThrownBy(() -> matches(equal("marks", 1), Samples.compact(1))).hasMessageContaining("an array");
        assertThatThrownBy(() -> matches(equal("age.x", 1), Samples.portable(1)))
                .hasMessageContaining("is no record");
        assertThatThrownBy(() -> matches(equal("age", 1), "text")).hasMessageContaining("no attribute 'age'");
        assertThatThrownBy(() -> matches(equal("a..b", 1), "text")).hasMessageContaining("malformed");
        assertThatThrownBy(() -> matches(equal("this", "1e999999999"), BigDecimal.ONE))
                .hasMessageContaining("digits");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "a =", "a = 'x", "(a = 1", "a = 1 b", "a between 1", "a in 1", "a not 1", "and", "a ! 1"})
    void malformedSqlSaysWhere(String text) {
        assertThatThrownBy(() -> compileSql(text)).hasMessageStartingWith("Invalid SQL: expected");
    }

    @Test
    void aPlainValueIsNoCode() {
        byte[] five = rig.classes.data(5);
        assertThatThrownBy(() -> rig.queries.query("map", five)).hasMessageEndingWith("'5' is no predicate");
        assertThatThrownBy(() -> rig.queries.projection("map", five)).hasMessageEndingWith("'5' is no projection");
        assertThatThrownBy(() -> rig.queries.paging("map", null, five, 0, 0, 1, List.of()))
                .hasMessageEndingWith("'5' is no comparator");
    }

    @Test
    void predicatesAreBounded() {
        for (String text : List.of("(".repeat(100_000), "not ".repeat(200) + "a", "a or ".repeat(20_000) + "a")) {
            assertThatThrownBy(() -> compileSql(text)).hasMessageContaining("nested 128 deep");
        }
        Predicate<?, ?> deep = Stream.iterate(alwaysTrue(), inner -> not(inner))
                .skip(200)
                .findFirst()
                .orElseThrow();
        assertThatThrownBy(() -> rig.query(deep)).hasMessageContaining("nested 128 deep");
        byte[] large = rig.classes.data(new HazelcastJsonValue("{\"b\": \"" + "x".repeat(1 << 20) + "\"}"));
        assertThatThrownBy(() -> compileSql("a or ".repeat(9000) + "a").matches(large, large))
                .hasMessageContaining("too many conditions");
    }

    @Test
    void partitionKeysThatTakeForEverToHashAreNotReadByTheMember() {
        // Each set holds the two before it, and is written after them, so that the stream is shallow.
        List<Set<Object>> sets =
                Stream.<Set<Object>>generate(HashSet::new).limit(100).toList();
        IntStream.range(0, sets.size()).forEach(i -> sets.get(i).add(i));
        Set<Object> keys = Collections.unmodifiableSet(new LinkedHashSet<>(sets));
        for (int i = sets.size() - 1; i > 1; i--) {
            sets.get(i).addAll(sets.subList(i - 2, i));
        }
        byte[] predicate = rig.classes.data(multiPartitionPredicate(keys, alwaysTrue()));
        UserCode none = (UserCode) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {UserCode.class}, (proxy, method, arguments) -> {
                    throw Errors.invalid("needs user code");
                });
        assertThatThrownBy(() -> new Queries(rig.maps, rig.classes::schema, none, false, rig.warnings::add)
                        .query("map", predicate))
                .hasMessage("needs user code");
    }

    @Test
    void runawayPatternsEnd() {
        String text = "a".repeat(20_000);
        for (String pattern : List.of(
                "(.*a){12}b",
                "(a|b)*c",
                "a*+" + "(|)".repeat(60) + "(?!)",
                "a*+" + "$?".repeat(60) + "(?!)",
                "(((){9999}){9999}){9999}")) {
            assertThatThrownBy(() -> matches(regex("this", pattern), text))
                    .as(pattern)
                    .hasMessageContaining("takes too long");
        }
        assertThatThrownBy(() -> matches(regex("this", "^{2000000000}"), text)).hasMessageContaining("9999");
        assertThatThrownBy(() -> matches(regex("this", "(a"), text)).hasMessageContaining("malformed");
        assertThatThrownBy(() -> matches(like("this", "%" + "a".repeat(4000) + "b"), text))
                .hasMessageContaining("takes too long");
        assertThat(matches(like("this", "%a".repeat(1000) + "%b"), text)).isFalse();
    }

    @Test
    void boundingChangesNoRegularExpression() {
        String[] parts =
                "a b . * + ? ( ) ) (?: (?= (?<! (?i) (?<n> | [ ] [^ ^ $ {2} {1,} \\ \\Q \\E \\p{L} \\b \\1 \\x{61} \\c } && -"
                        .split(" ", -1);
        Random random = new Random(1);
        int matched = 0;
        for (int round = 0; round < 30_000; round++) {
            String pattern = random.ints(1 + random.nextInt(6), 0, parts.length)
                    .mapToObj(i -> parts[i])
                    .collect(Collectors.joining());
            Pattern plain;
            try {
                plain = Pattern.compile(pattern);
            } catch (IllegalArgumentException malformed) {
                continue;
            }
            Query query = rig.query(regex("this", pattern));
            for (String text : List.of("", "a", "aa", "ab", "A", "|", ")", "a*", "(", "=")) {
                byte[] data = rig.classes.data(text);
                assertThat(query.matches(data, data))
                        .as("%s on %s", pattern, text)
                        .isEqualTo(plain.matcher(text).matches());
                matched += plain.matcher(text).matches() ? 1 : 0;
            }
        }
        assertThat(matched).isGreaterThan(1000);
    }

    @Test
    void damagedValuesGiveOnlyErrors() {
        Random random = new Random(2);
        byte[] key = rig.classes.data(1);
        Query query = compileSql(
                "pets[any].days[any] = null or tags[any] = q or flags[1] or money > 9 or zoned = null or pet.kind = q");
        Projection projection = rig.queries.projection(
                "map", rig.classes.data(Projections.multiAttribute("this", "pets", "pet", "marks", "tags[2]")));
        List<byte[]> values =
                Samples.inEachFormat(5).stream().map(rig.classes::data).toList();
        int failures = 0;
        for (int round = 0; round < 15_000; round++) {
            byte[] value = damage(values.get(round % 3), Data.HEADER_BYTES, random);
            failures += fails(() -> query.matches(key, value)) + fails(() -> projection.apply(key, value));
        }
        assertThat(failures).isBetween(1000, 29_000);
    }

    @Test
    void skippingJsonMembersHidesNoErrorOfTheParser() {
        Random random = new Random(4);
        String marks = "\"\\,: .-0e9{}[]ty\n\u00e9";
        String good =
                "{\"a\":-10.5, \"bb\": \"some text\",\"c\":true,\"d\":[0],\"e\":null,\"f\":\"\\\"\",\"g\":0,\"h\":false,\"z\":7,\"padding\":1}";
        String plain = "{\"a\":-10.5, \"bb\": \"some text\",\"c\":true,\"e\":null,\"z\":7,\"padding\":1}";
        String nested =
                "{\"a\":{\"b\":\"},\", \"c\": 1},\"d\":[\"]\", 2,null],\"e\":[{\"f\":[]}],\"z\":7,\"padding\":1}";
        List<String> documents = List.of(good, plain, nested);
        Query query = rig.query(equal("z", 7));
        Set<String> outcomes = new HashSet<>();
        for (int round = 0; round < 30_000; round++) {
            StringBuilder json = new StringBuilder(documents.get(round % documents.size()));
            int at = 1 + random.nextInt(json.indexOf("z"));
            json.replace(
                    at,
                    at + random.nextInt(3),
                    random.nextBoolean() ? "" : String.valueOf(marks.charAt(random.nextInt(marks.length()))));
            byte[] value = rig.classes.data(new HazelcastJsonValue(json.toString()));
            rig.warnings.clear();
            boolean matches = query.matches(value, value);
            String outcome = matches || rig.warnings.isEmpty() ? String.valueOf(matches) : "error";
            assertThat(outcome).as("%s", json).isEqualTo(askJackson(json.toString()));
            outcomes.add(outcome);
        }
        assertThat(outcomes).hasSize(3);
    }

    @Test
    void jsonNamesAndScalarsAreDecodedAsJacksonDoes() throws IOException {
        String[] letters = {
            "a",
            "eight by",
            "\\n",
            "\\\"",
            "\\\\",
            "\\/",
            "\\u00e9",
            "\\ud83d\\uDE00",
            "\u00e9",
            "\u20ac",
            "\ud83d\ude00"
        };
        String[] digits = {"0", "7", "922337203685477580", "8", "9", "-", "-", ".", "e", "E+", "E-"};
        Random random = new Random(5);
        int decoded = 0;
        for (int round = 0; round < 10_000; round++) {
            String name = "n" + join(letters, random);
            String json = "{ \"" + name + "x\": 1,\n\t\"" + name + "\" : "
                    + (round % 2 == 0 ? '"' + join(letters, random) + '"' : join(digits, random)) + "}";
            try (JsonParser parser = new JsonFactory().createParser(json.getBytes(UTF_8))) {
                parser.nextToken();
                parser.nextValue();
                Object value = parser.nextValue().isNumeric() ? parser.getNumberValue() : parser.getText();
                assertThat(matches(equal(parser.currentName(), (Comparable<?>) value), new HazelcastJsonValue(json)))
                        .as(json)
                        .isTrue();
                decoded++;
            } catch (JsonParseException malformed) {
                byte[] data = rig.classes.data(new HazelcastJsonValue(json));
                rig.warnings.clear();
                assertThat(rig.query(equal("absent", 1)).matches(data, data)).isFalse();
                assertThat(rig.warnings).as(json).isNotEmpty();
            }
        }
        assertThat(decoded).isBetween(6000, 9000);
    }

    private static String join(String[] parts, Random random) {
        return random.ints(1 + random.nextInt(4), 0, parts.length)
                .mapToObj(i -> parts[i])
                .collect(Collectors.joining());
    }

    @Test
    void damagedRequestsGiveOnlyErrors() {
        Random random = new Random(3);
        UserCode none = (UserCode) java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {UserCode.class}, (proxy, method, arguments) -> {
                    return switch (method.getName()) {
                        case "hasExtractor" -> false;
                        case "withPartitionHash" -> arguments[0];
                        default -> throw RequestException.unsupported("user code");
                    };
                });
        Queries queries = new Queries(rig.maps, rig.classes::schema, none, false, rig.warnings::add);
        byte[] value = rig.classes.data(Samples.compact(5));
        byte[] predicate = rig.classes.data(multiPartitionPredicate(
                new HashSet<>(List.of(1, Samples.portable(4))),
                or(
                        between("money", BigDecimal.TEN, 11),
                        in("day", Samples.DAY, "2020-01-01"),
                        sql("name like 'a%' and not age < 3"),
                        regex("name", "(a|b)+"))));
        byte[] aggregator = rig.classes.data(Aggregators.maxBy("marks[any]"));
        int failures = 0;
        for (int round = 0; round < 10_000; round++) {
            failures += fails(
                    () -> queries.query("map", damage(predicate, 0, random)).matches(value, value));
            failures += fails(() ->
                    queries.aggregation("map", damage(aggregator, 0, random)).add(value, value));
        }
        assertThat(failures).isBetween(1000, 19_000);
    }

    private static String askJackson(String json) {
        try (JsonParser parser = new JsonFactory().createParser(json.getBytes(UTF_8))) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (name.equals("z")) {
                    return String.valueOf(parser.skipChildren().getText().equals("7"));
                }
                parser.skipChildren();
            }
            return "false";
        } catch (IOException e) {
            return "error";
        }
    }

    private static byte[] damage(byte[] data, int from, Random random) {
        byte[] damaged = random.nextInt(8) == 0
                ? Arrays.copyOf(data, from + 1 + random.nextInt(data.length - from))
                : data.clone();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            damaged[from + random.nextInt(damaged.length - from)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(4) - 1);
        }
        return damaged;
    }

    private static int fails(Runnable action) {
        try {
            action.run();
            return 0;
        } catch (RequestException e) {
            return 1;
        }
    }

    /** The Java client would refuse malformed text itself. */
    private Query compileSql(String text) {
        return rig.queries.query(
                "map",
                Output.data().builtIn(-20, 0).putBytes(text.getBytes(UTF_8)).toArray());
    }

    private boolean matches(Predicate<?, ?> predicate, Object value) {
        return rig.query(predicate).matches(rig.classes.data(1), rig.classes.data(value));
    }
}
