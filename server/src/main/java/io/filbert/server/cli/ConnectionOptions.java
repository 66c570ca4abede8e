package io.filbert.server.cli;

import io.filbert.client.FilbertClient;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** How a command reaches a cluster. */
final class ConnectionOptions {
    @Option(
            names = "--address",
            split = ",",
            paramLabel = "HOST:PORT",
            description = "Members to ask. Default: 127.0.0.1, ports 5701 to 5703.")
    List<String> addresses = new ArrayList<>();

    @Option(names = "--cluster-name", paramLabel = "NAME", description = "Default: dev.")
    String clusterName = "dev";

    /** One connection, so that a forwarded port is enough. */
    FilbertClient connect() {
        return FilbertClient.builder()
                .addresses(addresses.toArray(String[]::new))
                .clusterName(clusterName)
                .singleConnection(true)
                .connect();
    }
}
