package io.filbert.server.peer;

import io.filbert.server.config.HostPort;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Group} needs to know. Members share a view only if their first three values are equal.
 *
 * @param seeds client addresses, each with a port; all the addresses of a name count
 * @param publicAddress the client address at which others reach this member, if not the bound one
 * @param maxNoHeartbeat how long a member may be silent before it is dropped
 */
public record GroupSettings(
        String clusterName,
        int partitionCount,
        int wireVersion,
        List<HostPort> seeds,
        @Nullable HostPort publicAddress,
        Duration maxNoHeartbeat) {

    public GroupSettings {
        seeds = List.copyOf(seeds);
    }
}
