package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.config.IndexType;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.map.IMap;
import com.hazelcast.map.QueryResultSizeExceededException;
import com.hazelcast.projection.Projections;
import com.hazelcast.query.PagingPredicate;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways of queries between two members that have no user code. One client sends everything to the first. */
@EndToEnd
final class QueriesIT {
    private static final int KEYS = 6000;

    private Cluster cluster;
    private Client client;

    @BeforeAll
    void start() {
        cluster = Cluster.of(
                2,
                "native-memory: {capacity: 1 GB}\nmap: {'indexed*': {indexes: [{attributes: [n]}]}, huge: {backup-count: 0}}");
        cluster.startAll();
        client = cluster.clientOf(0);
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "indexed"})
    void resultsOfManyTurnsAreWhole(String name) {
        IMap<Integer, HazelcastJsonValue> map = fill(name);
        assertThat(map.entrySet(Predicates.greaterEqual("n", 10)).stream()
                        .map(Map.Entry::getKey)
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(10, KEYS).boxed().toList());
        assertThat(map.keySet(Predicates.equal("n", 7))).containsExactly(7);
        assertThat(map.<Long>aggregate(Aggregators.longSum("n"), Predicates.lessThan("n", 1000)))
                .isEqualTo(499_500);
        assertThat(map.project(Projections.singleAttribute("missing"), Predicates.lessThan("n", 2)))
                .containsExactly(null, null);

        PagingPredicate<Integer, HazelcastJsonValue> pages =
                Predicates.pagingPredicate(Predicates.greaterThan("n", 99), 3);
        pages.setPage(2);
        assertThat(map.keySet(pages)).containsExactly(106, 107, 108);

        map.removeAll(Predicates.greaterEqual("n", KEYS / 2));
        assertThat(map.size()).isEqualTo(KEYS / 2);
        assertThat(map.<Long>aggregate(Aggregators.comparableMax("n"))).isEqualTo(KEYS / 2 - 1);
        map.destroy();
    }

    @Test
    void anIteratorPassesOverStretchesWithoutAMatch() {
        IMap<Integer, HazelcastJsonValue> map = fill("iterated");
        var proxy = (com.hazelcast.client.impl.proxy.ClientMapProxy<Integer, HazelcastJsonValue>) map;
        for (int matches : List.of(5, 2000)) {
            List<Long> seen = new ArrayList<>();
            proxy.<Long>iterable(2, Projections.singleAttribute("n"), Predicates.lessThan("n", matches))
                    .forEach(seen::add);
            assertThat(seen.stream().sorted().map(Long::intValue).toList())
                    .isEqualTo(IntStream.range(0, matches).boxed().toList());
        }
        map.destroy();
    }

    @Test
    void anAddedIndexGoesWithItsMap() {
        IMap<Integer, HazelcastJsonValue> map = fill("added");
        map.addIndex(IndexType.HASH, "n");
        map.addIndex(IndexType.HASH, "n");
        assertThat(map.keySet(Predicates.in("n", 3, 4, -1))).containsExactlyInAnyOrder(3, 4);
        map.destroy();
        IMap<Integer, HazelcastJsonValue> again = client.map("added");
        again.set(9, json(3));
        assertThat(again.keySet(Predicates.equal("n", 3))).containsExactly(9);
    }

    @Test
    void aListenerHearsWhatMatchesOnEitherMember() {
        IMap<Integer, Integer> map = client.map("heard");
        Heard<Integer, Integer> all = new Heard<>();
        Heard<Integer, Integer> one = new Heard<>();
        map.addEntryListener(all, Predicates.greaterThan("this", 10), true);
        map.addEntryListener(one, Predicates.lessThan("this", 10), 3, false);
        for (int key = 0; key < 6; key++) {
            map.set(key, 1);
            map.set(key, 11);
            map.set(key, 2);
            map.set(key, 12);
            map.delete(key);
            all.expect("UPDATED " + key + " 1>11", "UPDATED " + key + " 2>12", "REMOVED " + key + " 12>null");
        }
        one.expect("ADDED 3 null>null", "UPDATED 3 null>null");
    }

    @Test
    @Tag("long")
    void aResultBeyondTheLimitIsRefusedAndTheNextQueryWorks() {
        IMap<Integer, byte[]> map = client.map("huge");
        IntStream.range(0, 270).forEach(key -> map.set(key, new byte[1 << 20]));
        assertThatThrownBy(() -> map.values(Predicates.alwaysTrue()))
                .isInstanceOf(QueryResultSizeExceededException.class)
                .hasMessageContaining("256 MiB");
        assertThat(map.values(Predicates.lessThan("__key", 20))).hasSize(20);
        map.destroy();
    }

    private IMap<Integer, HazelcastJsonValue> fill(String name) {
        IMap<Integer, HazelcastJsonValue> map = client.map(name);
        map.putAll(IntStream.range(0, KEYS).boxed().collect(Collectors.toMap(key -> key, QueriesIT::json)));
        return map;
    }

    private static HazelcastJsonValue json(int number) {
        return new HazelcastJsonValue("{\"n\": " + number + ", \"text\": \"" + "x".repeat(600) + "\"}");
    }
}
