package io.filbert.server.config;

import java.net.URI;
import java.net.URISyntaxException;

/**
 * An address as a file gives it, not yet resolved.
 *
 * @param host a name or an IP address, without brackets
 * @param port 0 when none was given
 */
public record HostPort(String host, int port) {

    /** Reads {@code host}, {@code host:port}, an IPv6 address, or {@code [IPv6]:port}. */
    public static HostPort parse(String text) {
        if (text.matches("[\\w.-]+\\.\\d+-\\d+(:\\d+)?") || text.contains("*")) {
            throw new BadValue("address ranges such as '" + text + "' are not supported; list each address");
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
            throw new BadValue("'" + text + "' is not an address; write host or host:port, such as 10.0.0.7:5701");
        }
    }

    private static HostPort withPort(String text, String host, int port) {
        if (port < 1 || port > 65535) {
            throw new BadValue("the port of '" + text + "' is out of range; use 1 to 65535");
        }
        return new HostPort(host, port);
    }

    /** This address's port, or the given one if it has none. */
    public int portOr(int fallback) {
        return port == 0 ? fallback : port;
    }

    @Override
    public String toString() {
        if (port == 0) {
            return host;
        }
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
