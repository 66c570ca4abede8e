package io.filbert.server.peer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.filbert.server.peer.Seeds.Outcome;
import io.filbert.server.security.Gate;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.PhysicalAddress;
import org.jgroups.blocks.cs.Connection;
import org.jgroups.protocols.NoBundler;
import org.jgroups.protocols.TCP;
import org.jgroups.protocols.TpHeader;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.DefaultSocketFactory;
import org.jgroups.util.DefaultThreadFactory;

/**
 * JGroups' TCP on a socket that is already bound, with sends that never block.
 *
 * <p>A member is suspected at once when its port refuses a connection, which is tried whenever one closes. JGroups'
 * {@code enable_suspect_events} goes by the closing alone, and so can suspect a member that lives.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Timer tasks are never cancelled, and JGroups logs their failures.
final class GroupTransport extends TCP {
    private static final int CONNECT_TIMEOUT_MILLIS = 1000;
    private static final int RECONNECT_DELAY_MILLIS = 20;
    private static final int LINGER_MILLIS = 200;
    private static final int MAX_HEADER_BYTES = 64 << 10;
    private static final byte[] CONNECT_ONLY = {};

    private final SeedDiscovery discovery;
    private final ExecutorService senders;
    private final Outlets outlets;

    /** The addresses of the view's members. */
    private volatile Set<Address> inView = Set.of();

    GroupTransport(GroupSocket socket, SeedDiscovery discovery) {
        this.discovery = discovery;
        senders = Executors.newCachedThreadPool(new DefaultThreadFactory("filbert-group-sender", true, true));
        outlets = new Outlets(senders, this::write);
        bind_addr = socket.getInetAddress();
        bind_port = socket.getLocalPort();
        port_range = 0;
        tcp_nodelay = true;
        sock_conn_timeout = CONNECT_TIMEOUT_MILLIS;
        max_length = Group.MAX_MESSAGE_BYTES + MAX_HEADER_BYTES;
        use_vthreads = false;
        stats = false;
        bundler = new NoBundler();
        thread_naming_pattern = "";
        setThreadFactory(new DefaultThreadFactory("filbert-group", true, true));
        setSocketFactory(new DefaultSocketFactory() {
            @Override
            public ServerSocket createServerSocket(String service) {
                return socket;
            }

            @Override
            public Socket createSocket(String service) {
                return socket.gate.isOpen() ? new Socket() : new GatedSocket(socket.gate);
            }
        });
    }

    @Override
    public void send(Address to, byte[] data, int offset, int length) {
        outlets.send(to, Arrays.copyOfRange(data, offset, offset + length));
    }

    /** Behind a public address, a seed list may name this member by an address that it does not know as its own. */
    @Override
    public boolean unicastDestMismatch(Address to) {
        return !(to instanceof PhysicalAddress) && super.unicastDestMismatch(to);
    }

    @Override
    public void passMessageUp(Message message, boolean matchName, boolean multicast, boolean discardOwn) {
        TpHeader header = message.getHeader(id);
        if (header != null && !cluster_name.equals(header.clusterName())) {
            discovery.onStranger(Identity.parse(new String(header.clusterName(), US_ASCII)), message);
        } else {
            super.passMessageUp(message, matchName, multicast, discardOwn);
        }
    }

    @Override
    public void connectionClosed(Connection connection) {
        Address peer = connection.peerAddress();
        if (connected && peer != null && inView.contains(peer)) {
            later(RECONNECT_DELAY_MILLIS, () -> outlets.send(peer, CONNECT_ONLY));
        }
    }

    /** Closes the connections of those who have left, once the answer to their leaving has had time to go out. */
    @Override
    public void retainAll(Collection<Address> addresses) {
        Set<Address> gone = new HashSet<>(inView);
        inView = Set.copyOf(addresses);
        if (!addresses.containsAll(gone)) {
            later(LINGER_MILLIS, () -> abort(peer -> gone.contains(peer) && !inView.contains(peer)));
        }
    }

    @Override
    protected void handleDisconnect() {
        connected = false;
        try {
            outlets.awaitEmpty(LINGER_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        senders.shutdown();
        abort(peer -> true);
        super.handleDisconnect();
    }

    /** A member that never joined has no disconnect. */
    @Override
    public void destroy() {
        senders.shutdown();
        super.destroy();
    }

    private void later(int delayMillis, Runnable task) {
        timer.schedule(task, delayMillis, TimeUnit.MILLISECONDS, false);
    }

    /** A graceful close writes first, and would wait behind a write to a stopped peer. */
    private void abort(Predicate<Address> which) {
        srv.forAllConnections((peer, connection) -> {
            if (which.test(peer)) {
                try {
                    connection.close(false);
                } catch (IOException e) {
                    log.debug("closing the connection to %s: %s", peer, e);
                }
            }
        });
    }

    private boolean write(Address to, byte[] message) {
        if (!srv.running()) {
            return false;
        }
        boolean mayBeRejected = discovery.isSearching() && isOnOtherHost(to);
        long errorsBefore = mayBeRejected ? IcmpErrors.count() : 0;
        try {
            srv.getConnection(to);
        } catch (Exception e) {
            log.trace("connecting to %s: %s", to, e);
            Throwable cause = e.getCause() instanceof IOException wrapped ? wrapped : e;
            if (cause instanceof Gate.Refusal refusal) {
                discovery.onRefusal(to, String.valueOf(refusal.getMessage()));
            } else if (cause instanceof Gate.OtherCluster) {
                discovery.onOutcome(to, Outcome.ANSWERED);
            } else if (cause instanceof GatedSocket.HungUp) {
                discovery.onOutcome(to, Outcome.HUNG_UP);
            } else if (cause instanceof ConnectException) {
                boolean rejected = mayBeRejected && IcmpErrors.count() != errorsBefore;
                discovery.onOutcome(to, rejected ? Outcome.REJECTED : Outcome.PORT_CLOSED);
            } else if (!(cause instanceof GatedSocket.SlowPeer)) {
                discovery.onOutcome(to, Outcome.UNREACHABLE);
            }
            if (e instanceof ConnectException) {
                suspect(to);
            }
            return false;
        }
        try {
            if (message.length > 0) {
                srv.send(to, message, 0, message.length);
            }
        } catch (Exception e) {
            log.trace("sending to %s: %s", to, e); // The next message gets a new connection.
        }
        return true;
    }

    private boolean isOnOtherHost(Address address) {
        return address instanceof IpAddress ip
                && !ip.getIpAddress().isLoopbackAddress()
                && !ip.getIpAddress().equals(bind_addr);
    }

    private void suspect(Address address) {
        List<Address> dead = new ArrayList<>();
        for (Address member : members) {
            if (address.equals(getPhysicalAddressFromCache(member))) {
                dead.add(member);
            }
        }
        if (connected && !dead.isEmpty()) {
            thread_pool.execute(() -> up_prot.up(new Event(Event.SUSPECT, dead)));
        }
    }
}
