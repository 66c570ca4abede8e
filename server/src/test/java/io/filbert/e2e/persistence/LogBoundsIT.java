package io.filbert.e2e.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicates;
import io.filbert.e2e.harness.Bytes;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a member with persistence needs of its disk and its memory. */
@EndToEnd
@Tag("all")
final class LogBoundsIT {
    /** A call to setAll takes the client about as long for many entries as for few. */
    private static final int BATCH = 10_000;

    @TempDir
    Path directory;

    @Test
    void theDirectoryStaysWithinThreeTimesTheData() {
        int keys = 10_000;
        int valueBytes = 2000;
        long largest = 0;
        MemberSpec spec = member(64);
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            for (int round = 0; round < 6; round++) {
                for (int first = 0; first < keys; first += keys / 4) {
                    setAll(client.map("map"), first, keys / 4, Bytes.random(round, valueBytes));
                    largest = Math.max(largest, directoryBytes());
                }
            }
            assertThat(largest).isLessThan(3L * keys * valueBytes);

            client.map("map").removeAll(Predicates.greaterEqual("__key", 100));
            await().atMost(Duration.ofSeconds(30)).until(() -> directoryBytes() < 8 * Bytes.MIB);
            member.kill();
        }
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            assertThat(client.<Integer, byte[]>map("map").values())
                    .hasSize(100)
                    .containsOnly(Bytes.random(5, valueBytes));
        }
    }

    @Test
    void recoveryAllocatesNothingForEachEntry() {
        int entries = 400_000;
        long whenEmpty = allocatedByStart(0);
        try (MemberProcess member = member(64).start();
                Client client = Client.smart(member)) {
            for (int first = 0; first < entries; first += BATCH) {
                setAll(client.map("map"), first, BATCH, new byte[1]);
            }
        }
        assertThat(allocatedByStart(entries) - whenEmpty)
                .as("less than the smallest object for each")
                .isLessThan(16L * entries);
    }

    @Test
    void aMemberWhoseMemoryIsFullStartsAgainButNotWithLess() {
        int entries;
        try (MemberProcess member = member(20).start();
                Client client = Client.smart(member)) {
            assertThat(catchThrowable(() -> IntStream.range(0, 100)
                            .forEach(batch -> setAll(client.map("map"), batch * BATCH, BATCH, new byte[100]))))
                    .hasMessageContaining("Native memory is full");
            entries = client.map("map").size();
            member.kill();
        }
        try (MemberProcess member = member(16).launch()) {
            assertThat(member.awaitExit()).isEqualTo(2);
            assertThat(member.log()).contains(directory.toString(), "native-memory.capacity");
        }
        try (MemberProcess member = member(20).start();
                Client client = Client.smart(member)) {
            assertThat(client.map("map").size()).isEqualTo(entries);
        }
    }

    /** This member's collector frees nothing, so its heap counts all that it has ever allocated. */
    private long allocatedByStart(int entries) {
        MemberSpec spec = member(64)
                .jvmOptions(
                        "-XX:+UnlockExperimentalVMOptions",
                        "-XX:-UseG1GC",
                        "-XX:+UseEpsilonGC",
                        "-XX:EpsilonMaxTLABSize=16k");
        try (MemberProcess member = spec.launch()) {
            // Asking the member would allocate too.
            await().atMost(Duration.ofSeconds(60)).until(() -> member.log().contains("is listening on"));
            double bytes = member.awaitReady()
                    .http("/metrics")
                    .body()
                    .lines()
                    .filter(line -> line.startsWith("jvm_memory_used_bytes{area=\"heap\""))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                    .findAny()
                    .orElseThrow();
            try (Client client = Client.smart(member)) {
                assertThat(client.map("map").size()).isEqualTo(entries);
            }
            return (long) bytes;
        }
    }

    private long directoryBytes() {
        return Stream.of(directory.toFile().listFiles()).mapToLong(File::length).sum();
    }

    private static void setAll(IMap<Integer, byte[]> map, int first, int count, byte[] value) {
        map.setAll(IntStream.range(first, first + count).boxed().collect(Collectors.toMap(key -> key, key -> value)));
    }

    private MemberSpec member(int capacityMib) {
        return MemberSpec.filbert()
                .clusterName("stored")
                .jvmOptions("-XX:TieredStopAtLevel=1")
                .settings("""
                persistence: {base-dir: "%s"}
                native-memory: {capacity: %d MiB}
                """.formatted(directory, capacityMib));
    }
}
