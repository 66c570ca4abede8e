package io.filbert.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.config.IndexType;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.map.IMap;
import com.hazelcast.map.impl.MapListenerAdapter;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.projection.Projections;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.harness.SharedMembers;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What queries do with data that they cannot read. */
@EndToEnd
final class UnreadableDataIT {
    @Test
    void badJsonFailsNoQueryAndIsLogged() {
        MemberProcess member = SharedMembers.filbert();
        try (Client client = Client.smart(member)) {
            IMap<Integer, HazelcastJsonValue> users = client.map("unreadable-json");
            Map<Integer, HazelcastJsonValue> good = new HashMap<>();
            for (int id = 0; id < 5000; id++) {
                good.put(id, new HazelcastJsonValue("{\"score\": 1.5, \"user\": \"u" + id + "\"}"));
            }
            users.putAll(good);
            users.set(-1, new HazelcastJsonValue("{\"score\": NaN, \"user\": \"python\"}"));
            users.set(-2, new HazelcastJsonValue("{'user': 'quotes'}"));
            assertThat(users.keySet(Predicates.equal("user", "u7"))).containsExactly(7);
            assertThat(users.keySet(Predicates.equal("user", "python"))).containsExactly(-1);
            Heard.soon().until(() -> member.log().contains("the value of key '-2' in map 'unreadable-json'"));
            users.destroy();
        }
    }

    @Test
    void aLittleEndianClientIsToldWhyItCannotQuery() {
        try (Client client = littleEndian(SharedMembers.filbert())) {
            IMap<Integer, Integer> map = client.map("little-endian");
            map.set(1, 256);
            assertThat(map.get(1)).isEqualTo(256);
            assertRefused(() -> map.keySet(Predicates.equal("this", 256)), "this client's");
            assertRefused(() -> map.removeAll(Predicates.sql("this = 256")), "this client's");
            assertRefused(() -> map.aggregate(Aggregators.integerSum()), "this client's");
            assertRefused(() -> map.project(Projections.identity()), "this client's");
            @SuppressWarnings("unchecked") // A builder is a raw predicate.
            Predicate<Integer, Integer> built =
                    Predicates.newPredicateBuilder().getEntryObject().key().equal(1);
            assertRefused(() -> map.values(built), "this client's");
            assertRefused(() -> map.values(Predicates.pagingPredicate(Predicates.alwaysTrue(), 5)), "this client's");
            assertThatThrownBy(() -> map.addEntryListener(new MapListenerAdapter<>(), Predicates.alwaysTrue(), true))
                    .hasStackTraceContaining("this client's serialization is little-endian");
            map.destroy();
        }
    }

    record Person(String name, int age) {}

    static Stream<Arguments> entries() {
        IntFunction<Object> number = n -> n;
        IntFunction<Object> large = n -> 1_700_000_000_000L + n;
        return Stream.of(
                entries("ints", number, number),
                entries("longs", n -> (long) n, n -> 7L * n),
                entries("string keys", n -> "key " + n, large),
                entries("string values", large, n -> "value " + n),
                entries("JSON", large, n -> new HazelcastJsonValue("{\"n\": " + n + "}")),
                entries("Compact", large, n -> new Person("Ada", n)),
                entries("bytes", large, n -> new byte[n + 1]),
                entries("decimals", n -> BigDecimal.valueOf(n, 2), large),
                entries("lists", large, n -> new ArrayList<>(List.of(n))),
                entries("dates", n -> LocalDate.of(2000, 1, 1).plusDays(n), large));
    }

    private static Arguments entries(String name, IntFunction<Object> key, IntFunction<Object> value) {
        return Arguments.of(name, IntStream.range(0, 600).boxed().collect(Collectors.toMap(key::apply, value::apply)));
    }

    /** The request for a page without a predicate is the same in both byte orders. */
    @ParameterizedTest(name = "{0}")
    @MethodSource("entries")
    void storedEntriesShowTheByteOrderOfAPage(String name, Map<Object, Object> entries) {
        try (Client big = Client.smart(SharedMembers.filbert());
                Client little = littleEndian(SharedMembers.filbert())) {
            IMap<Object, Object> readable = big.map("big-endian " + name);
            readable.putAll(entries);
            assertThat(readable.keySet(Predicates.pagingPredicate(5)))
                    .containsExactlyElementsOf(
                            entries.keySet().stream().sorted().limit(5).toList());
            readable.destroy();

            IMap<Object, Object> map = little.map("little-endian " + name);
            map.addIndex(IndexType.SORTED, "__key");
            map.putAll(entries);
            assertRefused(() -> map.keySet(Predicates.pagingPredicate(5)), "the entries'");
            assertRefused(() -> map.entrySet(Predicates.pagingPredicate(1)), "the entries'");
            assertThat(map.keySet()).isEqualTo(entries.keySet());
            map.destroy();
        }
    }

    @Test
    void aBigEndianClientIsToldThatEntriesAreLittleEndian() {
        try (Client big = Client.smart(SharedMembers.filbert());
                Client little = littleEndian(SharedMembers.filbert())) {
            IMap<Integer, Object> map = big.map("mixed byte orders");
            // Read as big-endian, the length of the last is 256, which would fit.
            Map<Object, String> attributes = Map.of(
                    new Person("Ada", 36),
                    "name",
                    new HazelcastJsonValue("{\"name\": \"Ada\"}"),
                    "name",
                    "Ada",
                    "this",
                    "x".repeat(65_536),
                    "this");
            attributes.forEach((value, attribute) -> {
                little.map(map.getName()).set(1, value);
                assertRefused(() -> map.keySet(Predicates.equal(attribute, "Ada")), "the entries'");
                assertRefused(() -> map.aggregate(Aggregators.distinct(attribute)), "the entries'");
                assertRefused(() -> map.project(Projections.singleAttribute(attribute)), "the entries'");
            });
            map.destroy();
        }
    }

    @Test
    void aPredicateShowsThatRoundNumbersAreBigEndian() {
        try (Client client = Client.smart(SharedMembers.filbert())) {
            IMap<Integer, Integer> map = client.map("round numbers");
            map.putAll(Map.of(1 << 24, 1 << 16, 1 << 16, 1 << 24));
            assertThat(map.keySet(Predicates.pagingPredicate(Predicates.alwaysTrue(), 5)))
                    .containsExactly(1 << 16, 1 << 24);
            map.set(1, 1);
            assertThat(map.keySet(Predicates.pagingPredicate(5))).containsExactly(1, 1 << 16, 1 << 24);
            map.destroy();
        }
    }

    @Test
    void aLittleEndianMemberRefusesPagesToo() {
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("serialization: {byte-order: LITTLE_ENDIAN}")
                        .start();
                Client client = littleEndian(member)) {
            IMap<Integer, Integer> map = client.map("little-endian");
            map.set(1, 256);
            assertRefused(() -> map.values(Predicates.pagingPredicate(10)), "the member's");
            assertThat(map.values()).containsExactly(256);
        }
    }

    private static Client littleEndian(MemberProcess member) {
        ClientConfig config = Client.config(member, RoutingMode.ALL_MEMBERS);
        config.getSerializationConfig().setByteOrder(ByteOrder.LITTLE_ENDIAN);
        return Client.connect(config);
    }

    private static void assertRefused(ThrowingCallable query, String whose) {
        assertThatThrownBy(query)
                .isInstanceOf(HazelcastSerializationException.class)
                .hasMessageContaining(whose + " serialization is little-endian");
    }
}
