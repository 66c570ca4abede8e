package io.filbert.server;

import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.discovery.SeedSource;
import io.filbert.server.net.Port;
import io.filbert.server.net.Workers;
import io.filbert.server.peer.Group;
import io.filbert.server.peer.GroupPort;
import io.filbert.server.peer.GroupSettings;
import io.filbert.server.peer.SeedWait;
import io.filbert.server.security.Gate;
import io.filbert.server.security.Tls;
import java.io.IOException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * The two ports of a member, bound as a pair.
 *
 * @param group JGroups, on the client port + 100; null for a member that seeks no peers
 */
record MemberPorts(Port client, @Nullable Group group) {
    private static final int MAX_PORT = 65_535;
    private static final int TRIES_FOR_ANY_PORT = 20;

    static MemberPorts bind(
            MemberConfig config, @Nullable Tls tls, Workers workers, BufferBudget budget, SeedWait seedWait) {
        NetworkConfig network = config.network();
        SeedSource seeds = SeedSource.of(config);
        InetAddress host = seeds.bindAddress();
        Gate gate = network.seeksPeers() ? Gate.of(tls, config.security(), config.clusterName()) : Gate.OPEN;
        int first = network.port();
        int tries = first == 0 ? TRIES_FOR_ANY_PORT : Math.min(network.portCount(), MAX_PORT - first + 1);
        for (int tried = 1; ; tried++) {
            try {
                return withGroup(
                        config,
                        gate,
                        seeds,
                        seedWait,
                        Port.bind(network, host, first == 0 ? 0 : first + tried - 1, tls, workers, budget));
            } catch (IOException e) {
                if (tried == tries) {
                    String ports = first + (first != 0 && tries > 1 ? "-" + (first + tries - 1) : "");
                    throw new StartupException(
                            "Cannot listen on " + host.getHostAddress() + ":" + ports + ": " + e.getMessage());
                }
            }
        }
    }

    void closeGroup() {
        if (group != null) {
            group.close();
        }
    }

    private static MemberPorts withGroup(
            MemberConfig config, Gate gate, SeedSource seeds, SeedWait seedWait, Port client) throws IOException {
        NetworkConfig network = config.network();
        if (!network.seeksPeers()) {
            return new MemberPorts(client, null);
        }
        GroupSettings settings = new GroupSettings(
                config.clusterName(),
                config.cluster().partitionCount(),
                seeds,
                network.publicAddress(),
                config.cluster().maxNoHeartbeat());
        GroupPort port;
        try {
            port = GroupPort.bind(
                    client.address().getAddress(), client.address().getPort(), gate);
        } catch (IOException e) {
            client.close();
            throw e;
        }
        try {
            seeds.start(client.address());
        } catch (IOException e) {
            seeds.close();
            port.close();
            client.close();
            throw new StartupException("Cannot look for peers at " + network.join() + ": " + e.getMessage());
        }
        return new MemberPorts(client, new Group(port, settings, seedWait));
    }
}
