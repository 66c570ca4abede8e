package io.filbert.server.config;

import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Chooses the address a member listens on. See {@link NetworkConfig#bindAddress()}. */
public final class BindAddress {
    private static final int DISCARD_PORT = 9;

    private BindAddress() {}

    /** Returns the text if it can stand under {@code interfaces}. */
    public static String checkPattern(String text) {
        AddressPattern.check(text);
        if (text.equals("0.0.0.0") || text.equals("::")) {
            throw new BadValue("peers and clients cannot reach '" + text
                    + "'; name one address, or write \"*.*.*.*\" for this host's first one");
        }
        return text;
    }

    /** This host's addresses, the most widely reachable first. */
    static List<InetAddress> ofThisHost() {
        List<InetAddress> addresses = new ArrayList<>();
        try {
            List<NetworkInterface> interfaces = Collections.list(NetworkInterface.getNetworkInterfaces());
            interfaces.sort(Comparator.comparingInt(NetworkInterface::getIndex));
            for (NetworkInterface candidate : interfaces) {
                if (candidate.isUp()) {
                    for (InetAddress address : Collections.list(candidate.getInetAddresses())) {
                        // Java adds the interface's name to every IPv6 address, which means nothing to another host.
                        addresses.add(
                                address.isLinkLocalAddress()
                                        ? address
                                        : InetAddress.getByAddress(address.getAddress()));
                    }
                }
            }
        } catch (SocketException | UnknownHostException e) {
            throw new ConfigException("cannot list this host's network interfaces: " + e.getMessage());
        }
        addresses.sort(Comparator.comparing(InetAddress::isLoopbackAddress)
                .thenComparing(InetAddress::isLinkLocalAddress)
                .thenComparing(address -> !(address instanceof Inet4Address)));
        return addresses;
    }

    /**
     * Applies the rule.
     *
     * @param own this host's addresses, in the order of preference
     * @param routes gives the address from which this host reaches another
     */
    public static InetAddress choose(
            NetworkConfig network,
            List<InetAddress> own,
            Function<String, List<InetAddress>> dns,
            Function<InetAddress, Optional<InetAddress>> routes) {
        if (network.localAddress() != null) {
            return ownAmong(network.localAddress(), dns.apply(network.localAddress()), own);
        }
        List<InetAddress> named = new ArrayList<>();
        boolean needsRealAddress = network.serviceDns() != null || network.join() != null;
        for (Seed seed : network.seeds()) {
            List<InetAddress> addresses = dns.apply(seed.host());
            named.addAll(addresses);
            needsRealAddress |= addresses.isEmpty()
                    || addresses.stream()
                            .anyMatch(
                                    address -> !address.isLoopbackAddress() || seed.standsForThisHost(address, false));
        }
        if (network.join() instanceof MulticastJoin multicast) {
            return forGroup(multicast.group(), network.interfaces(), own, routes);
        }
        // Members that have both IP versions must all take the same.
        named.sort(Comparator.comparing(InetAddress::isLoopbackAddress)
                .thenComparing(address -> !(address instanceof Inet4Address)));
        boolean loopbackIsListed = !needsRealAddress && !network.members().isEmpty();
        List<InetAddress> listed = named.stream()
                .filter(address -> own.contains(address) && (loopbackIsListed || !address.isLoopbackAddress()))
                .toList();
        if (!network.interfaces().isEmpty()) {
            return firstMatch(
                    network.interfaces(),
                    Stream.concat(listed.stream(), own.stream()).toList(),
                    own);
        }
        return listed.stream()
                .findFirst()
                .or(() -> named.stream()
                        .filter(address -> !address.isLoopbackAddress())
                        .flatMap(peer -> routes.apply(peer).stream())
                        .filter(own::contains)
                        .findFirst())
                .orElse(
                        (needsRealAddress || network.bindAny()) && !own.isEmpty()
                                ? own.get(0)
                                : InetAddress.getLoopbackAddress());
    }

    private static InetAddress ownAmong(String name, List<InetAddress> addresses, List<InetAddress> own) {
        return Stream.concat(
                        own.stream().filter(addresses::contains),
                        addresses.stream().filter(InetAddress::isLoopbackAddress))
                .findFirst()
                .orElseThrow(() -> new ConfigException("hazelcast.local.localAddress: " + name
                        + " is not an address of this host, which has "
                        + own.stream().map(InetAddress::getHostAddress).toList()
                        + "; behind NAT, give it as network.public-address instead"));
    }

    private static InetAddress forGroup(
            InetAddress group,
            List<String> patterns,
            List<InetAddress> own,
            Function<InetAddress, Optional<InetAddress>> routes) {
        List<InetAddress> candidates = Stream.concat(routes.apply(group).stream(), own.stream())
                .filter(address -> own.contains(address) && address.getAddress().length == group.getAddress().length)
                .sorted(Comparator.comparing(address -> address.isLoopbackAddress() || address.isLinkLocalAddress()))
                .toList();
        return patterns.isEmpty()
                ? candidates.stream().findFirst().orElse(InetAddress.getLoopbackAddress())
                : firstMatch(
                        patterns,
                        Stream.concat(candidates.stream(), own.stream()).toList(),
                        own);
    }

    /** The address from which this host would send to the peer. Connecting a UDP socket only consults the routes. */
    static Optional<InetAddress> sourceFor(InetAddress peer) {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(new InetSocketAddress(peer, DISCARD_PORT));
            return Optional.of(socket.getLocalAddress());
        } catch (SocketException noRoute) {
            return Optional.empty();
        }
    }

    private static InetAddress firstMatch(List<String> patterns, List<InetAddress> candidates, List<InetAddress> own) {
        for (String pattern : patterns) {
            for (InetAddress candidate : candidates) {
                if (AddressPattern.matches(pattern, candidate)) {
                    return candidate;
                }
            }
            // Linux serves all of 127/8, but lists only 127.0.0.1.
            if (pattern.matches("127(\\.\\d+){3}") && !resolve(pattern).isEmpty()) {
                return resolve(pattern).get(0);
            }
        }
        throw new ConfigException("network.interfaces: no address of this host matches " + patterns + "; it has "
                + own.stream().map(InetAddress::getHostAddress).toList());
    }

    static List<InetAddress> resolve(String host) {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of(); // A peer that is not up yet may have no DNS entry.
        }
    }
}
