package io.filbert.server.cli;

import io.filbert.protocol.HostPort;
import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.MemberHttp;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show a running member's cluster, memory, maps and load. Exits with 2 if none answers.")
final class StatusCommand extends HttpCommand {
    private static final String PATH = "/status.json";
    private static final int MEASURED_MILLIS = 1000;

    @Option(names = "--json", description = "Print the report as it is, without measuring the load for a second.")
    boolean json;

    @Override
    String run(MemberHttp http) throws InterruptedException {
        return http.askAny("No status", address -> json ? http.fetch("GET", address, PATH) : measure(http, address));
    }

    private static String measure(MemberHttp http, HostPort address) throws IOException, InterruptedException {
        Json before = http.get(address, PATH);
        Thread.sleep(MEASURED_MILLIS);
        return new StatusText(before, http.get(address, PATH)).render();
    }
}
