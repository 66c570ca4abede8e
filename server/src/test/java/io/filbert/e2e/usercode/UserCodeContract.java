package io.filbert.e2e.usercode;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.map.IMap;
import com.hazelcast.projection.Projections;
import com.hazelcast.query.PagingPredicate;
import com.hazelcast.query.Predicates;
import com.hazelcast.ringbuffer.OverflowPolicy;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.e2e.usercode.Supplied.Add;
import io.filbert.e2e.usercode.Supplied.Peek;
import io.filbert.e2e.usercode.Supplied.Person;
import io.filbert.e2e.usercode.Supplied.Role;
import io.filbert.e2e.usercode.Supplied.SetWithTtl;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What user code does on Filbert as on Hazelcast. */
@EndToEnd
public abstract class UserCodeContract {
    private final AtomicInteger maps = new AtomicInteger();

    protected static MemberSpec withClasses(MemberSpec spec) {
        return spec.userCode(Supplied.SERIALIZATION, Supplied.class).settings(Supplied.MAPS);
    }

    protected abstract Client client();

    /** Another client of the same cluster. */
    protected abstract Client other();

    protected <V> IMap<Integer, V> newMap(String prefix) {
        return client().map(prefix + maps.incrementAndGet());
    }

    protected IMap<Integer, Integer> numbers(int count) {
        IMap<Integer, Integer> map = newMap("numbers");
        map.putAll(IntStream.range(0, count).boxed().collect(Collectors.toMap(key -> key, key -> key)));
        return map;
    }

    @Test
    void aProcessorAddsUpdatesAndRemovesWithEvents() {
        IMap<Integer, Integer> map = numbers(0);
        Heard<Integer, Integer> heard = new Heard<>();
        map.addEntryListener(heard, true);
        for (int key = 0; key < 6; key++) {
            assertThat(map.executeOnKey(key, Supplied.remove())).isNull();
            assertThat(map.executeOnKey(key, new Add(2))).isEqualTo(2);
            assertThat(map.executeOnKey(key, new Peek(false))).isEqualTo(2);
            assertThat(map.submitToKey(key, new Supplied.Negate())
                            .toCompletableFuture()
                            .join())
                    .isEqualTo(2);
            assertThat(map.executeOnKey(key, Supplied.remove())).isEqualTo(-2);
            heard.expect("ADDED " + key + " null>2", "UPDATED " + key + " 2>-2", "REMOVED " + key + " -2>null");
        }
        assertThat(map.size()).isZero();
    }

    @Test
    void noUpdateIsLostAndNoResultComesTwice() {
        IMap<Integer, Integer> map = numbers(0);
        List<CompletableFuture<Integer>> sums = new ArrayList<>();
        IntStream.range(0, 8)
                .mapToObj(thread -> CompletableFuture.supplyAsync(
                        () -> {
                            IMap<Integer, Integer> own = (thread % 2 == 0 ? client() : other()).map(map.getName());
                            return IntStream.range(0, 100)
                                    .mapToObj(i ->
                                            own.submitToKey(i % 4, new Add(1)).toCompletableFuture())
                                    .toList();
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(calls -> sums.addAll(calls.join()));
        assertThat(sums.stream().collect(Collectors.groupingBy(CompletableFuture::join, Collectors.counting())))
                .hasSize(200)
                .allSatisfy((sum, count) -> assertThat(count).isEqualTo(4));
        assertThat(map.values()).containsExactly(200, 200, 200, 200);
    }

    @Test
    void aThreadsCallsOnOneKeyKeepTheirOrder() {
        IMap<Integer, Integer> map = numbers(0);
        for (int key = 0; key < 20; key++) {
            map.submitToKey(key, new Add(1));
            map.setAsync(key, 10);
            map.submitToKey(key, new Add(5));
            assertThat(map.get(key)).isEqualTo(15);
        }
    }

    @Test
    void aProcessorThatThrowsChangesNothing() {
        IMap<Integer, Integer> map = numbers(6);
        for (int i = 0; i < 6; i++) {
            int key = i;
            assertThatThrownBy(() -> map.executeOnKey(key, Supplied.setThenThrow()))
                    .isInstanceOf(Supplied.Refusal.class)
                    .hasMessageContaining("not today");
            assertThatThrownBy(() -> map.executeOnKey(key, new Peek(true)))
                    .isInstanceOf(UnsupportedOperationException.class);
            assertThat(map.put(key, key)).isEqualTo(key);
        }
        assertThatThrownBy(() -> map.executeOnEntries(Supplied.setThenThrow())).hasMessageContaining("not today");
        assertThat(map.values()).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5);
    }

    @Test
    void aProcessorWaitsForALockUnlessItOnlyReadsOrHoldsIt() {
        IMap<Integer, Integer> map = numbers(6);
        IMap<Integer, Integer> locker = other().map(map.getName());
        for (int key = 0; key < 6; key++) {
            locker.lock(key);
            assertThat(map.executeOnKey(key, new Peek(false))).isEqualTo(key);
            CompletableFuture<Integer> waiting =
                    map.submitToKey(key, new Add(100)).toCompletableFuture();
            assertThat(map.get(key)).isEqualTo(key);
            assertThat(locker.executeOnKey(key, new Add(10))).isEqualTo(key + 10);
            assertThat(waiting).isNotDone();
            locker.unlock(key);
            assertThat(waiting.join()).isEqualTo(key + 110);
        }
    }

    @Test
    void aProcessorSetsKeepsOrDropsTheTimeToLive() {
        IMap<Integer, Integer> map = numbers(0);
        map.executeOnKey(1, new SetWithTtl(1, 500L));
        long deadline = map.getEntryView(1).getExpirationTime();
        assertThat(map.getEntryView(1).getTtl()).isEqualTo(500_000);
        map.executeOnKey(1, new SetWithTtl(2, null));
        assertThat(map.getEntryView(1).getValue()).isEqualTo(2);
        assertThat(map.getEntryView(1).getExpirationTime()).isEqualTo(deadline);
        map.executeOnKey(1, new Add(1));
        assertThat(map.getEntryView(1).getExpirationTime()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void processorsRunOnManyKeys() {
        IMap<Integer, Integer> map = numbers(600);
        assertThat(map.executeOnKeys(Set.of(1, 2, 700), new Add(1))).isEqualTo(Map.of(1, 2, 2, 3, 700, 1));
        assertThat(map.executeOnEntries(new Add(1000), Predicates.between("this", 597, 2000)))
                .isEqualTo(Map.of(597, 1597, 598, 1598, 599, 1599));
        assertThat(map.executeOnEntries(new Add(1))).hasSize(601).contains(entry(5, 6), entry(599, 1600));
        assertThat(map.executeOnEntries(new Supplied.Echo(null))).isEmpty();
        map.replaceAll(new Supplied.Doubling());
        assertThat(map.getAll(Set.of(0, 5, 700))).isEqualTo(Map.of(0, 2, 5, 12, 700, 4));
        assertThat(map.executeOnEntries(Supplied.remove(), Predicates.greaterThan("__key", 9)))
                .hasSize(591);
        assertThat(map.size()).isEqualTo(10);
    }

    @Test
    void aProcessorReadsAndWritesCompactValues() {
        IMap<Integer, Object> map = newMap("points");
        map.set(1, new Supplied.Point(3, 4));
        assertThat(map.executeOnKey(1, Supplied.sumUp())).isEqualTo(new Supplied.Point(3, 4));
        assertThat(other().map(map.getName()).get(1)).isEqualTo(new Supplied.Sum(7));
        assertThat(map.keySet(Predicates.equal("total", 7))).containsExactly(1);
    }

    @Test
    void aMissingClassIsNamed() {
        assertThatThrownBy(() -> numbers(0).executeOnKey(1, new Supplied.Echo(new Absent())))
                .hasMessageContaining(Absent.class.getName());
        assertThatThrownBy(() -> numbers(3).executeOnEntries(new Supplied.Echo(new Absent())))
                .hasMessageContaining(Absent.class.getName());
    }

    @Test
    void queriesReadSerializableValuesAndExtractedAttributes() {
        IMap<Integer, Person> map = people();
        assertThat(map.keySet(Predicates.sql("age > 297 or name = p5"))).containsExactlyInAnyOrder(5, 298, 299);
        assertThat(map.keySet(Predicates.equal("role", Role.ADMIN))).containsExactlyInAnyOrder(0, 100, 200);
        assertThat(map.keySet(Predicates.sql("role = ADMIN and tags[any] = t0")))
                .containsExactlyInAnyOrder(0, 100, 200);
        assertThat(map.keySet(Predicates.equal("letter", "9"))).hasSize(57);
        assertThat(map.keySet(Predicates.instanceOf(Serializable.class))).hasSize(300);
        assertThat(map.<Long>aggregate(Aggregators.integerSum("age"))).isEqualTo(299 * 150);
        assertThat(map.<Set<Role>>aggregate(Aggregators.distinct("role"))).containsExactlyInAnyOrder(Role.values());
        assertThat(map.project(Projections.singleAttribute("role"), Predicates.lessThan("age", 2)))
                .containsExactlyInAnyOrder(Role.ADMIN, Role.USER);
        map.removeAll(Predicates.equal("letter", "1"));
        assertThat(map.size()).isEqualTo(162);
    }

    @Test
    void queriesRunAUsersPredicateProjectionAndComparator() {
        IMap<Integer, Person> map = people();
        assertThat(map.project(
                        Supplied.shoutedName(), Predicates.and(Supplied.ofEvenAge(), Predicates.lessThan("age", 4))))
                .containsExactlyInAnyOrder("P0", "P2");
        PagingPredicate<Integer, Person> pages =
                Predicates.pagingPredicate(Supplied.ofEvenAge(), new Supplied.OldestFirst(), 3);
        assertThat(map.keySet(pages)).containsExactly(298, 296, 294);
        pages.nextPage();
        assertThat(map.keySet(pages)).containsExactly(292, 290, 288);
    }

    @Test
    void aListenersPredicateReadsSerializableValues() {
        IMap<Integer, Person> map = newMap("people");
        Heard<Integer, Person> heard = new Heard<>();
        map.addEntryListener(heard, Predicates.equal("letter", "7"), false);
        for (int age : List.of(6, 7, 8, 17)) {
            map.set(1, person(age));
        }
        map.remove(1);
        heard.expect("UPDATED 1 null>null", "UPDATED 1 null>null", "REMOVED 1 null>null");
    }

    protected static Person person(int age) {
        return new Person("p" + age, age, age % 100 == 0 ? Role.ADMIN : Role.USER, List.of("t" + age % 2, "all"));
    }

    private IMap<Integer, Person> people() {
        IMap<Integer, Person> map = newMap("people");
        map.putAll(IntStream.range(0, 300).boxed().collect(Collectors.toMap(age -> age, UserCodeContract::person)));
        return map;
    }

    /** Not on the members. */
    public record Absent() implements Serializable {}

    @Test
    void aRingbuffersReaderGetsWhatItsFilterPicks() {
        var ring = client().instance().<Integer>getRingbuffer("filtered");
        for (int first = 0; first < 3000; first += 1000) {
            ring.addAllAsync(IntStream.range(first, first + 1000).boxed().toList(), OverflowPolicy.FAIL)
                    .toCompletableFuture()
                    .join();
        }
        var filter = new Supplied.Divides(700);

        var two = ring.readManyAsync(1, 0, 2, filter).toCompletableFuture().join();
        assertThat(two).containsExactly(700, 1400);
        assertThat(List.of(two.getSequence(1), (long) two.readCount(), two.getNextSequenceToReadFrom()))
                .containsExactly(1400L, 1400L, 1401L);
        var rest = ring.readManyAsync(1401, 1, 10, filter).toCompletableFuture().join();
        assertThat(rest).containsExactly(2100, 2800);
        assertThat(rest.getNextSequenceToReadFrom()).isEqualTo(3000);

        var waiting = ring.readManyAsync(2500, 2, 2, filter).toCompletableFuture();
        List.of(1, 2, 7000, -1).forEach(ring::add);
        assertThat(waiting.join()).containsExactly(2800, 7000);
        assertThatThrownBy(ring.readManyAsync(3003, 1, 1, filter).toCompletableFuture()::join)
                .hasStackTraceContaining("negative");
    }
}
