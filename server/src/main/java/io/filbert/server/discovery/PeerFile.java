package io.filbert.server.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.filbert.server.config.Seed;
import io.filbert.server.thread.Daemons;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a member's {@link FormerPeers} from one run to the next. The file exists only while there are any, so a cluster on
 * one host writes nothing. A thread of its own writes it, because a slow disk must not cost a lease. Thread-safe.
 */
public final class PeerFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PeerFile.class);
    private static final int MAX_BYTES = 1 << 20;
    private static final Duration MAX_CLOSE_WAIT = Duration.ofSeconds(2);

    private final Path directory;
    private final Path file;
    private final String join;
    private final FormerPeers atStart;

    /** Only the newest content waits. */
    private final ThreadPoolExecutor writer = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            new Daemons("filbert-peer-file"),
            new ThreadPoolExecutor.DiscardOldestPolicy());

    private FormerPeers latest;
    private volatile boolean warned;

    /** Reads what the member with this cluster name and address has left in the directory. */
    public PeerFile(Path directory, String clusterName, InetSocketAddress bound, String join) {
        String member = bound.getAddress().getHostAddress() + "-" + bound.getPort();
        file = directory.resolve("peers-" + member + "-" + UUID.nameUUIDFromBytes(clusterName.getBytes(UTF_8)));
        this.directory = directory;
        this.join = join;
        atStart = read();
        latest = atStart;
    }

    /** The directory that systemd names, or else the user's. */
    public static Path directory(Map<String, String> environment) {
        String own = environment.getOrDefault("STATE_DIRECTORY", "").split(":", -1)[0];
        String shared = environment.getOrDefault("XDG_STATE_HOME", "");
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        try {
            if (!own.isEmpty()) {
                return Path.of(own);
            }
            return shared.isEmpty() ? Path.of(home, ".local/state/filbert") : Path.of(shared, "filbert");
        } catch (InvalidPathException outsideTheLocale) {
            return Path.of("/var/lib/filbert");
        }
    }

    public FormerPeers atStart() {
        return atStart;
    }

    /** Says which members on other hosts are in the table now. */
    public synchronized void remember(List<Seed> peers) {
        store(new FormerPeers(peers.stream().limit(FormerPeers.MAX_PEERS).toList(), peers.isEmpty()));
    }

    /** Says that this member has handed its partitions over, or that the cluster ends with it. */
    public synchronized void leave(boolean clusterEnds) {
        store(clusterEnds ? FormerPeers.NONE : new FormerPeers(latest.peers(), true));
        writer.shutdown();
    }

    @Override
    public void close() {
        Daemons.awaitEnd(writer, MAX_CLOSE_WAIT);
    }

    private void store(FormerPeers peers) {
        if (!peers.equals(latest)) {
            latest = peers;
            writer.execute(() -> write(peers));
        }
    }

    private FormerPeers read() {
        if (!Files.isRegularFile(file)) {
            return FormerPeers.NONE;
        }
        try (InputStream in = Files.newInputStream(file)) {
            FormerPeers peers = FormerPeers.parse(
                    new String(in.readNBytes(MAX_BYTES), UTF_8).lines().toList(), join);
            if (peers.equals(FormerPeers.NONE)) {
                Files.delete(file);
            }
            return peers;
        } catch (IOException | IllegalArgumentException e) {
            LOG.warn("Ignoring the former peers in {}: {}", file, e.getMessage());
            return FormerPeers.NONE;
        }
    }

    private void write(FormerPeers peers) {
        try {
            if (!peers.peers().isEmpty()) {
                Files.createDirectories(directory);
                Path next = file.resolveSibling(file.getFileName() + ".new");
                Files.write(next, peers.toLines(join), CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
                Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
            } else if (Files.exists(file)) {
                Files.delete(file);
            }
        } catch (IOException e) {
            if (!warned) {
                warned = true;
                LOG.warn(
                        "Cannot remember this member's peers, so a restart during a split may found a second cluster."
                                + " Set STATE_DIRECTORY to a directory that it can write: {}",
                        e.toString());
            }
        }
    }
}
