package io.filbert.server.config;

import io.filbert.protocol.HostPort;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a member listens and how it finds its peers.
 *
 * @param port the first port to try; 0 lets the system choose
 * @param portCount how many ports to try; 1 when auto-increment is off
 * @param interfaces addresses or patterns such as {@code 10.3.*.4-18}; empty when none are named
 * @param localAddress the name or address to listen on, whatever the other keys say
 * @param publicAddress what to tell clients and peers instead of the bound address
 * @param members the {@code tcp-ip} member list; empty when that join is off
 * @param portsPerSeed how many ports are tried at a member that is listed without one
 * @param serviceDns the DNS name whose addresses are the members, with its port if one was given
 * @param join multicast or the Kubernetes API; beside the latter, {@code serviceDns} is for when that fails
 * @param standalone whether the file switches {@code tcp-ip} off and nothing else on, so that no peers are sought
 * @param bindAny whether the client port is open on all of this host's addresses
 * @param maxConnections the most connections of clients; null leaves that to the memory budget
 * @param tls null if it is off
 */
public record NetworkConfig(
        int port,
        int portCount,
        List<String> interfaces,
        @Nullable String localAddress,
        @Nullable HostPort publicAddress,
        List<HostPort> members,
        int portsPerSeed,
        @Nullable HostPort serviceDns,
        @Nullable Join join,
        boolean standalone,
        boolean bindAny,
        @Nullable Integer maxConnections,
        @Nullable TlsConfig tls) {

    public NetworkConfig {
        interfaces = List.copyOf(interfaces);
        members = List.copyOf(members);
    }

    /**
     * The address to listen on: {@link #localAddress}, else the first that matches {@code interfaces}, else this host's
     * own among the seeds, else the one that leads to seeds on other hosts, else its first if peers or {@link #bindAny}
     * need one, else loopback. May ask DNS, so the answer can change.
     *
     * @throws ConfigException if this host has no address that fits
     */
    public InetAddress bindAddress() {
        return BindAddress.choose(this, BindAddress.ofThisHost(), BindAddress::resolve, BindAddress::sourceFor);
    }

    public boolean needsCertificates() {
        return tls != null && tls.mutual() == TlsConfig.Mutual.REQUIRED;
    }

    /** Whether the file says where to find peers. */
    public boolean hasJoin() {
        return !members.isEmpty() || serviceDns != null || join != null;
    }

    /** Whether the member opens a port for peers. */
    public boolean seeksPeers() {
        return join != null || !seeds().isEmpty();
    }

    /** Where peers are sought, for the lines at start-up. */
    public String describeJoin() {
        if (join instanceof KubernetesJoin pods) {
            return pods.describePods(pods.namespace() == null ? "this pod's namespace" : pods.namespace());
        }
        if (hasJoin()) {
            return join != null
                    ? "by multicast at " + join
                    : seeds().stream().map(Seed::toString).collect(Collectors.joining(", "));
        }
        return (seeksPeers() ? "on this host only" : "none")
                + "; to find other hosts, set tcp-ip.member-list, multicast.enabled or kubernetes.enabled under network.join";
    }

    public NetworkConfig alone() {
        return new NetworkConfig(
                port,
                portCount,
                interfaces,
                localAddress,
                publicAddress,
                List.of(),
                portsPerSeed,
                null,
                null,
                true,
                bindAny,
                maxConnections,
                tls);
    }

    /** Whether the member list or the public address goes beyond loopback, to judge by its text. */
    boolean namesOtherHosts() {
        return Stream.concat(members.stream(), Stream.ofNullable(publicAddress))
                .anyMatch(named -> !named.host().matches("localhost|127\\..*|::1"));
    }

    /** Where the file says to look for peers, perhaps including this member itself. For DNS discovery it is the one name. */
    public List<Seed> seeds() {
        if (serviceDns != null) {
            return List.of(new Seed(serviceDns.host(), serviceDns.portOr(port), 1));
        }
        if (standalone || join != null) {
            return List.of();
        }
        List<Seed> seeds = new ArrayList<>();
        for (HostPort member : members.isEmpty() ? List.of(new HostPort("127.0.0.1", 0)) : members) {
            if (member.port() != 0) {
                seeds.add(new Seed(member.host(), member.port(), 1));
            } else if (port != 0) {
                seeds.add(new Seed(member.host(), port, Math.min(portsPerSeed, 65536 - port)));
            }
        }
        return List.copyOf(seeds);
    }
}
