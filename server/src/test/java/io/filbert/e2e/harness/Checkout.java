package io.filbert.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** What the build tells the tests about their surroundings. */
public final class Checkout {
    private Checkout() {}

    public static Path root() {
        return Path.of(property("filbert.root")).normalize();
    }

    /** The server's jar and its libraries. */
    public static String memberClassPath() {
        return property("filbert.classpath");
    }

    /** Returns a new directory under {@code server/target/e2e}, which stays behind for inspection. */
    public static Path newWorkDirectory(String prefix) {
        try {
            Path parent = Files.createDirectories(root().resolve("server/target/e2e"));
            return Files.createTempDirectory(parent, prefix + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** In CI a test that lacks something fails; elsewhere it is skipped. */
    public static boolean inCi() {
        return System.getenv("CI") != null;
    }

    private static String property(String name) {
        return Objects.requireNonNull(
                System.getProperty(name), () -> name + " is not set: run this test with mvn verify");
    }
}
