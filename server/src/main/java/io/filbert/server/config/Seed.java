package io.filbert.server.config;

import io.filbert.protocol.HostPort;
import java.net.InetAddress;

/**
 * One place at which to look for peers.
 *
 * @param host a name, all of whose addresses count, or an IP address
 * @param port the first client port to try
 * @param portCount above 1 when the file gives no port
 */
public record Seed(String host, int port, int portCount) {
    /** Whether the host is a name other than {@code localhost}, and so means the same on every host. */
    public boolean isHostName() {
        return !host.matches("(?i)localhost|[\\d.]+|.*:.*");
    }

    /**
     * Whether an address of this seed only stands in for this host's real one. Debian's hosts file gives a host's own
     * name 127.0.1.1. Others give it 127.0.0.1, which may also be meant as it is.
     *
     * @param amongOtherHosts whether the cluster is known to reach beyond this host
     */
    public boolean standsForThisHost(InetAddress address, boolean amongOtherHosts) {
        return isHostName()
                && address.isLoopbackAddress()
                && (amongOtherHosts || address.getHostAddress().equals("127.0.1.1"));
    }

    /** As a file would give it. */
    @Override
    public String toString() {
        return new HostPort(host, portCount > 1 ? 0 : port).toString();
    }
}
