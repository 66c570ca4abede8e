package io.filbert.client.internal.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.UnavailableException;
import io.filbert.client.listener.LifecycleState;
import io.filbert.protocol.HostPort;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a connection to each member, or to one, and knows which leads to a partition. Confined to the I/O thread. */
final class Connections {
    private static final System.Logger LOG = System.getLogger("io.filbert.client");

    private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(50);
    private static final long LONGEST_PAUSE_NANOS = SECONDS.toNanos(2);

    /** By then, after about 15 s, a member that has died is no longer in the view. */
    private static final int FAILURES_TO_WARN = 14;

    /** How long one address may keep the next waiting, and unreachable members the start of the client. */
    private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(500);

    /** Completes when the client can be used. */
    final CompletableFuture<@Nullable Void> started = new CompletableFuture<>();

    // For other threads.
    volatile int partitionCount;
    volatile int readyCount;
    volatile UUID clusterId = new UUID(0, 0);
    volatile Map<UUID, HostPort> members = Map.of();

    private final Invoker invoker;
    private final NetworkSettings settings;
    private final long createdNanos = System.nanoTime();
    private final Map<HostPort, Connection> open = new LinkedHashMap<>();
    private final Map<UUID, Connection> ready = new LinkedHashMap<>();
    private final Map<HostPort, Failure> failures = new HashMap<>();
    private final Set<HostPort> refusers = new HashSet<>();
    private @Nullable Connection[] byPartition = new Connection[0];
    private @Nullable Connection any;

    private record Failure(String reason, int count, long retryAtNanos) {}

    Connections(Invoker invoker) {
        this.invoker = invoker;
        settings = invoker.settings;
    }

    /** The owner's connection, or else any, since every member accepts every call. */
    @Nullable
    Connection route(int partition) {
        Connection owner = partition >= 0 && partition < byPartition.length ? byPartition[partition] : null;
        return owner != null ? owner : any;
    }

    /** A copy, since using one may close it. */
    List<Connection> ready() {
        return List.copyOf(ready.values());
    }

    /** Whether the ready connections can bring the events of every partition. */
    boolean reachAll() {
        return !ready.isEmpty()
                && (settings.singleConnection() || ready.keySet().containsAll(members.keySet()));
    }

    void flush() {
        ready().forEach(Connection::flush);
    }

    void tick(long nowNanos) {
        for (Connection connection : List.copyOf(open.values())) {
            if (!ready.containsValue(connection)
                    && nowNanos - connection.openedNanos
                            > settings.connectTimeout().toNanos()) {
                connection.close("no answer");
            } else {
                connection.tick(nowNanos);
            }
        }
        checkStart(nowNanos);
        dialMissing(nowNanos);
    }

    void viewChanged(Connection connection) {
        if (connection.view.membersVersion >= 0 && !ready.containsValue(connection)) {
            Handshake.Welcome welcome = requireNonNull(connection.welcome);
            String objection = objectionTo(welcome);
            if (objection != null) {
                connection.close(objection);
                return;
            }
            partitionCount = welcome.partitionCount();
            if (ready.isEmpty()) {
                invoker.clusterListeners.stateChanged(LifecycleState.CLIENT_CONNECTED);
            }
            if (!clusterId.equals(welcome.cluster())) {
                invoker.clusterListeners.stateChanged(LifecycleState.CLIENT_CHANGED_CLUSTER);
            }
            clusterId = welcome.cluster();
            ready.put(welcome.member(), connection);
            failures.remove(connection.address);
            LOG.log(Level.DEBUG, "Connected to {0}", connection.address);
        }
        adoptNewestViews();
        dialMissing(System.nanoTime());
        checkStart(System.nanoTime());
    }

    void refused(Connection connection, String reason) {
        refusers.add(connection.address);
        connection.close(reason);
    }

    void closed(Connection connection, String reason) {
        open.remove(connection.address);
        Failure last = failures.get(connection.address);
        int count = last == null ? 0 : last.count + 1;
        // At random, so that the clients of a member that comes back do not all come at once.
        long pauseNanos = Math.min(FIRST_PAUSE_NANOS << Math.min(count, 10), LONGEST_PAUSE_NANOS);
        long retryAtNanos = System.nanoTime() + ThreadLocalRandom.current().nextLong(pauseNanos / 2, pauseNanos);
        failures.put(connection.address, new Failure(reason, count, retryAtNanos));
        if (count == FAILURES_TO_WARN
                && any != null
                && !settings.singleConnection()
                && members.containsValue(connection.address)) {
            LOG.log(
                    Level.WARNING,
                    "Cannot reach the member at {0} ({1}). Calls go through the others, but listeners miss its events"
                            + " and near caches are off. If it is behind a proxy, use singleConnection",
                    connection.address,
                    reason);
        }
        if (ready.values().remove(connection)) {
            LOG.log(
                    invoker.isClosed() ? Level.DEBUG : Level.INFO,
                    "Lost the connection to {0}: {1}",
                    connection.address,
                    reason);
            if (ready.isEmpty() && !invoker.isClosed()) {
                invoker.clusterListeners.stateChanged(LifecycleState.CLIENT_DISCONNECTED);
            }
            adoptNewestViews();
        }
    }

    void closeAll() {
        List.copyOf(open.values()).forEach(connection -> connection.close("the client was closed"));
    }

    String whyNoConnection() {
        return candidates().stream()
                .map(address -> address + " ("
                        + (failures.containsKey(address) ? failures.get(address).reason : "no answer") + ")")
                .collect(Collectors.joining(", ", "no member can be reached; tried ", ""));
    }

    private @Nullable String objectionTo(Handshake.Welcome welcome) {
        if (welcome.partitionCount() < 1 || (partitionCount != 0 && partitionCount != welcome.partitionCount())) {
            return "it has " + welcome.partitionCount() + " partitions, and the client began with " + partitionCount;
        }
        if (any != null && !requireNonNull(any.welcome).cluster().equals(welcome.cluster())) {
            return "it is in another cluster";
        }
        return ready.containsKey(welcome.member()) || (any != null && settings.singleConnection())
                ? "not needed"
                : null;
    }

    /** Versions count only among live connections, so a cluster that has restarted may begin at 0 again. */
    private void adoptNewestViews() {
        List<View> views =
                ready.values().stream().map(connection -> connection.view).toList();
        views.stream().max(Comparator.comparingInt(view -> view.membersVersion)).ifPresent(view -> {
            Map<UUID, HostPort> before = members;
            members = view.members;
            invoker.clusterListeners.membersChanged(before, view.members);
        });
        Map<Integer, UUID> owners = views.stream()
                .max(Comparator.comparingInt(view -> view.ownersVersion))
                .map(view -> view.owners)
                .orElse(Map.of());
        byPartition = new Connection[partitionCount];
        Arrays.setAll(byPartition, partition -> ready.get(owners.get(partition)));
        any = ready.values().stream().findFirst().orElse(null);
        readyCount = ready.size();
        failures.keySet().retainAll(candidates());
        for (Connection connection : ready()) {
            if (!members.containsKey(requireNonNull(connection.welcome).member())) {
                connection.close("the member has left the cluster");
            }
        }
        invoker.connectionsChanged();
    }

    private void dialMissing(long nowNanos) {
        Set<HostPort> wanted = ready.isEmpty() ? candidates() : new LinkedHashSet<>();
        if (!settings.singleConnection()) {
            members.forEach((id, address) -> {
                if (!ready.containsKey(id)) {
                    wanted.add(address);
                }
            });
        }
        for (HostPort address : wanted) {
            Failure failure = failures.get(address);
            boolean othersFirst = settings.singleConnection()
                    && open.values().stream().anyMatch(other -> nowNanos - other.openedNanos < PATIENCE_NANOS);
            if (!invoker.isClosed()
                    && !othersFirst
                    && !open.containsKey(address)
                    && (failure == null || nowNanos - failure.retryAtNanos >= 0)) {
                dial(address);
            }
        }
    }

    @SuppressWarnings("AddressSelection") // As in other clients, a name stands for its first address.
    private void dial(HostPort address) {
        Connection connection = new Connection(invoker, address);
        open.put(address, connection);
        // Looking up a name can block.
        invoker.threads.runBlocking(() -> {
            InetSocketAddress resolved = new InetSocketAddress(address.host(), address.port());
            invoker.post(() -> connection.open(resolved, new Handshake(invoker, connection)::begin));
        });
    }

    private void checkStart(long nowNanos) {
        if (started.isDone()) {
            return;
        }
        boolean late = nowNanos - createdNanos > settings.connectTimeout().toNanos();
        if (any != null && (reachAll() || late || nowNanos - any.openedNanos > 2 * PATIENCE_NANOS)) {
            started.complete(null);
        } else if (any == null
                && (late
                        || (!refusers.isEmpty()
                                && open.isEmpty()
                                && failures.keySet().containsAll(settings.seeds())))) {
            started.completeExceptionally(new UnavailableException("Cannot connect: " + whyNoConnection()));
        }
    }

    private Set<HostPort> candidates() {
        Set<HostPort> all = new LinkedHashSet<>(settings.seeds());
        all.addAll(members.values());
        return all;
    }
}
