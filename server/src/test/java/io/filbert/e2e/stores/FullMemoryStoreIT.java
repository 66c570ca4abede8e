package io.filbert.e2e.stores;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Map stores on a member whose memory is full. */
@EndToEnd
@Tag("all")
@Tag("long")
final class FullMemoryStoreIT {

    private static final Map<String, String> BLOCKS = Map.of(
            "held", "class-name: Sql.Store, write-delay-seconds: 3600",
            "every", "class-name: Sql.Store, write-delay-seconds: 3600, write-coalescing: false",
            "through", "class-name: Sql.Store");

    @Test
    void aRefusedWriteNeverReachesTheDatabaseAndMissesAreStillAnswered() throws SQLException {
        MemberSpec spec = MemberSpec.filbert().settings("native-memory: {capacity: 16 MB}");
        try (Database database = new Database();
                MemberProcess member = database.install(spec, BLOCKS).start();
                Client client = Client.smart(member)) {
            IMap<Integer, String> filler = client.map("filler");
            int filled = 0;
            while (accepts(filler, filled, "f".repeat(4000))) {
                filled++;
            }
            database.put("through", "k", "t".repeat(100_000));
            assertThat(client.<String, String>map("through").get("k")).hasSize(100_000);

            for (String name : List.of("held", "every")) {
                IMap<String, String> map = client.map(name);
                Map<String, String> accepted = new HashMap<>();
                int refusals = 0;
                for (int i = 0; i < 300; i++) {
                    filler.delete(--filled);
                    String value = i + "v".repeat(i * 37 % 20_000);
                    if (accepts(map, "k" + i % 100, value)) {
                        accepted.put("k" + i % 100, value);
                    } else {
                        refusals++;
                    }
                }
                assertThat(refusals).isBetween(1, 299);
                assertThat(map.getAll(accepted.keySet()).equals(accepted)).isTrue();
                map.flush();
                assertThat(database.rows(name).equals(accepted)).isTrue();
            }
        }
    }

    @Test
    void aQueueOnTheDiskTierIsReadBack(@TempDir Path disk) throws SQLException {
        MemberSpec spec = MemberSpec.filbert()
                .settings("native-memory: {capacity: 16 MB, disk-tier: {directory: " + disk + ", capacity: 512 MB}}");
        try (Database database = new Database();
                MemberProcess member = database.install(spec, BLOCKS).start();
                Client client = Client.smart(member)) {
            IMap<Integer, String> filler = client.map("filler");
            Map<String, String> entries = new HashMap<>();
            for (int round = 0; round < 3; round++) {
                for (int key = 0; key < 100; key++) {
                    entries.put("k" + key, round + "v".repeat(1000));
                }
                List.of("held", "every").forEach(name -> entries.forEach(client.<String, String>map(name)::set));
                IntStream.range(0, 1000).forEach(key -> filler.set(key, "f".repeat(30_000)));
            }

            for (String name : List.of("held", "every")) {
                IMap<String, String> map = client.map(name);
                map.evictAll();
                assertThat(map.get("k1")).isEqualTo(entries.get("k1"));
                map.flush();
                assertThat(database.rows(name).equals(entries)).isTrue();
            }
            assertThat(database.calls("every").size()).isEqualTo(300);
        }
    }

    private static <K> boolean accepts(IMap<K, String> map, K key, String value) {
        try {
            map.set(key, value);
            return true;
        } catch (HazelcastException full) {
            assertThat(full).hasMessageContaining("is full");
            return false;
        }
    }
}
