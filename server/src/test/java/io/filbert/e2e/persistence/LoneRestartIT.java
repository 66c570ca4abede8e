package io.filbert.e2e.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One member that stops, in every way, and starts on its directory again. */
@Tag("all")
class LoneRestartIT {
    @TempDir
Path directory;

    @Test
    void everythingComesBackAfterAKillAndAfterACleanStop() {
        MemberSpec spec = spec();
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            OneOfEach.fill(client);
            client.map("cache").set(1, "in memory only");
            member.kill();
        }
        for (String stop : List.of("a crash", "a clean stop")) {
            try (MemberProcess member = spec.start();
                    Client client = Client.smart(member)) {
                OneOfEach.check(client);
                assertThat(client.map("cache").size()).isZero();
                assertThat(member.terminate()).isZero();
                assertThat(member.log())
                        .contains("after " + stop, "Entries kept in " + directory)
                        .doesNotContain("\n\tat ");
            }
        }
    }

    @Test
    void damageIsRefusedByNameAtEachStartUntilItIsAccepted() throws IOException {
        MemberSpec spec = spec();
        try (MemberProcess member = spec.start();
                Client client = Client.smart(member)) {
            IntStream.range(0, 100).forEach(key -> client.map("map").set(key, key == 50 ? "the damaged one" : "value"));
            member.terminate();
        }
        Path damaged;
        try (Stream<Path> files = Files.list(directory)) {
            damaged = files.filter(file -> file.toString().endsWith(".log"))
                    .findAny()
                    .orElseThrow();
        }
        byte[] bytes = Files.readAllBytes(damaged);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("the damaged one")] ^= 1;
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
    void aMemberWhoseMemoryIsFullStartsAgainButNotWithLess() {
        MemberSpec spec = spec().settings("native-memory: {capacity: 20 MiB}");
        int entries;
        try (MemberProcess member = spec.start(); Client client = Client.smart(member)) {
            assertThat(fillUntilRefused(client.map("map"), 100)).hasMessageContaining("Native memory is full");
            entries = client.map("map").size();
            member.kill();
        }
        try (MemberProcess member = spec().settings("native-memory: {capacity: 16 MiB}").launch()) {
            assertThat(member.awaitExit()).isEqualTo(2);
            assertThat(member.log()).contains(directory.toString(), "native-memory.capacity");
        }
        try (MemberProcess member = spec.start(); Client client = Client.smart(member)) {
            assertThat(client.map("map").size()).isEqualTo(entries);
        }
    }

    @Test
    void aFullDiskRefusesGrowthByNameUntilEntriesAreRemoved() {
assumeTrue(Checkout.inCi() || Commands.run("id", "-u").strip().equals("0"), "mounting needs root");
        try (MemberProcess member = spec().withOwnFileSystem(directory, 32).start(); Client client = Client.smart(member)) {
            IMap<Integer, byte[]> map = client.map("map");
            assertThat(fillUntilRefused(map, 1000)).hasMessageContainingAll(directory.toString(), "is full");
            assertThat(map.size()).isGreaterThan(8000);
            assertThat(map.get(1)).hasSize(1000);
            client.map("cache").set(1, "in memory only");

            IntStream.range(0, 4000).forEach(map::delete);
            await().ignoreExceptions().untilAsserted(() -> map.set(1, new byte[100_000]));
            assertThat(member.terminate()).isZero();
        }
    }

    @Test
    void aMemberThatCannotWriteItsDirectoryStops() throws IOException {
        try (MemberProcess member = spec().start(); Client client = Client.smart(member)) {
            client.map("map").set(1, "value");
            Files.createDirectory(directory.resolve("state.new"));

            // A new map changes the catalog, which is part of the state.
            assertThat(catchThrowable(() -> client.map("other"))).isNotNull();

            assertThat(member.awaitExit()).isEqualTo(1);
            assertThat(member.log()).contains("can no longer keep its data in " + directory);

            
        }
    }

    private static Throwable fillUntilRefused(IMap<Integer, byte[]> map, int valueBytes) {
        return catchThrowable(() -> {
            for (int first = 0; first < 1_000_000; first += 2000) {
                map.setAll(IntStream.range(first, first + 2000).boxed().collect(Collectors.toMap(key -> key, key -> new byte[valueBytes])));
            }
        });
    }

    private MemberSpec spec() {
        return MemberSpec.filbert().settings("""
                persistence: {enabled: true, base-dir: "%s"}
                map:
                  cache: {data-persistence: {enabled: false}}
                """.formatted(directory));
    }
}
