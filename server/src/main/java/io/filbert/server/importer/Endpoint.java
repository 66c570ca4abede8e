package io.filbert.server.importer;

import io.filbert.client.internal.net.NetworkSettings;
import io.filbert.protocol.HostPort;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** How a command reaches a cluster. It prints without the password. */
public record Endpoint(
        List<HostPort> addresses,
        String clusterName,
        @Nullable String user,
        String password,
        @Nullable SSLContext tls,
        boolean verifyHostnames) {
    public NetworkSettings network(
            Duration connectTimeout, Duration callTimeout, Duration heartbeatTimeout, int maxCallsInFlight) {
        return new NetworkSettings(
                addresses,
                clusterName,
                user == null ? null : new NetworkSettings.Credentials(user, password),
                tls,
                verifyHostnames,
                true,
                connectTimeout,
                callTimeout,
                heartbeatTimeout,
                maxCallsInFlight);
    }

    @Override
    public String toString() {
        return clusterName + " at " + addresses;
    }
}
