package io.filbert.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What the build has made, for tests that need a JVM of their own. */
public final class Jars {
    public static final Path ROOT = Path.of(System.getProperty("filbert.root"));

    /** Another JDK can be tried with {@code -Dfilbert.test.java=/path/to/java}. */
    public static final String JAVA = System.getProperty(
            "filbert.test.java",
            Path.of(System.getProperty("java.home"), "bin", "java").toString());

    private Jars() {}

    public static Path of(String module) {
        return ROOT.resolve(
                "%1$s/target/filbert-%1$s-%2$s.jar".formatted(module, System.getProperty("filbert.version")));
    }

    public static Path of(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** Starts a command, whose output goes to a file. */
    public static Process start(Path directory, Path log, List<String> command) throws IOException {
        return new ProcessBuilder(new ArrayList<>(command))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Runs a command, which has to end by itself and succeed, and returns its output. */
    public static String run(Path directory, List<String> command) throws IOException, InterruptedException {
        Path log = Files.createTempFile(directory, "output", ".log");
        Process process = start(directory, log, command);
        try {
            boolean ended = process.waitFor(5, TimeUnit.MINUTES);
            assertThat(ended && process.exitValue() == 0)
                    .as(Files.readString(log))
                    .isTrue();
            return Files.readString(log);
        } finally {
            process.destroyForcibly();
        }
    }
}
