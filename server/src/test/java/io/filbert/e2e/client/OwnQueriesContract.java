package io.filbert.e2e.client;

import static io.filbert.client.query.Predicates.and;
import static io.filbert.client.query.Predicates.between;
import static io.filbert.client.query.Predicates.equal;
import static io.filbert.client.query.Predicates.greaterEqual;
import static io.filbert.client.query.Predicates.lessThan;
import static io.filbert.client.query.Predicates.pagingPredicate;
import static io.filbert.client.query.Predicates.partitionPredicate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.client.FilbertClient;
import io.filbert.client.IMap;
import io.filbert.client.listener.EntryAddedListener;
import io.filbert.client.query.Aggregators;
import io.filbert.client.query.IndexConfig;
import io.filbert.client.query.IndexType;
import io.filbert.client.query.PagingPredicate;
import io.filbert.client.query.Predicate;
import io.filbert.client.query.Predicates;
import io.filbert.client.query.Projections;
import io.filbert.client.serialization.JsonValue;
import io.filbert.client.serialization.PartitionAware;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.harness.MemberProcess;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The queries of Filbert's client, on a member of either product. */
@EndToEnd
abstract class OwnQueriesContract {
    record Person(String name, int age, String nickname, List<String> tags) {}

    record Order(String customer, int number) implements PartitionAware<String> {
        @Override
        public String getPartitionKey() {
            return customer;
        }
    }

    private FilbertClient client;
    private IMap<Integer, Person> people;

    abstract MemberProcess member();

    private static Person person(int id) {
        return new Person("p" + id, id % 10, id == 7 ? "seven" : null, List.of("t" + id % 3, "all"));
    }

    @BeforeAll
    void connect() {
        client = OwnClients.builder(member()).nearCache("own-people", 100).connect();
    }

    @BeforeEach
    void fill() {
        people = client.getMap("own-people");
        people.putAll(IntStream.range(0, 30).boxed().collect(Collectors.toMap(id -> id, id -> person(id))));
    }

    @AfterEach
    void destroy() {
        people.destroy();
    }

    @AfterAll
    void disconnect() {
        client.close();
    }

    @Test
    void selectsWithAndWithoutIndexes() {
        for (int round = 0; round < 2; round++) {
            assertThat(people.keySet(equal("age", 3))).containsExactlyInAnyOrder(3, 13, 23);
            assertThat(people.values(Predicates.sql("nickname != null"))).containsExactly(person(7));
            assertThat(people.entrySet(and(between("age", 1, 2), equal("tags[any]", "t0"), lessThan("__key", 20))))
                    .containsExactly(Map.entry(12, person(12)));
            people.addIndex(IndexType.SORTED, "age");
            people.addIndex(new IndexConfig(IndexType.HASH, "name", "nickname").setName("names"));
        }
    }

    @Test
    void readsJson() {
        IMap<String, JsonValue> json = client.getMap("own-json");
        json.set("a", new JsonValue("{\"size\": {\"width\": 2}}"));
        json.set("b", new JsonValue("{\"size\": {\"width\": 3}}"));
        assertThat(json.keySet(greaterEqual("size.width", 2.5))).containsExactly("b");
        json.destroy();
    }

    @Test
    void pagesForwardsAndBackwards() {
        PagingPredicate<Integer, Person> pages = pagingPredicate(lessThan("age", 3), 4);
        assertThat(people.keySet(pages)).containsExactly(0, 1, 2, 10);
        pages.nextPage();
        people.delete(0);
        assertThat(people.keySet(pages)).as("goes on after its anchor").containsExactly(11, 12, 20, 21);
        pages.nextPage();
        assertThat(people.keySet(pages)).containsExactly(22);
        pages.previousPage();
        assertThat(people.keySet(pages)).containsExactly(11, 12, 20, 21);
        pages.reset();
        assertThat(people.entrySet(pages)).map(Map.Entry::getKey).containsExactly(1, 2, 10, 11);
        pages.setPage(5);
        assertThat(people.entrySet(pages)).isEmpty();
    }

    @Test
    void pagesByValueAfterPagingByKey() {
        IMap<Integer, String> letters = client.getMap("own-letters");
        letters.putAll(Map.of(1, "d", 2, "c", 3, "b", 4, "a"));
        PagingPredicate<Integer, String> pages = pagingPredicate(2);
        pages.nextPage();
        assertThat(letters.keySet(pages)).containsExactly(3, 4);
        assertThat(letters.values(pages)).containsExactly("c", "d");
        letters.destroy();
    }

    @Test
    void asksSomePartitions() {
        assertThat(people.keySet(partitionPredicate(13, equal("age", 3)))).containsExactly(13);
        Predicate<Integer, Person> two = Predicates.multiPartitionPredicate(Set.of(3, 23), equal("age", 3));
        assertThat(people.keySet(two)).containsExactlyInAnyOrder(3, 23);
        assertThat(people.aggregate(Aggregators.count(), two)).isEqualTo(2);
        assertThat(people.iterator(1, Projections.singleAttribute("name"), two))
                .toIterable()
                .containsExactlyInAnyOrder("p3", "p23");
        assertThat(people.keySet(
                        Predicates.multiPartitionPredicate(Set.of(13, 23), pagingPredicate(equal("age", 3), 1))))
                .containsExactly(13);

        IMap<Order, Integer> orders = client.getMap("own-orders");
        orders.putAll(Map.of(new Order("ann", 1), 10, new Order("ann", 2), 20, new Order("bob", 1), 30));
        assertThat(orders.values(partitionPredicate(new Order("ann", 9), Predicates.alwaysTrue())))
                .containsExactlyInAnyOrder(10, 20);
        orders.destroy();
    }

    @Test
    void aggregates() {
        assertThat(people.aggregate(Aggregators.integerSum("age"))).isEqualTo(135);
        assertThat(people.aggregate(Aggregators.integerAvg("age"), lessThan("age", 2)))
                .isEqualTo(0.5);
        assertThat(people.aggregate(Aggregators.integerMax("age"), Predicates.alwaysFalse()))
                .isNull();
        assertThat(people.aggregate(Aggregators.distinct("tags[any]")))
                .containsExactlyInAnyOrder("t0", "t1", "t2", "all");
        Map.Entry<Integer, Person> last = people.aggregate(Aggregators.maxBy("name"));
        assertThat(last).isEqualTo(Map.entry(9, person(9)));
    }

    @Test
    void projects() {
        assertThat(people.project(Projections.singleAttribute("nickname")))
                .hasSize(30)
                .containsOnly("seven", null);
        assertThat(people.project(Projections.multiAttribute("__key", "nickname"), equal("name", "p8")))
                .containsExactly(new Object[] {8, null});
        Collection<Map.Entry<Integer, Person>> same = people.project(Projections.identity(), equal("name", "p8"));
        assertThat(same).containsExactly(Map.entry(8, person(8)));
    }

    @Test
    void iteratesInSeveralBatches() {
        IMap<Integer, Integer> numbers = client.getMap("own-numbers");
        numbers.putAll(IntStream.range(0, 3000).boxed().collect(Collectors.toMap(n -> n, n -> -n)));
        List<Integer> seen = new ArrayList<>();
        numbers.<Integer>iterator(2, Projections.singleAttribute("__key"), lessThan("this", -999))
                .forEachRemaining(seen::add);
        assertThat(seen.stream().sorted())
                .isEqualTo(IntStream.range(1000, 3000).boxed().toList());
        numbers.destroy();
        assertThat(people.iterator(5, Projections.singleAttribute("nickname"), equal("age", 7)))
                .toIterable()
                .containsExactlyInAnyOrder("seven", null, null);
    }

    @Test
    void removesWhatMatchesFromTheNearCacheToo() {
        assertThat(people.get(5)).isEqualTo(person(5));
        people.removeAll(greaterEqual("age", 1));
        assertThat(people.get(5)).isNull();
        assertThat(people.keySet()).containsExactlyInAnyOrder(0, 10, 20);
    }

    @Test
    void listensThroughAPredicate() {
        Heard<Object, Object> heard = new Heard<>();
        EntryAddedListener<Integer, Person> any =
                event -> heard.add("any " + event.getValue().name());
        EntryAddedListener<Integer, Person> one = event -> heard.add("one " + event.getKey());
        List<UUID> ids = List.of(
                people.addEntryListener(any, equal("age", 4), true),
                people.addEntryListener(one, equal("age", 5), 40, false));
        // One key, so that the events keep their order.
        for (int id : new int[] {41, 44, 45}) {
            people.set(41, person(45));
            people.set(40, person(id));
            people.delete(40);
        }
        assertThat(heard.take(2)).containsExactlyInAnyOrder("any p44", "one 40");
        assertThat(ids).allMatch(people::removeEntryListener);
    }

    @Test
    void refusesWhatMakesNoSense() {
        PagingPredicate<Integer, Person> pages = pagingPredicate(5);
        assertThatThrownBy(() -> people.removeAll(pages)).hasMessageContaining("paging predicate");
        assertThatThrownBy(() -> people.removeAll(partitionPredicate(1, pages)))
                .hasMessageContaining("paging predicate");
        assertThatThrownBy(() -> and(pages, equal("age", 1))).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> people.keySet(equal("age", "old"))).hasMessageContaining("old");
        assertThat(people.size()).isEqualTo(30);
    }
}
