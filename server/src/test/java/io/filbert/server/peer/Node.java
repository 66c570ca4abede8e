package io.filbert.server.peer;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.Seed;
import io.filbert.server.discovery.ListedSeeds;
import io.filbert.server.security.Gate;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;

/** A {@link Group} on loopback that records what it is told. */
final class Node implements Group.Listener, AutoCloseable {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Received(UUID from, byte[] message) {}

    final Group group;
    final ExecutorService control = Executors.newSingleThreadExecutor();
    final List<List<UUID>> views = new CopyOnWriteArrayList<>();
    final Queue<Received> messages = new ConcurrentLinkedQueue<>();
    volatile String refusal;

    Node(GroupPort port, GroupSettings settings) {
        group = new Group(port, settings, new SeedWait());
    }

    /** Binds a free port below those that the system hands out. */
    static GroupPort freePort() throws IOException {
        for (int attempt = 0; ; attempt++) {
            try {
                return GroupPort.bind(LOOPBACK, ThreadLocalRandom.current().nextInt(20_000, 30_000), Gate.OPEN);
            } catch (IOException e) {
                if (attempt == 100) {
                    throw e;
                }
            }
        }
    }

    static HostPort clientAddress(GroupPort port) {
        return new HostPort("127.0.0.1", port.socket().getLocalPort() - GroupPort.OFFSET);
    }

    static List<HostPort> seeds(GroupPort... ports) {
        return Arrays.stream(ports).map(Node::clientAddress).toList();
    }

    static GroupSettings settings(Duration maxNoHeartbeat, List<HostPort> seeds) {
        return settings("dev", 271, seeds, maxNoHeartbeat);
    }

    static GroupSettings settings(String name, int partitions, List<HostPort> addresses, Duration maxNoHeartbeat) {
        List<Seed> seeds = addresses.stream()
                .map(seed -> new Seed(seed.host(), seed.port(), 1))
                .toList();
        return new GroupSettings(name, partitions, new ListedSeeds(seeds, null, () -> LOOPBACK), null, maxNoHeartbeat);
    }

    Node connect() {
        group.connect(control, this);
        return this;
    }

    UUID id() {
        return group.node();
    }

    List<UUID> view() {
        return views.isEmpty() ? List.of() : views.get(views.size() - 1);
    }

    @Override
    public void onView(List<UUID> nodes) {
        views.add(nodes);
    }

    @Override
    public void onControlMessage(UUID fromNode, byte[] message) {
        messages.add(new Received(fromNode, message));
    }

    @Override
    public void onRefused(String reason) {
        refusal = reason;
    }

    @Override
    public void close() {
        group.close();
        control.shutdownNow();
    }
}
