package io.filbert.e2e.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One member that stops, in every way, and starts on its directory again. */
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

    private MemberSpec spec() {
        return MemberSpec.filbert().settings("""
                persistence: {enabled: true, base-dir: "%s"}
                map:
                  cache: {data-persistence: {enabled: false}}
                """.formatted(directory));
    }
}
