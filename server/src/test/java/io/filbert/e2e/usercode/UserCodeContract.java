package io.filbert.e2e.usercode;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.config.EntryListenerConfig;
import com.hazelcast.config.MapConfig;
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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What user code does on Filbert as on Hazelcast. */
@EndToEnd
public abstract class UserCodeContract {
    private final AtomicInteger maps = new AtomicInteger();

    protected static MemberSpec withClasses(MemberSpec spec) {
        return spec.userCode(Supplied.SERIALIZATION, Supplied.class, Callers.class)
                .settings(Supplied.MAPS);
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

    @Test
    void interceptorsSeeTheCallsOnKeys(@TempDir Path directory) {
        IMap<Integer, String> map = newMap("intercepted");
        Path file = directory.resolve("calls");
        Heard<Integer, String> heard = new Heard<>();
        map.addEntryListener(heard, 1, true);
        String id = map.addInterceptor(new Callers.Marking("", file.toString()));

        assertThat(map.get(1)).isEqualTo("get(null)");
        assertThat(map.put(1, "a")).isNull();
        assertThat(map.put(1, "b")).isEqualTo("a");
        assertThat(map.putIfAbsent(1, "x")).isEqualTo("b<a");
        assertThat(map.replace(1, "b", "x")).isFalse();
        assertThat(map.replace(1, "b<a", "c")).isTrue();
        assertThatThrownBy(() -> map.set(1, "bad")).hasMessageContaining("refused by the interceptor");
        assertThat(map.tryPut(3, "d", 0, TimeUnit.SECONDS)).isTrue();
        assertThat(map.remove(3, "d")).isTrue();
        assertThat(map.get(1)).isEqualTo("get(c<b<a)");
        map.set(1, "plain");
        map.putAll(Map.of(1, "e"));
        assertThat(map.getAll(Set.of(1, 2))).isEqualTo(Map.of(1, "get(e<plain)"));
        assertThat(map.values()).containsExactly("e<plain");
        heard.expect(
                "ADDED 1 null>a",
                "UPDATED 1 a>b<a",
                "UPDATED 1 b<a>c<b<a",
                "UPDATED 1 c<b<a>plain",
                "UPDATED 1 plain>e<plain");
        assertThat(map.remove(1)).isEqualTo("remove(e<plain)");
        map.set(1, "f");
        assertThat(map.evict(1)).isTrue();

        expectLines(
                file,
                List.of(
                        "got get(null)",
                        "put a",
                        "put b<a",
                        "put c<b<a",
                        "put d",
                        "removed d",
                        "got get(c<b<a)",
                        "put plain",
                        "put e<plain",
                        "removed remove(e<plain)",
                        "put f",
                        "removed f"));
        assertThat(map.removeInterceptor(id)).isTrue();
        assertThat(map.removeInterceptor(id)).isFalse();
        assertThat(map.get(1)).isNull();
    }

    @Test
    void interceptorsRunInTheirOrderAlsoAroundProcessorsAndEndWithTheirMap() {
        IMap<Integer, String> map = newMap("intercepted");
        Map<Integer, String> all = IntStream.range(0, 600).boxed().collect(Collectors.toMap(key -> key, key -> "v"));
        map.addInterceptor(new Callers.Marking("1", ""));
        other().map(map.getName()).addInterceptor(new Callers.Marking("2", ""));

        map.putAll(all);

        assertThat(map.getAll(all.keySet()))
                .hasSize(600)
                .allSatisfy((key, value) -> assertThat(value).isEqualTo("2get(1get(21v))"));
        assertThat(map.executeOnKey(7, Supplied.replaceWith("w"))).isEqualTo("2get(1get(21v))");
        assertThat(map.getEntryView(7).getValue()).isEqualTo("21w<21v<21v");
        map.removeAll(Predicates.notEqual("__key", 7));
        assertThat(map.keySet()).containsExactly(7);
        map.destroy();
        assertThat(client().map(map.getName()).get(7)).isNull();
    }

    @Test
    void anInterceptorSeesEachOldValueOnce() {
        IMap<Integer, Integer> map = numbers(0);
        map.addInterceptor(new Callers.Summing(""));
        IMap<Integer, Integer> rival = other().map(map.getName());

        List<CompletableFuture<?>> writes = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            writes.add((i % 2 == 0 ? map : rival).setAsync(i % 3, 1).toCompletableFuture());
        }
        IntStream.range(0, 10).forEach(round -> rival.putAll(Map.of(0, 1, 1, 1, 2, 1)));
        writes.forEach(CompletableFuture::join);

        assertThat(map.values()).containsExactly(110, 110, 110);
    }

    @Test
    void anAggregatorOfOnesOwnSeesEachEntryOnce() {
        IMap<Integer, Integer> map = numbers(3000);

        assertThat(map.aggregate(new Callers.Weighted())).isEqualTo(2999L * 3000 * 5999 / 6 + ".");
        assertThat(map.aggregate(new Callers.Weighted(), Predicates.lessThan("this", 4)))
                .isEqualTo("14.");
        assertThat(numbers(0).aggregate(new Callers.Weighted())).isEqualTo("0.");
        map.set(5, -1);
        assertThatThrownBy(() -> map.aggregate(new Callers.Weighted())).hasStackTraceContaining("a negative weight");
    }

    @Test
    void aListenerInTheFileHearsOfItsOwnMemberOrOfAll(@TempDir Path directory) {
        List<String> ofOwner = new ArrayList<>();
        List<String> ofEach = new ArrayList<>();
        IMap<Integer, String> local = client().map("local:" + directory.resolve("local"));
        IMap<Integer, String> all = client().map("all:" + directory.resolve("all"));
        int members = client().instance().getCluster().getMembers().size();
        for (int key = 0; key < 20; key++) {
            all.set(key, "a");
            local.set(key, "a");
            local.set(key, "b");
            local.remove(key);
            ofOwner.addAll(
                    List.of("ADDED " + key + " null>a", "UPDATED " + key + " a>b", "REMOVED " + key + " b>null"));
            ofEach.addAll(Collections.nCopies(members, "ADDED " + key + " null>null"));
        }
        all.clear();
        ofEach.addAll(Collections.nCopies(members, "cleared"));

        expectLines(directory.resolve("local"), ofOwner);
        expectLines(directory.resolve("all"), ofEach);
    }

    @Test
    void aClientAddsListenersByTheirClassOrAsObjects(@TempDir Path directory) {
        String name = "added:" + directory.resolve("events");
        client().instance()
                .getConfig()
                .addMapConfig(new MapConfig(name)
                        .addEntryListenerConfig(new EntryListenerConfig(Callers.Noting.class.getName(), true, true))
                        .addEntryListenerConfig(new EntryListenerConfig(new Callers.Noting(), true, false)));

        client().map(name).set(2, "a");

        expectLines(directory.resolve("events"), List.of("ADDED 2 null>a", "ADDED 2 null>null"));
    }

    private static void expectLines(Path file, List<String> lines) {
        Heard.soon().untilAsserted(() -> assertThat(Callers.linesOf(file)).containsExactlyInAnyOrderElementsOf(lines));
    }
}
