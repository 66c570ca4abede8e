package io.filbert.embedded;

import io.filbert.client.FilbertClient;
import io.filbert.protocol.HostPort;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.http.Health;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/**
 * A member that runs in this JVM. Clients reach it over TCP, like any other. It keeps the JVM alive until it is closed, and
 * it is thread-safe.
 *
 * <pre>{@code
 * try (Filbert member = Filbert.start();
 *         FilbertClient client = FilbertClient.connect(member.address())) {
 *     client.getMap("capitals").put("France", "Paris");
 * }
 * }</pre>
 */
public final class Filbert implements AutoCloseable {
    final MemberConfig config;

    private final Supervisor supervisor;
    private final InetSocketAddress address;

    Filbert(MemberConfig config) {
        this.config = config;
        supervisor = new Supervisor(config);
        address = supervisor.start();
    }

    /**
     * Starts a small member of the cluster {@code dev} on a free port of loopback. It looks for no peers.
     *
     * @throws StartException if it cannot
     */
    public static Filbert start() {
        return builder().start();
    }

    /**
     * Starts a member from a YAML or XML file. See {@link FilbertBuilder#file(Path)}.
     *
     * @throws StartException if it cannot
     */
    public static Filbert start(Path file) {
        return builder().file(file).start();
    }

    /** Returns a builder with the settings of {@link #start()}. */
    public static FilbertBuilder builder() {
        return new FilbertBuilder();
    }

    /** Where it listens, as {@code host:port}. The same port serves the status page. */
    public String address() {
        return new HostPort(address.getAddress().getHostAddress(), port()).toString();
    }

    public int port() {
        return address.getPort();
    }

    public String clusterName() {
        return config.clusterName();
    }

    /** Returns a new client of this member's cluster, without credentials. The caller closes it. */
    public FilbertClient connect() {
        return FilbertClient.builder()
                .clusterName(clusterName())
                .addresses(address())
                .connect();
    }

    /** False once it is closed or killed, has been told to leave, or has stopped because of an error. */
    public boolean isRunning() {
        return supervisor.isRunning();
    }

    /** How many members it sees, including itself; 0 unless it is running. */
    public int clusterSize() {
        Health health = supervisor.health();
        return health == null ? 0 : health.clusterSize();
    }

    /** Whether it serves, and all backups that there are members for are in place. */
    public boolean isClusterSafe() {
        Health health = supervisor.health();
        return health != null && health.ready() && health.safe();
    }

    /** Stops it as a crash would: its connections break at once, and it hands nothing over. Then it frees everything. */
    public void kill() {
        supervisor.kill();
    }

    /** Hands its data to the other members, if there are any, and frees its threads, ports and memory. */
    @Override
    public void close() {
        supervisor.stop();
    }

    @Override
    public String toString() {
        return "Filbert at " + address();
    }

    void beginToClose() {
        supervisor.askToStop();
    }
}
