package io.filbert.e2e.harness;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The classes that a member loads, archived as the launcher does it. That spares each of hundreds of starts a second. */
final class ClassArchive {
    private static List<String> options;

    private ClassArchive() {}

    /** Makes the archive once for each build. Only jars can be archived, and the lab is too slow for it. */
    static synchronized List<String> options() {
        if (options == null) {
            options = List.of();
            Path jar = Path.of(Checkout.memberClassPath().split(":", 2)[0]);
            if (Files.isRegularFile(jar) && System.getenv("PMEM_LAB") == null) {
                Path archive = jar.resolveSibling("member-" + jar.toFile().lastModified() + ".jsa");
                make(archive);
                options = List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off");
            }
        }
        return options;
    }

    private static void make(Path archive) {
        Path classes = archive.resolveSibling("member-classes.txt");
        try (FileChannel lock = FileChannel.open(archive.resolveSibling("member-archive.lock"), CREATE, WRITE)) {
            lock.lock();
            if (Files.exists(archive)) {
                return;
            }
            try (MemberProcess member = MemberSpec.filbert()
                    .jvmOptions("-XX:DumpLoadedClassList=" + classes)
                    .start()) {
                member.terminate();
            }
            Commands.run(
                    Duration.ofMinutes(3),
                    Map.of(),
                    List.of(
                            Commands.java(),
                            "@" + Checkout.root().resolve("bin/jvm.options"),
                            "-Xshare:dump",
                            "-XX:SharedClassListFile=" + classes,
                            "-XX:SharedArchiveFile=" + archive,
                            "-cp",
                            Checkout.memberClassPath()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
