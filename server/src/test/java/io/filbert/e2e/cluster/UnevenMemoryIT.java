package io.filbert.e2e.cluster;

import static io.filbert.e2e.harness.Bytes.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.map.IMap;
import com.hazelcast.memory.NativeOutOfMemoryError;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Member 0 has plenty of memory and member 1 has little. */
@EndToEnd
@Tag("all")
final class UnevenMemoryIT {
    private static final int VALUE_BYTES = 100 * KIB;

    @Test
    void aBackupWithoutRoomRefusesTheWriteAndStaysEqual() {
        try (Cluster cluster = largeAndSmall(Cluster::patient)) {
            cluster.startAll();
            IMap<Integer, byte[]> map = cluster.smartClient(1).map("full");
            var sizes = new HashMap<Integer, Integer>();
            for (int key = 0; key < 800; key++) {
                trySet(map, key, VALUE_BYTES, sizes);
            }
            assertThat(sizes).as("accepted of 78 MiB").hasSizeBetween(300, 655);
            for (int key = 0; key < 100; key++) {
                trySet(map, key, 5 * VALUE_BYTES, sizes);
            }
            assertHolds(map, sizes);
            cluster.awaitSafe(0, 1);

            cluster.member(0).kill();
            cluster.awaitSafe(1);
            assertHolds(map, sizes);
        }
    }

    @Test
    @Tag("long")
    void aJoinerWithoutRoomRefusesPartitionsAndTheClusterIsNotSafe() {
        var ballast = new Ballast(1500, VALUE_BYTES);
        try (Cluster cluster = largeAndSmall(Cluster::impatient)) {
            cluster.start(0);
            Client client = cluster.smartClient(0);
            ballast.write(client);
            cluster.launch(1);
            cluster.awaitTogether(0, 1);
            Cluster.eventually().during(Duration.ofSeconds(3)).until(() -> !cluster.isSafe(0) && !cluster.isSafe(1));
            ballast.verify(client);

            Ballast.map(client).clear();
            cluster.awaitSafe(0, 1);
        }
    }

    private static Cluster largeAndSmall(Supplier<MemberSpec> spec) {
        return new Cluster(List.of(
                spec.get().settings("native-memory: {capacity: 512 MB}"),
                spec.get().settings("native-memory: {capacity: 64 MB}")));
    }

    private static void trySet(IMap<Integer, byte[]> map, int key, int size, Map<Integer, Integer> sizes) {
        try {
            map.set(key, Bytes.random(key, size));
            sizes.put(key, size);
        } catch (HazelcastException e) {
            assertThat(e).hasRootCauseInstanceOf(NativeOutOfMemoryError.class);
        }
    }

    private static void assertHolds(IMap<Integer, byte[]> map, Map<Integer, Integer> sizes) {
        assertThat(map.keySet()).containsExactlyInAnyOrderElementsOf(sizes.keySet());
        sizes.forEach((key, size) -> assertThat(map.get(key)).isEqualTo(Bytes.random(key, size)));
    }
}
