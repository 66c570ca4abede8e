package io.filbert.bench.persistence;

import io.filbert.bench.rig.Child;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Load;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

/** Gives servers directories to store their data in. Closing kills the servers, and deletes the directories. */
final class Stores implements AutoCloseable {
    /** What an entry with a value of 100 B takes in Filbert's memory, at the most. */
    private static final int ENTRY_BYTES = 150;

    private static final int MEMCACHED_ENTRY_BYTES = 200;

    private final Rig rig;
    private final Path root;

    Stores(Rig rig) throws IOException {
        this(rig, Objects.requireNonNullElse(rig.options().disk, rig.directory()));
    }

    Stores(Rig rig, Path parent) throws IOException {
        this.rig = rig;
        root = Files.createTempDirectory(parent, "stored").toAbsolutePath();
    }

    Launch filbert(long entries) throws IOException {
        return filbert(new Launch(rig, Product.FILBERT), entries, 0);
    }

    /** Each start of the result uses the same directory. */
    Launch filbert(Launch launch, long entries, int rebalanceDelaySeconds) throws IOException {
        return launch.yaml("persistence: {base-dir: " + Launch.quote(newDirectory()) + ", rebalance-delay-seconds: "
                        + rebalanceDelaySeconds + "}")
                .roomFor((entries * ENTRY_BYTES) >> 20);
    }

    /** With less margin than usual, since shared memory is scarce. */
    static Launch sized(Launch filbert, long entries) {
        return filbert.roomFor((entries * ENTRY_BYTES * 3 / 4) >> 20);
    }

    Launch warm(Launch filbert, long entries) throws IOException {
        return sized(filbert, entries).yaml("  warm-restart: {directory: " + Launch.quote(newDirectory()) + "}");
    }

    Launch warmMemcached(long entries) throws IOException {
        return new Launch(rig, Product.MEMCACHED)
                .capacityMib(((entries * MEMCACHED_ENTRY_BYTES) >> 20) + 64)
                .options("--memory-file=" + newDirectory().resolve("memory"));
    }

    static Launch unsynced(Launch filbert) {
        return filbert.yaml("map: {default: {data-persistence: {fsync: false}}}");
    }

    Launch valkey() throws IOException {
        return new Launch(rig, Product.VALKEY).options("--dir", newDirectory().toString());
    }

    /** A load for filling, with so many requests in flight that syncs cost it little. */
    static Load bulk(Server server, long entries) {
        return server.load().keys(entries).with("--depth", 1024);
    }

    static double compactedBytes(Server filbert) throws IOException {
        return filbert.metrics().sum("filbert_persistence_compacted_bytes_total");
    }

    /** A compaction that nobody waits for takes so little CPU time that its member can seem idle. */
    static void awaitRest(Server server) throws IOException, InterruptedException {
        double before;
        double after = -1;
        do {
            before = after;
            server.process().awaitIdle();
            after = server.product() == Product.FILBERT ? compactedBytes(server) : before;
        } while (after != before);
    }

    @Override
    public void close() throws IOException {
        Child.killDescendants();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private Path newDirectory() throws IOException {
        return Files.createTempDirectory(root, "");
    }
}
