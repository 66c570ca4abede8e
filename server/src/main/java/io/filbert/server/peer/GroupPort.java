package io.filbert.server.peer;

import io.filbert.server.security.Gate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.UUID;

/**
 * The socket on which JGroups will listen, and the id of this process. It is bound before any seed is tried, so of two
 * members that start together at least one finds the other's port open.
 *
 * @param node names this process in views and on links
 */
public record GroupPort(GroupSocket socket, UUID node) implements AutoCloseable {
    /** How far above its client port a member's JGroups port lies. */
    public static final int OFFSET = 100;

    static final int MAX_CLIENT_PORT = 65_535 - OFFSET;

    private static final int BACKLOG = 512;

    /**
     * Binds the port that belongs to a client port.
     *
     * @param clientPort as bound, so never 0
     * @throws IOException if that port is taken or does not exist
     */
    public static GroupPort bind(InetAddress host, int clientPort, Gate gate) throws IOException {
        if (clientPort < 1 || clientPort > MAX_CLIENT_PORT) {
            throw new IOException("a member also listens " + OFFSET + " above its port, which must therefore be 1 to "
                    + MAX_CLIENT_PORT);
        }
        GroupSocket socket = new GroupSocket(gate);
        try {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(host, clientPort + OFFSET), BACKLOG);
        } catch (IOException e) {
            socket.close();
            throw new IOException("port " + (clientPort + OFFSET) + ", for other members: " + e.getMessage(), e);
        }
        return new GroupPort(socket, newNode());
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * A version 7 UUID, which begins with the time. JGroups lets the lowest id found the cluster, and the earliest
     * member is the one that all the others are likeliest to have heard of.
     */
    private static UUID newNode() {
        long millis = System.currentTimeMillis();
        UUID random = UUID.randomUUID();
        return new UUID(
                millis << 16 | 0x7000 | (random.getMostSignificantBits() & 0xfff), random.getLeastSignificantBits());
    }
}
