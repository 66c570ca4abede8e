package io.filbert.server.peer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.server.security.Gate;
import io.filbert.server.security.RareWarning;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The socket on which JGroups listens. Behind a closed {@link Gate}, connections pass that on threads of their own, so a
 * stranger who says nothing holds up no member.
 */
final class GroupSocket extends ServerSocket {
    private static final Logger LOG = LoggerFactory.getLogger(Group.class);

    /** When more are at the gate, the one that has been there longest is closed. */
    private static final int MAX_PASSING = 256;

    private static final int POLL_MILLIS = 100;

    final Gate gate;

    private final ThreadFactory threads = new DefaultThreadFactory("filbert-gate", true);
    private final BlockingQueue<GatedSocket> passing = new LinkedBlockingQueue<>(MAX_PASSING);
    private final BlockingQueue<GatedSocket> passed = new LinkedBlockingQueue<>(MAX_PASSING);
    private final RareWarning refusals = new RareWarning(LOG);

    GroupSocket(Gate gate) throws IOException {
        this.gate = gate;
    }

    /** JGroups binds whichever socket it is given, and this one is bound already. */
    @Override
    public void bind(SocketAddress address, int backlog) throws IOException {
        if (!isBound()) {
            super.bind(address, backlog);
            if (!gate.isOpen()) {
                threads.newThread(this::acceptAll).start();
            }
        }
    }

    @Override
    public Socket accept() throws IOException {
        if (gate.isOpen()) {
            return super.accept();
        }
        try {
            while (!isClosed()) {
                Socket socket = passed.poll(POLL_MILLIS, MILLISECONDS);
                if (socket != null) {
                    return socket;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new SocketException("Socket closed");
    }

    private void acceptAll() {
        while (!isClosed()) {
            GatedSocket socket = new GatedSocket(gate);
            try {
                implAccept(socket);
            } catch (IOException e) {
                // It is closed, or out of file descriptors.
                LockSupport.parkNanos(MILLISECONDS.toNanos(POLL_MILLIS));
                continue;
            }
            while (!passing.offer(socket)) {
                discard(passing.poll());
            }
            threads.newThread(() -> vet(socket)).start();
        }
        Stream.concat(passing.stream(), passed.stream()).forEach(GroupSocket::discard);
    }

    private void vet(GatedSocket socket) {
        try {
            socket.pass(false);
            if (!passing.remove(socket) || !passed.offer(socket)) {
                discard(socket);
            }
        } catch (IOException | RuntimeException e) {
            refusals.warn("Refusing " + socket.getInetAddress().getHostAddress() + " as a member: " + e.getMessage());
            passing.remove(socket);
            discard(socket);
        }
    }

    private static void discard(@Nullable Socket socket) {
        try (socket) {
            LOG.trace("Closing {}", socket);
        } catch (IOException e) {
            LOG.debug("Cannot close {}", socket, e);
        }
    }
}
