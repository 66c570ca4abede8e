package io.filbert.e2e.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import io.filbert.persistence.sim.StoredSample;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One member whose disk or files fail it. */
@EndToEnd
@Tag("all")
final class DiskFaultsIT {
    @TempDir
    Path directory;

    /** Has the switches of {@code faulty_sync.c}. */
    @TempDir
    Path switches;

    @Test
    void aStalledDiskHoldsUpNoWorkerAndAFailedSyncStopsTheMember() throws Exception {
        Path library = switches.resolve("faulty_sync.so");
        Commands.run(
                "cc",
                "-shared",
                "-fPIC",
                "-o",
                library.toString(),
                Checkout.root().resolve("server/src/test/c/faulty_sync.c").toString());
        MemberSpec spec = spec().withEnvironment("LD_PRELOAD=" + library, "FAULTY_SYNC=" + switches);
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            IMap<Integer, String> map = client.map("map");
            IMap<Integer, String> cache = client.map("cache");
            map.set(1, "synced");

            Files.createFile(switches.resolve("stall"));
            CompletableFuture<Void> unsynced = map.setAsync(2, "never synced").toCompletableFuture();
            await().until(() -> Files.exists(switches.resolve("stalled")));
            cache.set(1, "in memory only");
            assertThat(cache.get(1)).isEqualTo("in memory only");
            assertThat(map.get(1)).isEqualTo("synced");
            assertThat(unsynced).isNotDone();

            Files.createFile(switches.resolve("fail"));
            Files.delete(switches.resolve("stall"));
            assertThat(member.awaitExit()).isEqualTo(1);
            assertThat(member.log()).contains("can no longer keep its data in " + directory, "Cannot sync");
            assertThat(catchThrowable(unsynced::join)).isNotNull();
        }
        try (MemberProcess member = spec.launch()) {
            assertThat(member.awaitExit()).isEqualTo(2);
            assertThat(member.log())
                    .contains(directory.toString(), "Check its disk")
                    .doesNotContain("\n\tat ");
        }
        Files.delete(switches.resolve("fail"));
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            assertThat(client.map("map").get(1)).isEqualTo("synced");
        }
    }

    @Test
    void aTornTailIsCutAndTheLogGoesOn() throws IOException {
        MemberSpec spec = spec();
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            client.map("map").set(1, "whole");
            client.map("map").set(2, "the torn one");
            member.kill();
        }
        Path log = onlySegment();
        byte[] bytes = Files.readAllBytes(log);
        Files.write(log, Arrays.copyOf(bytes, indexOf("torn one", bytes)));
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            assertThat(Map.copyOf(client.map("map"))).isEqualTo(Map.of(1, "whole"));
            client.map("map").set(3, "later");
            member.kill();
        }
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            assertThat(Map.copyOf(client.map("map"))).isEqualTo(Map.of(1, "whole", 3, "later"));
        }
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAsItIs() throws IOException {
        byte[] anchor = StoredSample.read("format-1-member").get("anchor");
        CRC32C checksum = new CRC32C();
        anchor[8] = 2;
        checksum.update(anchor, 0, 60);
        ByteBuffer.wrap(anchor).order(ByteOrder.LITTLE_ENDIAN).putInt(60, (int) checksum.getValue());
        Path file = Files.write(directory.resolve("anchor"), anchor);
        try (MemberProcess member = spec().launch()) {
            assertThat(member.awaitExit()).isEqualTo(2);
            assertThat(member.log()).contains(file + " is in format 2", "Start the newer release");
        }
        assertThat(file).hasBinaryContent(anchor);
        assertThat(directory.toFile().list()).containsOnly("anchor", "lock");
    }

    @Test
    @Tag("long")
    void damageIsRefusedByNameAtEachStartUntilItIsAccepted() throws IOException {
        MemberSpec spec = spec();
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            IntStream.range(0, 100).forEach(key -> client.map("map").set(key, key == 50 ? "the damaged one" : "value"));
            member.terminate();
        }
        Path damaged = onlySegment();
        byte[] bytes = Files.readAllBytes(damaged);
        bytes[indexOf("the damaged one", bytes)] ^= 1;
        Files.write(damaged, bytes);

        for (int start = 0; start < 2; start++) {
            try (MemberProcess member = spec.launch()) {
                assertThat(member.awaitExit()).isEqualTo(2);
                assertThat(member.log()).contains(damaged.toString(), "--accept-damage");
            }
        }
        try (MemberProcess member = spec.startOptions("--accept-damage").start();
                Client client = Client.smart(member)) {
            assertThat(client.map("map").size()).isEqualTo(99);
            member.kill();
        }
        try (MemberProcess member = spec.startOptions().start();
                Client client = Client.smart(member)) {
            assertThat(client.map("map").size()).isEqualTo(99);
        }
        try (Stream<Path> files = Files.list(directory)) {
            assertThat(files).anyMatch(file -> file.toString().startsWith(damaged + "."));
        }
    }

    @Test
    void aMemberThatCannotWriteItsDirectoryStops() throws IOException {
        try (MemberProcess member = spec().start();
                Client client = Client.smart(member)) {
            client.map("map").set(1, "value");
            Files.createDirectory(directory.resolve("state.new"));

            // A new map changes the catalog, which is part of the state.
            assertThat(catchThrowable(() -> client.map("other"))).isNotNull();

            assertThat(member.awaitExit()).isEqualTo(1);
            assertThat(member.log()).contains("can no longer keep its data in " + directory);
        }
    }

    private Path onlySegment() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .findAny()
                    .orElseThrow();
        }
    }

    private static int indexOf(String text, byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1).indexOf(text);
    }

    private MemberSpec spec() {
        return MemberSpec.filbert().jvmOptions("-XX:TieredStopAtLevel=1").settings("""
                persistence: {enabled: true, base-dir: "%s"}
                map:
                  cache: {data-persistence: {enabled: false}}
                """.formatted(directory));
    }
}
