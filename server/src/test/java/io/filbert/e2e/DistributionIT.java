package io.filbert.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Commands;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.Heard;
import io.filbert.e2e.harness.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked elsewhere and run with nothing but a JVM, and the settings in the container files. */
@EndToEnd
final class DistributionIT {
    private Path home;

    @BeforeAll
    void unpack(@TempDir Path directory) throws IOException {
        String name = "filbert-" + System.getProperty("filbert.version");
        Path place = Files.createDirectory(directory.resolve("a place"));
        Commands.run(
                "tar",
                "-xzf",
                Checkout.root().resolve("server/target/" + name + ".tar.gz").toString(),
                "-C",
                place.toString());
        home = place.resolve(name);
    }

    /** With no temporary directory at all, it cannot matter whether that is noexec. */
    @Test
    void aMemberRunsAndServes() throws Exception {
        int port = Ports.reserve();
        Path log = home.resolveSibling("member.log");
        ProcessBuilder start = new ProcessBuilder(home.resolve("bin/filbert").toString(), "start")
                .directory(new File("/"))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        start.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "JAVA_OPTS",
                        "-Djava.io.tmpdir=/proc",
                        "FILBERT_NETWORK_PORT_PORT",
                        "" + port,
                        "FILBERT_NETWORK_JOIN_TCPIP_MEMBERLIST",
                        "127.0.0.1:" + port));
        Process member = start.start();
        try {
            Heard.soon().until(() -> !member.isAlive() || Files.readString(log).contains("Status:"));
            assertThat(Files.readString(log))
                    .contains("conf/filbert.yaml", "on epoll")
                    .doesNotContainIgnoringCase("warn");
            Heard.soon()
                    .untilAsserted(() ->
                            Commands.run(Checkout.root().resolve("docker/ready").toString(), "" + port));
            filbert(Map.of(), "map", "put", "a", "k", "v", "--address", "127.0.0.1:" + port);
            assertThat(filbert(Map.of(), "map", "get", "a", "k", "--address", "127.0.0.1:" + port))
                    .isEqualTo("v\n");
            member.destroy();
            assertThat(member.waitFor()).isZero();
        } finally {
            member.destroyForcibly();
        }
    }

    @Test
    void holdsTheUnitAndNothingOfHazelcasts() throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.map(file -> home.relativize(file).toString()))
                    .contains("LICENSE", "systemd/filbert.service")
                    .noneMatch(name -> name.contains("hazelcast") || name.contains("junit"));
        }
    }

    @Test
    void theContainerFilesHoldValidSettings() throws IOException {
        Map<String, String> compose = new HashMap<>();
        for (String name : List.of("docker/compose.yaml", "docker/Dockerfile")) {
            Pattern.compile("(?m)^(?: +|ENV )(FILBERT_\\w+)(?:: |=)\"?([^\"\n]+)")
                    .matcher(Files.readString(Checkout.root().resolve(name)))
                    .results()
                    .forEach(match -> compose.put(match.group(1), match.group(2)));
        }
        compose.replaceAll((name, value) -> value.replace("/var/lib", home.toString()));
        compose.put("JAVA_OPTS", "-Djdk.net.hosts.file=/dev/null");

        assertThat(filbert(compose, "check-config"))
                .contains(
                        "member-3:5701",
                        "capacity: 1 GiB",
                        "base-dir: " + home + "/filbert/data",
                        "socket.bind.any: true",
                        "username: filbert",
                        "username: member")
                .doesNotContain("no effect");
    }

    private String filbert(Map<String, String> environment, String... words) {
        return Commands.run(
                Duration.ofSeconds(60),
                environment,
                Stream.concat(Stream.of(home.resolve("bin/filbert").toString()), Stream.of(words))
                        .toList());
    }
}
