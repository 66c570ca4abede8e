package io.filbert.server.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.server.config.Seed;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PeerFileTest {
    private static final String JOIN = "ash, birch, cedar";
    private static final List<Seed> PEERS =
            List.of(new Seed("192.0.2.2", 5701, 1), new Seed("2001:db8:0:0:0:0:0:3", 5702, 1));

    @TempDir
    Path directory;

    @Test
    void readsAndWritesVersionOne() throws IOException {
        try (InputStream sample = getClass().getResourceAsStream("/discovery/peers-1.txt")) {
            List<String> lines = new String(sample.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();

            assertThat(FormerPeers.parse(lines, JOIN)).isEqualTo(new FormerPeers(PEERS, false));
            assertThat(new FormerPeers(PEERS, false).toLines(JOIN)).isEqualTo(lines);
        }
    }

    @Test
    void remembersHowEachRunEnded() {
        run("dev", JOIN, file -> file.remember(PEERS));

        assertThat(run("other", JOIN, file -> {})).isEqualTo(FormerPeers.NONE);
        assertThat(run("dev", JOIN, file -> file.leave(false))).isEqualTo(new FormerPeers(PEERS, false));
        assertThat(run("dev", JOIN, file -> file.leave(true))).isEqualTo(new FormerPeers(PEERS, true));
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void forgetsPeersThatWereDroppedOrFoundByAnotherJoin() {
        run("dev", JOIN, file -> file.remember(PEERS));
        run("dev", JOIN, file -> file.remember(List.of()));
        assertThat(directory).isEmptyDirectory();

        run("dev", JOIN, file -> file.remember(PEERS));
        assertThat(run("dev", "ash", file -> {})).isEqualTo(FormerPeers.NONE);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aDamagedFileIsIgnoredAndReplaced() throws IOException {
        run("dev", JOIN, file -> file.remember(PEERS));
        try (Stream<Path> files = Files.list(directory)) {
            Files.write(files.findFirst().orElseThrow(), new byte[] {-1, 0, 10});
        }

        assertThat(run("dev", JOIN, file -> file.remember(PEERS))).isEqualTo(FormerPeers.NONE);
        assertThat(run("dev", JOIN, file -> {}).peers()).isEqualTo(PEERS);
    }

    @Test
    void prefersTheDirectoryThatSystemdNames() {
        assertThat(PeerFile.directory(Map.of("STATE_DIRECTORY", "/a:/b", "XDG_STATE_HOME", "/c")))
                .hasToString("/a");
        assertThat(PeerFile.directory(Map.of("XDG_STATE_HOME", "/c", "HOME", "/d")))
                .hasToString("/c/filbert");
        assertThat(PeerFile.directory(Map.of("HOME", "/d"))).hasToString("/d/.local/state/filbert");
    }

    /** Returns what the run found at its start. */
    private FormerPeers run(String cluster, String join, Consumer<PeerFile> life) {
        try (PeerFile file = new PeerFile(directory, cluster, new InetSocketAddress("192.0.2.1", 5701), join)) {
            life.accept(file);
            return file.atStart();
        }
    }
}
