package io.filbert.server;

import io.filbert.cluster.ClusterMember;
import io.filbert.cluster.ClusterView;
import io.filbert.cluster.Routing;
import io.filbert.map.Maps;
import io.filbert.memory.Topology;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.config.HostPort;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.http.Health;
import io.filbert.server.http.HttpService;
import io.filbert.server.metrics.MemberMetrics;
import io.filbert.server.metrics.MetricsPage;
import io.filbert.server.net.Port;
import io.filbert.server.net.Workers;
import io.filbert.server.request.Membership;
import io.filbert.server.request.Schemas;
import io.filbert.server.request.Services;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** A running member: builds the parts in order, and takes them down in reverse. */
public final class Member implements AutoCloseable {
    private final MemberConfig config;
    private final Deque<Runnable> closers;
    private final MemberMemory memory;
    private final Workers workers;
    private final Services services;
    private final Port port;

    private Member(MemberConfig config, Routing routing, long bufferBytes, Deque<Runnable> closers) {
        this.config = config;
        this.closers = closers;
        memory = MemberMemory.open(config);
        closers.push(memory::close);
        workers = new Workers(config.workers().placement());
        closers.push(workers::close);

        Maps maps = new Maps(memory.store(), new MapSettingsByName(config.maps()), new BackupFeed(routing));
        BufferBudget budget = new BufferBudget(PooledByteBufAllocator.DEFAULT, bufferBytes);
        Membership membership = new Membership();
        services = new Services(config.clusterName(), maps, routing, membership, new Schemas(this::publish), budget);
        workers.start(
                services, memory.stayAtHome(), Topology.detect().cpuNodes().size() > 1);

        MetricsPage metrics = new MetricsPage(new MemberMetrics(config, memory, workers.all(), services));
        closers.push(metrics::close);
        HttpService http = new HttpService(() -> new Health(Health.NodeState.ACTIVE, true, true, 1, 0), metrics);
        closers.push(http::close);
        port = bind(config.network(), workers, budget, http);
        closers.push(port::close);

        ClusterMember self = describeSelf(config, port.address());
        List<ClusterMember> owners = Collections.nCopies(memory.store().partitionCount(), self);
        membership.update(
                self, new ClusterView(UUID.randomUUID(), memory.store().hashSeed(), 1, List.of(self), 1, owners));
        port.open();
    }

    /**
     * Starts a member, which serves until it is closed.
     *
     * @throws StartupException if it cannot; so does the memory's or the configuration's own exception
     */
    public static Member start(MemberConfig config) {
        return start(config, new Alone(), BufferBudget.DEFAULT_LIMIT_BYTES);
    }

    static Member start(MemberConfig config, Routing routing, long bufferBytes) {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            return new Member(config, routing, bufferBytes, closers);
        } catch (RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    public InetSocketAddress address() {
        return port.address();
    }

    /** The lines to show at start-up. */
    public String summary() {
        return String.join(
                "\n",
                "Filbert is listening on " + address().getAddress().getHostAddress() + ":"
                        + address().getPort() + ", cluster '" + config.clusterName() + "'",
                "  Memory:  " + memory.describe(config),
                "  Workers: " + config.workers().count() + " on " + workers.transportName() + ", affinity "
                        + config.workers().affinity());
    }

    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    Services services() {
        return services;
    }

    private void publish(byte[] schema, Consumer<List<UUID>> callback) {
        services.schemas().add(schema);
        callback.accept(services.membership().memberIds());
    }

    private static Port bind(NetworkConfig network, Workers workers, BufferBudget budget, HttpService http) {
        InetAddress host = network.bindAddress();
        int last = Math.min(network.port() + network.portCount() - 1, 65_535);
        for (int number = network.port(); ; number++) {
            try {
                return Port.bind(host, number, workers, budget, channel -> http.install(channel.pipeline()));
            } catch (IOException e) {
                if (number >= last) {
                    String ports = network.port() + (last > network.port() ? "-" + last : "");
                    throw new StartupException(
                            "Cannot listen on " + host.getHostAddress() + ":" + ports + ": " + e.getMessage());
                }
            }
        }
    }

    private static ClusterMember describeSelf(MemberConfig config, InetSocketAddress bound) {
        HostPort advertised = config.network().publicAddress();
        String machine = bound.getAddress().getHostAddress();
        return new ClusterMember(
                UUID.randomUUID(),
                UUID.randomUUID(),
                advertised == null ? machine : advertised.host(),
                advertised == null ? bound.getPort() : advertised.portOr(bound.getPort()),
                machine,
                config.cluster().zone(),
                config.cluster().attributes());
    }
}
