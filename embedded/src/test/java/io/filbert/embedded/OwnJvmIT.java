package io.filbert.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.filbert.client.FilbertClient;
import java.io.File;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** The jar as an application gets it. */
final class OwnJvmIT {
    private static final String[] TOUR = {
        "Paris", "metrics true", "page true", "sum 328350", "full true, intact true", "com.github.luben:zstd-jni"
    };

    @TempDir
    Path directory;

    @Test
    void needsNoFlagsAndLeavesTheJvmAsItWas() throws Exception {
        assertThat(runBare(Jars.of("embedded")))
                .containsSubsequence(TOUR)
                .contains("large true", "no global state")
                .doesNotContain("Exception");
    }

    @Test
    void dramWorksWithoutAnyNativeLibrary() throws Exception {
        Path jar = Files.copy(Jars.of("embedded"), directory.resolve("without.jar"));
        try (FileSystem zip = FileSystems.newFileSystem(jar);
                Stream<Path> files = Files.walk(zip.getPath("/"))) {
            List<Path> libraries =
                    files.filter(file -> file.toString().endsWith(".so")).toList();
            assertThat(libraries).as("Filbert's, and epoll for two CPUs").hasSize(3);
            for (Path library : libraries) {
                Files.delete(library);
            }
        }
        assertThat(runBare(jar, "-Xmx256m"))
                .containsSubsequence(TOUR)
                .containsPattern("freed 3\\d MiB|not counted")
                .contains("-XX:MaxDirectMemorySize=", "no native library", "no global state")
                .doesNotContain("Exception");
    }

    @Test
    void theJarCanClashWithNoLibrary() throws Exception {
        try (JarFile jar = new JarFile(Jars.of("embedded").toFile())) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
                    .filteredOn(name -> !name.matches("io/filbert/.*|META-INF/(MANIFEST.MF|LICENSE|NOTICE)"))
                    .containsExactlyInAnyOrder(
                            "META-INF/native/libio_filbert_embedded_shaded_netty_transport_native_epoll_x86_64.so",
                            "META-INF/native/libio_filbert_embedded_shaded_netty_transport_native_epoll_aarch_64.so",
                            "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports");
        }
    }

    @Test
    void aMemberInAProcessOfItsOwnJoinsAndTakesOver() throws Exception {
        try (FilbertCluster cluster = Filbert.builder().startCluster(1)) {
            Files.writeString(directory.resolve("filbert.yaml"), """
                    filbert:
                      network: {port: 0, join: {tcp-ip: {member-list: ['%s']}}}
                      native-memory: {capacity: 64 MB}
                    """.formatted(
                            cluster.member(0).address()));
            Path log = directory.resolve("member.log");
            String classPath = Jars.of("server") + File.pathSeparator + Jars.ROOT.resolve("server/target/lib/*");
            Process other = Jars.start(
                    directory,
                    log,
                    List.of(
                            Jars.JAVA,
                            "-Xmx256m",
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            classPath,
                            "io.filbert.server.cli.Main",
                            "start"));
            try {
                await().atMost(Duration.ofMinutes(2))
                        .until(() -> Files.readString(log).contains("Filbert is listening"));
                try (FilbertClient client = cluster.connect()) {
                    IntStream.range(0, 100)
                            .forEach(i -> client.getMap("numbers").set(i, i));
                }
                cluster.close();
                String address = Files.readString(log).replaceFirst("(?s).*Filbert is listening on ([^,]+),.*", "$1");
                try (FilbertClient client = FilbertClient.connect(address)) {
                    assertThat(client.getMap("numbers").size()).isEqualTo(100);
                }
            } finally {
                other.destroyForcibly().waitFor();
            }
        }
    }

    private String runBare(Path embedded, String... flags) throws Exception {
        String classPath = Stream.of(
                        embedded,
                        Jars.of("client"),
                        Jars.of("protocol"),
                        Jars.of(Logger.class),
                        Jars.of(Nullable.class),
                        Jars.of(Bare.class))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(Jars.JAVA));
        command.addAll(List.of(flags));
        command.addAll(List.of("-cp", classPath, Bare.class.getName()));
        return Jars.run(directory, command);
    }
}
