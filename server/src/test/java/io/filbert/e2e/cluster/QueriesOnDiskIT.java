package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.config.IndexType;
import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.map.IMap;
import com.hazelcast.projection.Projections;
import com.hazelcast.query.PagingPredicate;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.usercode.Supplied;
import io.filbert.e2e.usercode.Supplied.Person;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A member with 16 MiB of memory and twice as much data. */
@EndToEnd
@Tag("long")
final class QueriesOnDiskIT {
    private static final int KEYS = 4000;

    @Test
    void queriesIndexesAndProcessorsReachEntriesOnDisk(@TempDir Path directory) {
        MemberSpec spec = MemberSpec.filbert()
                .userCode(Supplied.SERIALIZATION, Supplied.class)
                .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: '" + directory
                        + "', capacity: 256 MB}}");
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            IMap<Integer, Person> people = client.map("people");
            IMap<Integer, HazelcastJsonValue> orders = client.map("orders");
            orders.addIndex(IndexType.HASH, "group");
            fill(people, age -> new Person(noise(age), age, Supplied.Role.USER, List.of()));
            fill(
                    orders,
                    id -> new HazelcastJsonValue(
                            "{\"id\":" + id + ",\"group\":" + id / 10 + ",\"note\":\"" + noise(id) + "\"}"));
            assertThat(member.http("/metrics").body()).containsPattern("filbert_tier_demotions_total.* [1-9]\\d{3}");

            process(people);
            query(orders);
        }
    }

    private static void process(IMap<Integer, Person> people) {
        assertThat(people.keySet(Predicates.lessThan("age", 50))).isEqualTo(keys(0, 50));
        assertThat(people.executeOnEntries(Supplied.birthday())).hasSize(KEYS);
        IntStream.range(0, 1000)
                .mapToObj(i -> people.submitToKey(i / 2, Supplied.birthday()).toCompletableFuture())
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(people.executeOnKeys(keys(3000, 3500), Supplied.birthday())).hasSize(500);
        assertThat(people.<Long>aggregate(Aggregators.integerSum("age"))).isEqualTo(KEYS * (KEYS + 1) / 2 + 1500);
    }

    private static void query(IMap<Integer, HazelcastJsonValue> orders) {
        orders.addIndex(IndexType.SORTED, "id");
        assertThat(orders.keySet(Predicates.equal("group", 7))).isEqualTo(keys(70, 80));
        assertThat(orders.project(Projections.singleAttribute("note"), Predicates.equal("id", 9)))
                .containsExactly(noise(9));
        PagingPredicate<Integer, HazelcastJsonValue> pages =
                Predicates.pagingPredicate(Predicates.notEqual("id", 0), 5);
        pages.setPage(2);
        assertThat(orders.keySet(pages)).containsExactly(11, 12, 13, 14, 15);
        orders.removeAll(Predicates.between("id", 100, 1099));
        assertThat(orders.keySet(Predicates.between("id", 100, 1199))).isEqualTo(keys(1100, 1200));
        assertThat(orders.keySet(Predicates.in("group", 10, 110))).isEqualTo(keys(1100, 1110));
        assertThat(orders.size()).isEqualTo(KEYS - 1000);
    }

    private static <V> void fill(IMap<Integer, V> map, IntFunction<V> values) {
        for (int first = 0; first < KEYS; first += 500) {
            map.putAll(keys(first, first + 500).stream().collect(Collectors.toMap(key -> key, values::apply)));
        }
    }

    private static String noise(int seed) {
        return HexFormat.of().formatHex(Bytes.random(seed, 2000));
    }

    private static Set<Integer> keys(int from, int to) {
        return IntStream.range(from, to).boxed().collect(Collectors.toSet());
    }
}
