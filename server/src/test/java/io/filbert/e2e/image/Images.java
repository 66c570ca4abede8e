package io.filbert.e2e.image;

import io.filbert.server.cli.InProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/** What the tests of warm restart share. As a factory, it gives directories in shared memory. */
public final class Images implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension) throws IOException {
        return Files.createTempDirectory(Path.of("/dev/shm"), "filbert-test-");
    }

    /** {@code keys} are further ones of {@code native-memory}, in flow style. */
    public static String settings(Path directory, String keys) {
        return "native-memory: {warm-restart: {directory: \"%s\"}, %s}\n".formatted(directory, keys);
    }

    /** Runs {@code filbert discard-image}, and returns the exit status and all output. */
    public static String discard(Path scratch, String settings) throws IOException {
        Path file = Files.writeString(scratch.resolve("discard.yaml"), "filbert:\n" + settings.indent(2));
        return InProcess.filbert(List.of("discard-image", "--config", file.toString()));
    }

    static List<String> namesIn(Path directory) {
        return Stream.of(directory.toFile().list()).sorted().toList();
    }
}
