package io.filbert.server.config;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Chooses the address a member listens on. See {@link NetworkConfig#bindAddress()}. */
final class BindAddress {
    private static final String OCTET = "(\\*|\\d{1,3}(-\\d{1,3})?)";
    private static final Pattern IPV4_PATTERN = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern IPV6_LITERAL = Pattern.compile("[0-9a-fA-F.]*:[0-9a-fA-F:.]+");

    private BindAddress() {}

    /** Returns the text if it can stand under {@code interfaces}. */
    static String checkPattern(String text) {
        if (!IPV4_PATTERN.matcher(text).matches() && !IPV6_LITERAL.matcher(text).matches()) {
            throw new BadValue(
                    "'" + text + "' is not an IP address; write one such as 10.3.0.7, 10.3.*.* or 10.3.0.4-18");
        }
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
                    addresses.addAll(Collections.list(candidate.getInetAddresses()));
                }
            }
        } catch (SocketException e) {
            throw new ConfigException("cannot list this host's network interfaces: " + e.getMessage());
        }
        addresses.sort(Comparator.comparing(InetAddress::isLoopbackAddress)
                .thenComparing(InetAddress::isLinkLocalAddress)
                .thenComparing(address -> !(address instanceof Inet4Address)));
        return addresses;
    }

    static InetAddress choose(NetworkConfig network, List<InetAddress> own) {
        List<InetAddress> listed = new ArrayList<>();
        for (HostPort member : network.members()) {
            resolve(member.host()).stream().filter(own::contains).forEach(listed::add);
        }
        listed.sort(Comparator.comparing(InetAddress::isLoopbackAddress));
        if (!network.interfaces().isEmpty()) {
            listed.addAll(own);
            return firstMatch(network.interfaces(), listed, own);
        }
        if (!listed.isEmpty()) {
            return listed.get(0);
        }
        if ((network.serviceDns() != null || network.bindAny()) && !own.isEmpty()) {
            return own.get(0);
        }
        return InetAddress.getLoopbackAddress();
    }

    private static InetAddress firstMatch(List<String> patterns, List<InetAddress> candidates, List<InetAddress> own) {
        for (String pattern : patterns) {
            for (InetAddress candidate : candidates) {
                if (matches(pattern, candidate)) {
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

    static boolean matches(String pattern, InetAddress address) {
        if (pattern.contains(":")) {
            return resolve("[" + pattern + "]").contains(address);
        }
        if (!(address instanceof Inet4Address)) {
            return false;
        }
        String[] octets = pattern.split("\\.", -1);
        for (int i = 0; i < octets.length; i++) {
            String[] range = (octets[i].equals("*") ? "0-255" : octets[i]).split("-", -1);
            int octet = Byte.toUnsignedInt(address.getAddress()[i]);
            if (octet < Integer.parseInt(range[0]) || octet > Integer.parseInt(range[range.length - 1])) {
                return false;
            }
        }
        return true;
    }

    private static List<InetAddress> resolve(String host) {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of(); // A peer that is not up yet may have no DNS entry.
        }
    }
}
