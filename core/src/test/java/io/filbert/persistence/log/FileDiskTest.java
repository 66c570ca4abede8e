package io.filbert.persistence.log;

import static io.filbert.persistence.sim.LogContents.payload;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.filbert.persistence.sim.LogContents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The log on real files. */
class FileDiskTest {
    private static final int SEGMENT_BYTES = 256 << 10;

    @TempDir
    Path temporary;

    @Test
    void createsAPrivateDirectory() throws IOException {
        Path directory = temporary.resolve("a/b");
        try (Log log = open(directory)) {
            log.append(payload(1, 1));
            log.saveState(new byte[1]);
        }
        assertThat(Files.getPosixFilePermissions(directory)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(directory.toFile().list())
                .containsExactlyInAnyOrder("lock", "anchor", "state", "reserve", "0000000000001000.log")
                .allSatisfy(name -> assertThat(Files.getPosixFilePermissions(directory.resolve(name)))
                        .isEqualTo(PosixFilePermissions.fromString("rw-------")));
    }

    @Test
    void makesAnExistingDirectoryPrivateUnlessItHasOtherFiles() throws IOException {
        Set<PosixFilePermission> shared = PosixFilePermissions.fromString("rwxrwxr-x");
        Path empty = Files.setPosixFilePermissions(Files.createDirectory(temporary.resolve("empty")), shared);
        Files.setPosixFilePermissions(temporary, shared);

        open(empty).close();
        open(temporary).close();

        assertThat(Files.getPosixFilePermissions(empty)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(Files.getPosixFilePermissions(temporary)).isEqualTo(shared);
    }

    @Test
    void refusesALockedDirectory() throws Exception {
        try (Log log = open(temporary)) {
            assertThatThrownBy(() -> open(temporary))
                    .isInstanceOf(PersistenceException.class)
                    .hasMessageContaining(temporary.toRealPath() + " is locked by another member");
            assertThat(inAnotherProcess(List.of())).contains(" is locked by another member");
        }
        open(temporary).close();
    }

    @Test
    void refusesAFileInPlaceOfTheDirectory() throws IOException {
        Path file = Files.createFile(temporary.resolve("file"));
        assertThatThrownBy(() -> open(file))
                .isInstanceOf(PersistenceException.class)
                .hasMessageContaining("Cannot use the data directory " + file);
    }

    @Test
    void appendsWhileAnotherThreadSyncsAndFrees() {
        TreeMap<Long, ByteBuffer> frames = new TreeMap<>();
        try (Log log = open(temporary)) {
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Void> syncer = CompletableFuture.runAsync(() -> {
                while (!done.get()) {
                    log.sync();
                    log.freeBefore(log.end() - (2 << 20));
                }
            });
            for (int i = 0; i < 5000; i++) {
                ByteBuffer payload = payload(i, i % 1000 == 900 ? 700_001 : i % 2000);
                frames.put(log.append(payload), payload);
            }
            done.set(true);
            syncer.join();
        }
        try (Log log = open(temporary)) {
            LogContents found = LogContents.of(log);
            assertThat(found.damage).isEmpty();
            assertThat(found.frames).isEqualTo(frames.tailMap(log.start())).hasSizeGreaterThan(500);
        }
    }

    @Test
    void fillsARealFileSystem() throws Exception {
        assumeTrue(new ProcessBuilder("unshare", "--mount", "true").start().waitFor() == 0, "mounting needs root");
        String script = "mount -t tmpfs -o size=2m none \"$0\" && exec \"$@\"";
        assertThat(inAnotherProcess(List.of("unshare", "--mount", "sh", "-c", script, temporary.toString())))
                .endsWith("filled and cleared");
    }

    private String inAnotherProcess(List<String> prefix) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(
                List.of("-cp", System.getProperty("java.class.path"), Filler.class.getName(), temporary.toString()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    }

    private static Log open(Path directory) {
        return Log.open(FileDisk.open(directory), 7, SEGMENT_BYTES, new SplittableRandom(1));
    }

    /** Fills a small file system, starts again on it while it is full, and clears it. */
    static final class Filler {
        private Filler() {}

        public static void main(String[] args) {
            TreeMap<Long, ByteBuffer> frames = new TreeMap<>();
            try (Log log = open(Path.of(args[0]))) {
                fill(log, frames);
                int before = frames.size();
                log.useReserve();
                fill(log, frames);
                assertThat(frames.size()).isGreaterThan(before);
                log.saveState(new byte[3000]);
            }
            try (Log log = open(Path.of(args[0]))) {
                assertThat(LogContents.of(log).frames).isEqualTo(frames);
                assertThat(log.keepsReserve()).isFalse();
                log.saveState(new byte[3000]);
                log.freeBefore(log.end());
                assertThat(log.keepsReserve()).isTrue();
                assertThat(log.append(payload(1, 1 << 20))).isNotEqualTo(Log.FULL);
            }
            System.out.println("filled and cleared");
        }

        private static void fill(Log log, Map<Long, ByteBuffer> frames) {
            ByteBuffer payload = payload(frames.size(), 10_000);
            for (long address; (address = log.append(payload)) != Log.FULL; log.sync()) {
                frames.put(address, payload);
                assertThat(frames).hasSizeLessThan(1000);
            }
        }
    }
}
