package io.filbert.client.internal.net;

import io.filbert.protocol.HostPort;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What the builder says about connections and calls. */
public record NetworkSettings(
        List<HostPort> seeds,
        String clusterName,
        @Nullable Credentials credentials,
        @Nullable SSLContext tls,
        boolean verifyHostnames,
        boolean singleConnection,
        Duration connectTimeout,
        Duration callTimeout,
        Duration heartbeatTimeout,
        int maxCallsInFlight) {

    /** It prints without the password. */
    public record Credentials(String user, String password) {
        @Override
        public String toString() {
            return user;
        }
    }
}
