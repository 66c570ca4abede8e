package io.filbert.client.internal.net;

import java.time.Duration;
import java.util.List;

/** What the builder says about connections and calls. */
public record NetworkSettings(
        List<Address> seeds,
        String clusterName,
        boolean singleConnection,
        Duration connectTimeout,
        Duration callTimeout,
        Duration heartbeatTimeout,
        int maxCallsInFlight) {}
