package io.filbert.e2e.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Packs classes of the tests as an operator would. */
final class UserJars {
    static final String NAME = "user.jar";

    private UserJars() {}

    static Path directoryWith(Path hazelcastJar, Class<?>... classes) {
        Path directory = Checkout.newWorkDirectory("user-code");
        try (var jar = new JarOutputStream(Files.newOutputStream(directory.resolve(NAME)))) {
            Files.createSymbolicLink(directory.resolve("hazelcast.jar"), hazelcastJar);
            for (Class<?> outer : classes) {
                for (Class<?> type : outer.getNestMembers()) {
                    String file = type.getName().replace('.', '/') + ".class";
                    jar.putNextEntry(new JarEntry(file));
                    try (InputStream code = type.getResourceAsStream("/" + file)) {
                        code.transferTo(jar);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return directory;
    }
}
