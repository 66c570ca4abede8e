package io.filbert.server.cli;

import com.fasterxml.jackson.jr.ob.JSON;
import io.filbert.client.internal.net.Address;
import io.filbert.server.config.ConfigException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "status",
        description = "Show a running member's cluster, memory, maps and load. Exits with 2 if none answers.")
final class StatusCommand implements Callable<Integer> {
    private static final int MEASURED_MILLIS = 1000;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Option(names = "--json", description = "Print the report as it is, without measuring the load for a second.")
    boolean json;

    @Override
    public Integer call() throws InterruptedException {
        MemberHttp http = new MemberHttp(connection);
        List<String> failures = new ArrayList<>();
        for (Address address : http.addresses()) {
            try {
                String first = http.fetch("GET", address, "/status.json");
                if (json) {
                    spec.commandLine().getOut().println(first);
                } else {
                    Thread.sleep(MEASURED_MILLIS);
                    spec.commandLine()
                            .getOut()
                            .println(new StatusText(
                                            JSON.std.mapFrom(first),
                                            JSON.std.mapFrom(http.fetch("GET", address, "/status.json")))
                                    .render());
                }
                return Main.EXIT_OK;
            } catch (IOException e) {
                failures.add(address + " (" + e.getMessage() + ")");
            }
        }
        throw new ConfigException(MapCommand.escape("No status; tried " + String.join(", ", failures)));
    }
}
