package io.filbert.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.stores.Database;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every acknowledged write reaches a real database, whatever becomes of the members that held it. */
@EndToEnd
@Tag("all")
final class WriteBehindIT {

    private static final int KEYS = 200;
    private static final Map<String, String> BLOCKS = Map.of(
            "held*", "class-name: Sql.Store, write-delay-seconds: 3600",
            "every*", "class-name: Sql.Store, write-delay-seconds: 3600, write-coalescing: false",
            "through*", "class-name: Sql.Store");

    private Database database;

    @BeforeEach
    void start() {
        database = new Database();
    }

    @AfterEach
    void stop() throws SQLException {
        database.close();
    }

    @Test
    void throughAMigrationAKillAndTheStopOfTheLastMember() {
        try (Cluster cluster = Cluster.of(2, () -> database.install(Cluster.patient(), BLOCKS))) {
            cluster.start(0);
            Client client = cluster.smartClient(0);
            database.put("through-initial", "k", "old");
            IMap<String, String> loaded = client.map("through-initial");
            assertThat(loaded.size()).isEqualTo(1);
            // These calls are still running when their partitions move.
            IMap<String, String> through = client.map("through");
            database.hold("through", "*", "store");
            List<CompletableFuture<String>> puts = IntStream.range(0, 10)
                    .mapToObj(key -> through.putAsync("k" + key, "new").toCompletableFuture())
                    .toList();
            Cluster.eventually().until(() -> database.calls("through").size() == 20);
            database.fail("held", "*", "store");
            write(client.map("held"), "first");

            cluster.start(1);
            cluster.awaitSafe(0, 1);

            assertThat(database.calls("through")).hasSize(20);
            database.heal("through");
            assertThat(puts).map(CompletableFuture::join).containsOnlyNulls();
            Map<String, String> second = write(client.map("held"), "second");
            client.map("held").evictAll();

            cluster.member(0).kill();
            cluster.awaitSafe(1);

            Client survivor = cluster.smartClient(1);
            assertThat(survivor.<String, String>map("held").getAll(second.keySet()))
                    .isEqualTo(second);
            assertThat(database.calls("held")).noneMatch(call -> call.startsWith("load"));
            assertThat(survivor.map("through-initial").size()).isEqualTo(1);
            assertThat(database.calls("through-initial")).containsOnlyOnce("loadAllKeys *");
            Map<String, String> last = write(survivor.map("held-last"), "last");

            cluster.member(1).signal("TERM");
            Cluster.eventually().until(() -> database.rows("held-last").equals(last));
            assertThat(cluster.member(1).isAlive()).isTrue();
            database.heal("held");
            cluster.member(1).awaitExit();

            assertThat(database.rows("held")).isEqualTo(second);
            assertThat(database.calls("held")).endsWith("destroy");
        }
    }

    @Test
    @Tag("long")
    void whenAllMembersStopAtOnce() {
        try (Cluster cluster = Cluster.of(2, () -> database.install(Cluster.patient(), BLOCKS))) {
            cluster.startAll();
            Map<String, String> entries = write(cluster.smartClient(0).map("held"), "value");

            cluster.endAll("TERM");

            assertThat(database.rows("held")).isEqualTo(entries);
        }
    }

    @Test
    void throughAKillWithPersistenceAndBeforeABackupEnds(@TempDir Path directory) {
        try (Cluster cluster =
                Cluster.of(1, () -> database.install(Cluster.persistent(directory.resolve("data"), ""), BLOCKS))) {
            cluster.start(0);
            IMap<String, String> map = cluster.smartClient(0).map("every-initial");
            assertThat(map.size()).isZero();
            List.of("1", "2", "3").forEach(value -> map.set("k", value));
            map.evictAll();
            String name = cluster.member(0).clusterName();
            String file = directory.resolve("file").toString();

            cluster.member(0).kill();
            cluster.start(0);

            IMap<String, String> again = cluster.smartClient(0).map("every-initial");
            assertThat(again.size()).isZero();
            assertThat(cluster.filbert(0, "backup", file, "--cluster-name", name))
                    .startsWith("0");
            assertThat(database.calls("every-initial"))
                    .containsExactly("loadAllKeys *", "store k=1", "store k=2", "store k=3");
            assertThat(cluster.filbert(0, "restore", file, "--cluster-name", name))
                    .startsWith("0");
        }
    }

    private static Map<String, String> write(IMap<String, String> map, String value) {
        Map<String, String> entries =
                IntStream.range(0, KEYS).boxed().collect(Collectors.toMap(key -> "k" + key, key -> value));
        map.putAll(entries);
        return entries;
    }
}
