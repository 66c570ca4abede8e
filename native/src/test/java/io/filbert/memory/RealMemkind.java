package io.filbert.memory;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

final class RealMemkind {
    private RealMemkind() {}

    /** Skips the test without libmemkind, except in CI and under bin/test, where it fails. */
    static void require() {
        if (System.getenv("CI") == null && !Boolean.getBoolean("filbert.test.requireMemkind")) {
            assumeTrue(MemoryKind.isMemkindAvailable(), "libmemkind is not installed");
        }
        Memkind.load();
    }

    /** The size of this process's nameless files in the directory, as the kernel has it. */
    static long fileBytes(Path directory) throws IOException {
        String prefix = directory.toRealPath() + "/memkind.";
        long bytes = 0;
        for (Path descriptor : list(Path.of("/proc/self/fd"))) {
            try {
                if (Files.readSymbolicLink(descriptor).toString().startsWith(prefix)) {
                    bytes += Files.size(descriptor);
                }
            } catch (IOException closedMeanwhile) {
                // The listing's own descriptor, for one.
            }
        }
        return bytes;
    }

    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }
}
