package io.filbert.memory;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Loads the JNI library from the jar, by way of a private file that is deleted at once. */
final class Bridge {
    private static final String DIRECTORY_PROPERTY = "filbert.native.dir";

    /** Where a distribution has the library as a file, so that no directory need be both writable and executable. */
    private static final String INSTALLED_PROPERTY = "filbert.native.installed";

    private static volatile boolean loaded;

    private Bridge() {}

    /** Called before native methods, and not from a class initializer, so that a failure keeps its message. */
    static void load() {
        if (!loaded) {
            loadOnce();
        }
    }

    /** A string as the C side takes it. */
    static byte[] text(String value) {
        return (value + '\0').getBytes(Charset.forName(System.getProperty("native.encoding")));
    }

    private static synchronized void loadOnce() {
        if (loaded) {
            return;
        }
        String system = System.getProperty("os.name");
        if (!system.equals("Linux")) {
            throw new MemoryException("The native library is for Linux, and this is " + system);
        }
        String architecture = System.getProperty("os.arch");
        String installed = System.getProperty(INSTALLED_PROPERTY);
        String directory = installed != null
                ? installed
                : System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir"));
        try (InputStream library = Bridge.class.getResourceAsStream("libfilbert-" + architecture + ".so")) {
            if (library == null) {
                throw new MemoryException("This build has no native library for " + architecture + "; build it here");
            }
            if (installed != null) {
                System.load(Path.of(installed, "libfilbert-" + architecture + ".so")
                        .toAbsolutePath()
                        .toString());
            } else {
                unpackAndLoad(library, Path.of(directory).toAbsolutePath());
            }
            loaded = true;
        } catch (IllegalCallerException e) {
            throw new MemoryException("The JVM forbids the native library; allow it with --enable-native-access", e);
        } catch (IOException | UnsatisfiedLinkError e) {
            throw new MemoryException(
                    "Cannot load the native library through " + directory + " (" + e
                            + "); name a writable directory that is not mounted noexec with -D" + DIRECTORY_PROPERTY,
                    e);
        }
    }

    private static void unpackAndLoad(InputStream library, Path directory) throws IOException {
        // Exclusive creation is what makes this safe. A random name would only add the start-up of SecureRandom.
        Path file = directory.resolve("libfilbert-" + Long.toHexString(System.nanoTime()) + ".so");
        OutputStream out = Channels.newOutputStream(Files.newByteChannel(
                file,
                Set.of(CREATE_NEW, WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))));
        try {
            try (out) {
                library.transferTo(out);
            }
            System.load(file.toString());
        } finally {
            Files.deleteIfExists(file);
        }
    }
}
