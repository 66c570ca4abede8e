package io.filbert.server.config;

import io.filbert.protocol.HostPort;
import java.net.InetAddress;
import java.util.List;

/**
 * The settings under {@code network.join.multicast}.
 *
 * @param timeoutSeconds how long a starting member listens before it may found a cluster
 * @param trusted patterns of the peers' addresses; empty for any
 */
public record MulticastJoin(InetAddress group, int port, int timeToLive, int timeoutSeconds, List<String> trusted)
        implements Join {
    /** So that an announcement fits one packet. */
    public static final int MAX_TRUSTED_CHARS = 1000;

    @Override
    public String toString() {
        return new HostPort(group.getHostAddress(), port).toString();
    }
}
