package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.shorthand;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.listOf;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.BindAddress;
import io.filbert.server.config.KubernetesJoin;
import io.filbert.server.config.MulticastJoin;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.config.Seed;
import java.util.ArrayList;
import java.util.List;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys under {@code network}, and their meaning. */
public final class NetworkKeys {
    private static final int DEFAULT_PORTS_PER_SEED = 3;

    // spotless:off
    private final ConfigKey<Integer> port = shorthand("network/port/port", integer(0, 65535));
    private final ConfigKey<Boolean> autoIncrement = key("network/port/auto-increment", Values::flag);
    private final ConfigKey<Integer> portCount = key("network/port/port-count", integer(1, 65535));
    private final ConfigKey<Boolean> interfacesOn = key("network/interfaces/enabled", Values::flag);
    private final ConfigKey<List<String>> interfaces = shorthand("network/interfaces/interfaces", listOf(BindAddress::checkPattern));
    private final ConfigKey<HostPort> publicAddress = key("network/public-address", Values::address);
    private final ConfigKey<Integer> maxConnections = key("network/max-connections", integer(1, 1_000_000));
    private final ConfigKey<Boolean> autoDetection = key("network/join/auto-detection/enabled", Values::flag);
    private final ConfigKey<Boolean> tcpOn = key("network/join/tcp-ip/enabled", Values::flag);
    private final ConfigKey<List<HostPort>> memberList = key("network/join/tcp-ip/member-list", listOf(Values::hostPort));
    private final ConfigKey<List<HostPort>> members = key("network/join/tcp-ip/members", listOf(Values::hostPort));
    private final ConfigKey<List<HostPort>> member = key("network/join/tcp-ip/member", listOf(Values::hostPort));
    private final ConfigKey<List<HostPort>> tcpInterface = key("network/join/tcp-ip/interface", listOf(Values::hostPort));
    private final MulticastKeys multicast = new MulticastKeys();
    final KubernetesKeys kubernetes = new KubernetesKeys();
    public final ConfigKey<Boolean> bindAny = key("properties/hazelcast.socket.bind.any", Values::flag);
    private final ConfigKey<Boolean> serverBindAny = key("properties/hazelcast.socket.server.bind.any", Values::flag);
    private final ConfigKey<String> localAddress = key("properties/hazelcast.local.localAddress", NetworkKeys::host);
    private final ConfigKey<HostPort> publicProperty = key("properties/hazelcast.local.publicAddress", Values::address);
    private final ConfigKey<Integer> portsPerSeed = key("properties/hazelcast.tcp.join.port.try.count", integer(1, 100));
    public final TlsKeys tls = new TlsKeys();

    NetworkKeys() {
        noEffect("network/", "outbound-ports reuse-address failure-detector memcache-protocol tpc-socket", "");
        noEffect("network/", "rest-api", "the health routes are always on");
        noEffect("network/join/tcp-ip/", "connection-timeout-seconds", "");
        unsupported("network/", "symmetric-encryption socket-interceptor", "use network.ssl and security");
        unsupported("network/", "member-address-provider", "use public-address");
        unsupported("network/join/", "aws gcp azure eureka discovery-strategies", "set enabled: false, and use tcp-ip, multicast or kubernetes");
        unsupported("network/join/tcp-ip/", "required-member", "put it in member-list");
    }
    // spotless:on

    NetworkConfig read(Block root) {
        int first = root.get(port, root.isSmall() ? 0 : 5701);
        int count = first != 0 && root.get(autoIncrement, true) ? Math.min(root.get(portCount, 100), 65536 - first) : 1;
        List<String> patterns = List.of();
        if (root.isOn(interfacesOn, interfaces)) {
            patterns = root.get(interfaces, List.of());
            if (!root.has(interfaces) || List.of().equals(root.find(interfaces))) {
                root.error(
                        root.has(interfacesOn) ? interfacesOn : interfaces,
                        "needs a value for interfaces, such as interfaces: [10.3.*.*]");
            }
        }
        List<HostPort> peers = peers(root);
        boolean tcp = root.get(tcpOn, root.has(members) || root.has(memberList) || !peers.isEmpty());
        MulticastJoin group = multicast.read(root);
        KubernetesJoin pods = kubernetes.read(first, root);
        if (kubernetes.isOn(root) && (tcp || group != null)) {
            root.error(kubernetes.cause(root), (tcp ? "tcp-ip" : "multicast") + " is on too; switch one of them off");
        } else if (tcp && group != null) {
            root.error(multicast.enabled, "tcp-ip is on too; switch one of them off");
        }
        return new NetworkConfig(
                first,
                count,
                patterns,
                root.find(localAddress),
                root.find(root.has(publicProperty) ? publicProperty : publicAddress),
                tcp ? peers : List.of(),
                root.get(portsPerSeed, DEFAULT_PORTS_PER_SEED),
                kubernetes.dnsName(root),
                group != null ? group : pods,
                (root.has(tcpOn) || root.isSmall() || !root.get(autoDetection, true))
                        && !tcp
                        && group == null
                        && !kubernetes.isOn(root),
                root.get(serverBindAny, root.get(bindAny, false)),
                root.find(maxConnections),
                tls.read(root));
    }

    void write(NetworkConfig network, ConfigWriter out) {
        out.put(port, network.port());
        out.put(autoIncrement, network.portCount() > 1);
        if (network.portCount() > 1) {
            out.put(portCount, network.portCount());
        }
        if (!network.interfaces().isEmpty()) {
            out.put(interfacesOn, true);
            out.put(interfaces, network.interfaces());
        }
        out.put(maxConnections, network.maxConnections());
        out.put(bindAny, network.bindAny());
        out.put(localAddress, network.localAddress());
        if (network.portsPerSeed() != DEFAULT_PORTS_PER_SEED) {
            out.put(portsPerSeed, network.portsPerSeed());
        }
        if (network.tls() != null) {
            tls.write(network.tls(), out);
        }
        out.put(publicAddress, network.publicAddress());
        HostPort service = network.serviceDns();
        if (network.join() instanceof MulticastJoin group) {
            multicast.write(group, out);
        } else if (network.join() instanceof KubernetesJoin pods) {
            kubernetes.write(pods, out);
        } else if (service != null) {
            kubernetes.write(service, network.port(), out);
        } else {
            List<Seed> seeds = network.seeds();
            out.put(tcpOn, !seeds.isEmpty());
            out.put(memberList, seeds);
        }
    }

    /**
     * To Hazelcast, {@code interface} is one more entry of the list. It comes first, since a member listens on the first
     * entry that is its own. A host that the list names is left to that, or it would vote twice on founding a cluster.
     */
    private List<HostPort> peers(Block root) {
        List<HostPort> listed = new ArrayList<>(root.get(member, List.of()));
        listed.addAll(root.get(root.later(memberList, members), List.of()));
        List<HostPort> peers = new ArrayList<>();
        for (HostPort first : root.get(tcpInterface, List.of())) {
            List<HostPort> same = listed.stream()
                    .filter(peer -> peer.host().equals(first.host()) && first.portOr(peer.port()) == peer.port())
                    .toList();
            listed.removeAll(same);
            peers.addAll(same.isEmpty() ? List.of(first) : same);
        }
        peers.addAll(listed);
        return peers;
    }

    private static String host(Node node) {
        String text = Values.text(node);
        HostPort address = Values.hostPort(text);
        if (address.port() != 0 || address.host().matches("0\\.0\\.0\\.0|::")) {
            throw new BadValue(
                    "'" + text + "' is not one address of this host; write a name or an IP address, without a port");
        }
        return address.host();
    }
}
