package io.filbert.e2e.stores;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.InvalidConfigurationException;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MapStoreConfig;
import com.hazelcast.map.IMap;
import com.hazelcast.map.ReachedMaxSizeException;
import io.filbert.client.FilbertClient;
import io.filbert.client.listener.EntryLoadedListener;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.harness.MemberSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract, and what Filbert promises beyond it while a database is slow or fails. */
final class MapStoreIT extends MapStoreContract {

    private static final int CAPACITY = 600;

    @Override
    protected MemberSpec product() {
        return MemberSpec.filbert()
                .settings("properties: {hazelcast.map.write.behind.queue.capacity: " + CAPACITY + "}");
    }

    /** Hazelcast 5.7 deletes the row in both cases. */
    @Test
    void aRemovalWithAValueDeletesOnlyIfThatMatches() {
        IMap<String, String> map = map("through");
        database.put(map.getName(), "k", "old");

        assertThat(map.remove("k", "other")).isFalse();
        assertThat(database.takeCalls(map.getName())).containsExactly("load k");
        assertThat(map.remove("k", "old")).isTrue();
        assertThat(database.calls(map.getName())).containsExactly("delete k");
    }

    @Test
    void filbertsOwnClientLoadsAndHearsOfIt() {
        String name = "through-initial-own";
        Heard<String, String> heard = new Heard<>();
        try (FilbertClient own = FilbertClient.builder()
                .addresses(member.address())
                .clusterName(member.clusterName())
                .connect()) {
            var map = own.<String, String>getMap(name);
            assertThat(map.size()).isZero();
            EntryLoadedListener<String, String> listener = event -> heard.add(event.getKey() + "=" + event.getValue());
            map.addEntryListener(listener, true);
            List.of("a", "b").forEach(key -> database.put(name, key, "old"));

            map.loadAll(Set.of("a"), false);
            heard.expect("a=old");
            map.loadAll(false);
            heard.expect("b=old");
        }
    }

    @Test
    void concurrentMissesLoadOnceAndASlowKeyHoldsUpNoOther() {
        IMap<String, String> map = map("through");
        String name = map.getName();
        database.put(name, "slow", "old");
        List.of("slow", "none", "write").forEach(key -> database.hold(name, key, ".*"));

        List<CompletableFuture<String>> gets = Stream.of("slow", "none")
                .flatMap(key -> IntStream.range(0, 10).mapToObj(i -> onNewThread(() -> map.getAsync(key))))
                .toList();
        CompletableFuture<Void> write = map.setAsync("write", "new").toCompletableFuture();
        // These cover the partitions of the slow ones, and follow them on the connection.
        Map<String, String> others = numbered(1000);
        map.putAll(others);
        assertThat(map.getAll(others.keySet())).isEqualTo(others);
        assertThat(gets).noneMatch(CompletableFuture::isDone);
        assertThat(write).isNotDone();
        database.heal(name);

        assertThat(gets.subList(0, 10)).map(CompletableFuture::join).containsOnly("old");
        assertThat(gets.subList(10, 20)).map(CompletableFuture::join).containsOnlyNulls();
        write.join();
        assertThat(database.calls(name)).containsOnlyOnce("load slow", "load none", "store write=new");
    }

    @Test
    void aDeadDatabaseRefusesCallsBeyondTheBoundAndLeavesTheConnectionFree() {
        IMap<String, String> map = map("through");
        map.set("hit", "there");
        database.hold(map.getName(), "*", ".*");
        List<CompletableFuture<String>> gets = IntStream.range(0, 9000)
                .mapToObj(i -> map.getAsync("k" + i).toCompletableFuture())
                .toList();

        assertThat(map.get("hit")).isEqualTo("there");
        assertThat(map("through").put("k", "new")).isNull();
        assertThatThrownBy(gets.get(gets.size() - 1)::join).hasMessageContaining("does not answer");
        assertThat(gets.get(0)).isNotDone();
        database.heal(map.getName());
        assertThat(gets.get(0).join()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"through", "held"})
    void aLoadNeitherOverwritesAWriteNorRevivesADeletedKey(String block) {
        IMap<String, String> map = map(block);
        String name = map.getName();
        List.of("written", "deleted").forEach(key -> database.put(name, key, "old"));
        database.hold(name, "*", "^load");
        CompletableFuture<String> read = onNewThread(() -> map.getAsync("written"));
        CompletableFuture<Void> loading = CompletableFuture.runAsync(() -> map.loadAll(Set.of("deleted"), true));
        Heard.soon().until(() -> database.calls(name).size() == 2);

        map.set("written", "new");
        map.delete("deleted");
        map.flush();
        map.evict("written");
        database.heal(name);

        loading.join();
        assertThat(read.join()).isEqualTo("new");
        assertThat(map.getAll(Set.of("written", "deleted"))).isEqualTo(Map.of("written", "new"));
    }

    @Test
    void aWriteThroughWhoseClientHasGoneDoesNotLeaveTheMapOutOfDate() {
        IMap<String, String> map = map("through");
        map.set("k", "old");
        database.hold(map.getName(), "k", "store");
        try (Client other = Client.smart(member)) {
            other.map(map.getName()).setAsync("k", "new");
            Heard.soon().until(() -> database.calls(map.getName()).contains("store k=new"));
        }

        database.heal(map.getName());

        Heard.soon().until(() -> map.get("k").equals("new"));
    }

    @Test
    void concurrentProcessorsAndWritesLoseNoUpdate() {
        IMap<String, String> map = map("through");

        IntStream.range(0, 6)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 20).forEach(i -> append(map, thread)),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(map.get("k"))
                .hasSize(120)
                .isEqualTo(database.rows(map.getName()).get("k"));
    }

    @Test
    void writesThatWaitOutliveEvictionExpiryAndDestruction() {
        IMap<String, String> map = map("held");
        String name = map.getName();
        map.set("evicted", "1");
        map.set("expired", "2", 1, MILLISECONDS);
        map.evict("evicted");
        map.set("all", "3");
        map.evictAll();
        assertThat(map.get("evicted")).isEqualTo("1");
        assertThat(database.calls(name)).isEmpty();

        map.destroy();

        assertThat(database.rows(name)).isEqualTo(Map.of("evicted", "1", "expired", "2", "all", "3"));
        Heard.soon().until(() -> database.calls(name).contains("destroy"));
    }

    @Test
    void aFullQueueRefusesWritesAndAFailingStoreLosesNone() {
        IMap<String, String> map = map("behind");
        String name = map.getName();
        database.fail(name, "*", "store");
        Map<String, String> entries = new HashMap<>(numbered(CAPACITY));
        entries.forEach(map::set);

        assertThatThrownBy(() -> map.set("one more", "x"))
                .isInstanceOf(ReachedMaxSizeException.class)
                .hasMessageContaining(name);
        assertThat(map.get("one more")).isNull();
        map.set("k1", "replaced");
        entries.put("k1", "replaced");
        Heard.soon()
                .until(() -> metric("filbert_map_store_failures_total", name) > 0
                        && metric("filbert_map_write_behind_age_seconds", name) > 1);
        assertThat(metric("filbert_map_write_behind_entries", name)).isEqualTo(CAPACITY);
        database.heal(name);

        map.flush();
        assertThat(database.rows(name)).isEqualTo(entries);
        Heard.soon().until(() -> metric("filbert_map_write_behind_entries", name) == 0);
    }

    @Test
    void aWriteThatTheDatabaseNeverTakesHoldsUpNoOther() {
        IMap<String, String> map = map("behind");
        Map<String, String> entries = numbered(100);
        IntStream.range(0, 8).forEach(i -> database.fail(map.getName(), "k" + i, "store"));

        map.putAll(entries);

        Heard.soon().until(() -> database.rows(map.getName()).size() == 92);
        database.heal(map.getName());
        map.flush();
        assertThat(database.rows(map.getName())).isEqualTo(entries);
    }

    @Test
    void anInitialLoadThatFailsIsReportedAndTriedAgain() {
        String name = "through-initial-fails";
        database.put(name, "k", "old");
        database.fail(name, "*", "loadAllKeys");
        IMap<String, String> map = client.map(name);

        assertThatThrownBy(map::size).hasMessageContaining("the database says no");
        assertThat(map.get("none")).isNull();
        database.heal(name);

        Heard.soon().ignoreExceptions().until(() -> map.size() == 1);
        map.destroy();
        assertThat(client.map(name).iterator().next().getValue()).isEqualTo("old");
    }

    @Test
    void aClassThatIsNoStoreIsRefusedWhenItIsAdded() {
        for (String className : List.of("no.Such", "java.util.ArrayList")) {
            MapConfig block = new MapConfig("wrong").setMapStoreConfig(new MapStoreConfig().setClassName(className));
            assertThatThrownBy(() -> client.instance().getConfig().addMapConfig(block))
                    .isInstanceOf(InvalidConfigurationException.class)
                    .hasMessageContaining(className);
        }
    }

    @Test
    void theListOfObjectsShowsNeitherAStoresPasswordNorItsSerializedFields() {
        MapStoreConfig store = new MapStoreConfig()
                .setImplementation(new Sql.Store())
                .setProperty("url", database.url)
                .setProperty("password", Database.PASSWORD);
        client.instance().getConfig().addMapConfig(new MapConfig("listed").setMapStoreConfig(store));
        client.map("listed").set("k", "v");

        assertThat(member.http("/objects.json?name=listed").body())
                .contains(
                        "\"map-store.implementation\":\"<hidden>\"", "\"map-store.properties.password\":\"<hidden>\"");
    }

    @Test
    void anErrorDoesNotQuoteAUrlThatHasAPassword() {
        MapStoreConfig store = new MapStoreConfig()
                .setClassName(Sql.Store.class.getName())
                .setProperty("url", "jdbc:none:db?password=hush")
                .setProperty("password", "unused");
        client.instance().getConfig().addMapConfig(new MapConfig("wrong-url").setMapStoreConfig(store));

        assertThatThrownBy(() -> client.map("wrong-url").get("k"))
                .hasMessageContaining("<hidden>")
                .hasMessageNotContaining("hush");
    }

    private static void append(IMap<String, String> map, int thread) {
        if (thread % 2 == 0) {
            map.executeOnKey("k", new Sql.Append("x"));
            map.evict("k");
            return;
        }
        for (boolean done = false; !done; ) {
            String seen = map.get("k");
            done = seen == null ? map.putIfAbsent("k", "x") == null : map.replace("k", seen, seen + "x");
        }
    }

    /** The calls of one thread to one key wait for each other. */
    private static CompletableFuture<String> onNewThread(Supplier<CompletionStage<String>> call) {
        return CompletableFuture.supplyAsync(call, task -> new Thread(task).start())
                .join()
                .toCompletableFuture();
    }

    private double metric(String metric, String map) {
        return member.http("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(metric + "{map=\"" + map + "\"}"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .findAny()
                .orElseThrow();
    }
}
