package io.filbert.protocol;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An address as a user or a member gives it, not yet resolved.
 *
 * @param host a name or an IP address, without brackets
 * @param port 0 when none was given
 */
public record HostPort(String host, int port) {
    private static final int FIRST_PORT = 5701;
    private static final int PORTS_TRIED = 3;

    /** Reads {@code host}, {@code host:port}, an IPv6 address, or {@code [IPv6]:port}. */
    public static HostPort parse(String text) {
        if (text.matches("[\\w.-]+\\.\\d+-\\d+(:\\d+)?") || text.contains("*")) {
            throw new IllegalArgumentException(
                    "address ranges such as '" + text + "' are not supported; list each address");
        }
        // URI refuses underscores, which container names often have.
        if (text.matches("[\\w.-]+(:\\d{1,5})?")) {
            int colon = text.indexOf(':');
            return colon < 0
                    ? new HostPort(text, 0)
                    : withPort(text, text.substring(0, colon), Integer.parseInt(text.substring(colon + 1)));
        }
        try {
            String authority = text.startsWith("[") ? text : "[" + text + "]";
            URI uri = new URI(null, authority, null, null, null).parseServerAuthority();
            String host = uri.getHost().substring(1, uri.getHost().length() - 1);
            return uri.getPort() < 0 ? new HostPort(host, 0) : withPort(text, host, uri.getPort());
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not an address; write host or host:port, such as 10.0.0.7:5701");
        }
    }

    private static HostPort withPort(String text, String host, int port) {
        if (port < 1 || port > 65535) {
            throw new IllegalArgumentException("the port of '" + text + "' is out of range; use 1 to 65535");
        }
        return new HostPort(host, port);
    }

    /** This address's port, or the given one if it has none. */
    public int portOr(int fallback) {
        return port == 0 ? fallback : port;
    }

    /** Where a client looks for the member: without a port, at the first few that members take. */
    public List<HostPort> toTry() {
        return port != 0
                ? List.of(this)
                : IntStream.range(0, PORTS_TRIED)
                        .mapToObj(i -> new HostPort(host, FIRST_PORT + i))
                        .toList();
    }

    @Override
    public String toString() {
        if (port == 0) {
            return host;
        }
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
