package io.filbert.server.peer;

import io.filbert.protocol.HostPort;
import io.filbert.server.discovery.SeedSource;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Group} needs to know. Members share a view only if their first two values are equal.
 *
 * @param seeds where to look for the cluster; the group closes it
 * @param publicAddress the client address at which others reach this member, if not the bound one
 * @param maxNoHeartbeat how long a member may be silent before it is dropped
 */
public record GroupSettings(
        String clusterName,
        int partitionCount,
        SeedSource seeds,
        @Nullable HostPort publicAddress,
        Duration maxNoHeartbeat) {}
