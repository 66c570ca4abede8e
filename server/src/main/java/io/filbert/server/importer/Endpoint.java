package io.filbert.server.importer;

import io.filbert.protocol.HostPort;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** How to reach one of the two clusters. It prints without the password. */
public record Endpoint(
        List<HostPort> addresses,
        String clusterName,
        @Nullable String user,
        String password,
        @Nullable SSLContext tls,
        boolean verifyHostnames) {
    @Override
    public String toString() {
        return clusterName + " at " + addresses;
    }
}
