package io.filbert.e2e.stores;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MapStoreConfig;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which calls load, store or pass the store by, on Filbert as on Hazelcast. */
@EndToEnd
abstract class MapStoreContract {

    private static final Map<String, String> BLOCKS = Map.of(
            "through*", "class-name: Sql.Store",
            "behind*", "class-name: Sql.Store, write-delay-seconds: 1",
            "held*", "class-name: Sql.Store, write-delay-seconds: 3600",
            "every*", "class-name: Sql.Store, write-delay-seconds: 3600, write-coalescing: false",
            "tens*", "class-name: Sql.Store, write-delay-seconds: 3600, write-batch-size: 10",
            "timed*", "class-name: Sql.Timed",
            "late-timed*", "class-name: Sql.Timed, write-delay-seconds: 3600",
            "stamping*", "class-name: Sql.Stamping",
            "made*", "factory-class-name: Sql.Factory",
            "eager*", "class-name: Sql.Store, initial-mode: EAGER");

    protected Database database;
    protected MemberProcess member;
    protected Client client;

    private int maps;

    protected abstract MemberSpec product();

    @BeforeAll
    void start() {
        database = new Database();
        member = database.install(product(), BLOCKS).start();
        client = Client.smart(member);
    }

    @AfterAll
    void stop() throws SQLException {
        client.close();
        member.close();
        database.close();
    }

    @Test
    void theStoreGetsWhatInterceptorsMake() {
        IMap<String, String> map = map("through");
        database.put(map.getName(), "k", "old");
        database.put(map.getName(), "read", "row");
        map.addInterceptor(new Sql.Joining());

        assertThat(map.get("read")).isEqualTo("row!");
        assertThat(map.put("k", "new")).isEqualTo("old");
        map.putAll(Map.of("other", "more"));
        map.evictAll();

        assertThat(map.get("k")).isEqualTo("old+new!");
        assertThat(map.get("other")).isEqualTo("more!");
        assertThat(map.remove("k")).isEqualTo("old+new");
        assertThat(map.get("k")).isNull();
    }

    /** A call on {@code k}, which the database has as {@code old} and the map lacks. Then its result, calls and events. */
    static Stream<Arguments> callsOnAKeyThatOnlyTheDatabaseHas() {
        String loaded = "LOADED k null>old";
        String updated = "UPDATED k old>new";
        return Stream.of(
                row("get", map -> map.get("k"), "old", "load k", loaded),
                row("containsKey", map -> map.containsKey("k"), true, "load k", loaded),
                row("getAll", map -> map.getAll(Set.of("k")), Map.of("k", "old"), "loadAll k", loaded),
                row("getEntryView", map -> map.getEntryView("k"), null, "", ""),
                row("size", IMap::size, 0, "", ""),
                row("query", map -> map.keySet(Predicates.alwaysTrue()), Set.of(), "", ""),
                row("evict", map -> map.evict("k"), false, "", ""),
                row("tryLock", map -> map.tryLock("k"), true, "", ""),
                row("put", map -> map.put("k", "new"), "old", "load k; store k=new", updated),
                row("tryPut", map -> map.tryPut("k", "new", 0, SECONDS), true, "load k; store k=new", updated),
                row("set", done(map -> map.set("k", "new")), null, "store k=new", "ADDED k null>new"),
                row("setAll", done(map -> map.setAll(Map.of("k", "new"))), null, "store k=new", "ADDED k null>new"),
                row("putTransient", done(map -> map.putTransient("k", "new", 1, HOURS)), null, "", "ADDED k null>new"),
                row("putIfAbsent", map -> map.putIfAbsent("k", "new"), "old", "load k", loaded),
                row("replace", map -> map.replace("k", "new"), "old", "load k; store k=new", loaded + "; " + updated),
                row(
                        "replace same",
                        map -> map.replace("k", "old", "new"),
                        true,
                        "load k; store k=new",
                        loaded + "; " + updated),
                row("replace other", map -> map.replace("k", "x", "new"), false, "load k", loaded),
                row("setTtl", map -> map.setTtl("k", 1, HOURS), true, "load k; store k=old", loaded),
                row("remove", map -> map.remove("k"), "old", "load k; delete k", "REMOVED k old>null"),
                row("tryRemove", map -> map.tryRemove("k", 0, SECONDS), true, "load k; delete k", "REMOVED k old>null"),
                row("delete", done(map -> map.delete("k")), null, "delete k", ""),
                row("clear", done(IMap::clear), null, "", ""),
                row(
                        "process",
                        map -> map.executeOnKey("k", new Sql.Append("er")),
                        "old",
                        "load k; store k=older",
                        loaded + "; UPDATED k old>older"),
                row(
                        "process away",
                        map -> map.executeOnKey("k", new Sql.Append(null)),
                        "old",
                        "load k; delete k",
                        loaded + "; REMOVED k old>null"),
                row("loadAll", done(map -> map.loadAll(Set.of("k"), false)), null, "loadAll k", loaded),
                row("get none", map -> map.get("none"), null, "load none", ""),
                row("remove none", map -> map.remove("none"), null, "load none", ""),
                row("replace none", map -> map.replace("none", "new"), null, "load none", ""),
                row(
                        "add",
                        map -> map.putIfAbsent("none", "new"),
                        null,
                        "load none; store none=new",
                        "ADDED none null>new"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void callsOnAKeyThatOnlyTheDatabaseHas(
            String label,
            Function<IMap<String, String>, Object> call,
            Object result,
            List<String> calls,
            List<String> events) {
        IMap<String, String> map = map("through");
        database.put(map.getName(), "k", "old");
        Heard<String, String> heard = new Heard<>();
        map.addEntryListener(heard, true);

        assertThat(call.apply(map)).isEqualTo(result);

        assertThat(database.calls(map.getName())).isEqualTo(calls);
        assertThat(heard.take(events.size())).isEqualTo(events);
    }

    @Test
    void callsOnKeysThatTheMapHasLoadNothing() {
        IMap<String, String> map = map("through");
        String name = map.getName();
        map.putAll(Map.of("a", "1", "b", "2", "c", "3", "d", "4", "e", "5"));
        assertThat(database.takeCalls(name))
                .containsExactlyInAnyOrder("store a=1", "store b=2", "store c=3", "store d=4", "store e=5");

        assertThat(map.get("a")).isEqualTo("1");
        assertThat(map.put("a", "6")).isEqualTo("1");
        assertThat(map.evict("b")).isTrue();
        map.removeAll(Predicates.equal("this", "3"));
        map.executeOnEntries(new Sql.Append("!"), Predicates.equal("this", "4"));
        assertThat(database.takeCalls(name)).containsExactly("store a=6", "delete c", "store d=4!");

        map.lock("e");
        map.clear();
        assertThat(database.rows(name)).isEqualTo(Map.of("b", "2", "e", "5"));
        assertThat(database.takeCalls(name)).allMatch(call -> call.startsWith("deleteAll"));
        map.unlock("e");
        map.evictAll();
        assertThat(map.size()).isZero();
        map.destroy();
        assertThat(database.rows(name)).hasSize(2);
    }

    @Test
    void theCallerGetsTheStoresErrorAndTheMapIsUnchanged() {
        IMap<String, String> map = map("through");
        map.set("k", "old");
        database.fail(map.getName(), "*", ".*");

        for (Runnable call : List.<Runnable>of(
                () -> map.set("k", "new"),
                () -> map.remove("k"),
                () -> map.putAll(Map.of("k", "new")),
                () -> map.executeOnKey("k", new Sql.Append("!")),
                map::clear,
                () -> assertThat(map.get("other")).isNull())) {
            assertThatThrownBy(call::run).hasStackTraceContaining("the database says no");
            assertThat(map.get("k")).isEqualTo("old");
        }
        database.heal(map.getName());
        assertThat(map.put("k", "new")).isEqualTo("old");
    }

    @Test
    void writesFollowAfterTheDelay() {
        IMap<String, String> map = map("behind");
        database.put(map.getName(), "gone", "old");
        long startNanos = System.nanoTime();

        map.set("k", "new");
        map.delete("gone");

        Heard.soon().until(() -> database.rows(map.getName()).equals(Map.of("k", "new")));
        assertThat(System.nanoTime() - startNanos).isGreaterThan(950_000_000);
    }

    @Test
    void aKeyThatWaitsIsNeverLoadedAndOnlyItsLastWriteIsStored() {
        IMap<String, String> map = map("held");
        String name = map.getName();
        database.put(name, "gone", "old");
        database.put(name, "k", "old");
        List.of("1", "2", "3").forEach(value -> map.set("k", value));
        map.delete("gone");

        assertThat(map.get("gone")).isNull();
        map.loadAll(Set.of("k", "gone"), true);
        assertThat(map.getAll(Set.of("k", "gone"))).isEqualTo(Map.of("k", "3"));
        assertThat(database.calls(name)).isEmpty();
        map.flush();

        assertThat(database.calls(name)).containsExactlyInAnyOrder("store k=3", "delete gone");
    }

    @Test
    void withoutCoalescingEveryWriteIsStoredInOrder() {
        IMap<String, String> map = map("every");
        map.set("k", "1");
        map.set("k", "2");
        map.delete("k");
        map.set("k", "3");

        map.flush();

        assertThat(database.calls(map.getName())).containsExactly("store k=1", "store k=2", "delete k", "store k=3");
    }

    @Test
    void batchesKeepToTheirSize() {
        IMap<String, String> map = map("tens");
        Map<String, String> entries = numbered(500);
        map.putAll(entries);

        map.flush();

        assertThat(database.rows(map.getName())).isEqualTo(entries);
        assertThat(database.calls(map.getName()))
                .allMatch(call -> call.split(",", -1).length <= 10)
                .anyMatch(call -> call.startsWith("storeAll") && call.split(",", -1).length == 10);
    }

    @Test
    void theInitialLoadRunsOnceAndCallsOnTheWholeMapWaitForIt() {
        String name = "through-initial";
        Map<String, String> entries = numbered(300);
        entries.forEach((key, value) -> database.put(name, key, value));
        IMap<String, String> map = client.map(name);

        assertThat(map.size()).isEqualTo(300);
        assertThat(new HashMap<>(map)).isEqualTo(entries);
        assertThat(database.takeCalls(name))
                .containsOnlyOnce("loadAllKeys *")
                .allMatch(call -> call.startsWith("loadAll"));

        map.evict("k1");
        database.put(name, "k2", "changed");
        map.loadAll(false);
        assertThat(map.size()).isEqualTo(300);
        assertThat(database.takeCalls(name)).containsExactly("loadAllKeys *", "loadAll k1");
        assertThat(map.get("k2")).isEqualTo("v2");
        map.loadAll(true);
        assertThat(map.get("k2")).isEqualTo("changed");
    }

    @Test
    void anEagerMapIsLoadedWhenAClientGetsIt() {
        database.put("eager-initial", "k", "old");

        IMap<String, String> map = client.map("eager-initial");

        assertThat(database.calls(map.getName())).containsExactly("loadAllKeys *", "loadAll k");
        assertThat(map.getEntryView("k").getValue()).isEqualTo("old");
    }

    @ParameterizedTest
    @ValueSource(strings = {"timed", "late-timed"})
    void anEntryStoreKeepsTheExpiry(String block) {
        IMap<String, String> map = map(block);
        String name = map.getName();
        long now = System.currentTimeMillis();
        database.put(name, "expired", "old", now - 1000);
        database.put(name, "lasting", "old", now + 500_000);

        map.set("k", "new", 300, SECONDS);
        map.set("forever", "new");
        map.flush();

        assertThat(map.get("expired")).isNull();
        assertThat(map.get("lasting")).isEqualTo("old");
        assertThat(map.getEntryView("lasting").getExpirationTime()).isBetween(now + 498_000, now + 530_000);
        assertThat(database.expiry(name, "k")).isBetween(now + 298_000, now + 330_000);
        assertThat(database.expiry(name, "forever")).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aPostProcessingStoreChangesWhatTheMapKeeps() {
        IMap<String, List<String>> map = client.map("stamping");

        map.set("k", new ArrayList<>(List.of("given")));

        assertThat(map.get("k")).containsExactly("given", "stamp");
    }

    @Test
    void aFactoryMakesTheStoreAndALoaderAloneStoresNothing() {
        for (String name : List.of("made-store", "made-loader")) {
            database.put(name, "k", "old");
            IMap<String, String> map = client.map(name);

            assertThat(map.put("k", "new")).isEqualTo("old");

            assertThat(map.get("k")).isEqualTo("new");
            assertThat(database.rows(name)).isEqualTo(Map.of("k", name.contains("loader") ? "old" : "new"));
        }
    }

    @Test
    void aClientAddsAStoreByItsClassOrAsAnObject() {
        Map<String, MapStoreConfig> stores = Map.of(
                "added-class", new MapStoreConfig().setClassName(Sql.Store.class.getName()),
                "added-object",
                        new MapStoreConfig().setImplementation(new Sql.Store()).setWriteDelaySeconds(3600));
        stores.forEach((name, store) -> {
            store.setProperty("url", database.url).setProperty("password", Database.PASSWORD);
            client.instance().getConfig().addMapConfig(new MapConfig(name).setMapStoreConfig(store));
            IMap<String, String> map = client.map(name);

            map.set("k", "new");

            assertThat(database.rows(name)).hasSize(store.getWriteDelaySeconds() == 0 ? 1 : 0);
            map.flush();
            assertThat(database.rows(name)).isEqualTo(Map.of("k", "new"));
        });
    }

    @Test
    void aMapWithoutALoaderCannotLoad() {
        assertThatThrownBy(() -> client.map("plain").loadAll(true)).isInstanceOf(IllegalArgumentException.class);
    }

    protected IMap<String, String> map(String block) {
        return client.map(block + "-" + maps++);
    }

    static Map<String, String> numbered(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v" + i));
    }

    private static Function<IMap<String, String>, Object> done(Consumer<IMap<String, String>> call) {
        return map -> {
            call.accept(map);
            return null;
        };
    }

    private static Arguments row(
            String label, Function<IMap<String, String>, Object> call, Object result, String calls, String events) {
        return arguments(label, call, result, listOf(calls), listOf(events));
    }

    private static List<String> listOf(String items) {
        return items.isEmpty() ? List.of() : List.of(items.split("; ", -1));
    }
}
