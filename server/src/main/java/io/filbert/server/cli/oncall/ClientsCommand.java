package io.filbert.server.cli.oncall;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.Table;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "clients",
        description =
                "Show the whole cluster's clients, with their load over a second, and those that were not let in.")
public final class ClientsCommand extends InquiryCommand {
    @Option(
            names = "--limit",
            paramLabel = "COUNT",
            description = "The rows of each table, at most 1000. Default: 100.")
    int limit = 100;

    @Override
    String path() {
        return "/clients.json?limit=" + limit;
    }

    @Override
    void print(Json report) {
        table(
                "CLIENT <ADDRESS <VERSION <USER <LABELS MEMBERS AGE REQUESTS/S UNSENT ERRORS <NOTE",
                report.objects("clients")
                        .map(client -> List.of(
                                Table.shortened(client.text("name")),
                                client.text("address"),
                                client.text("type") + " " + client.text("version"),
                                client.text("user"),
                                client.texts("labels").collect(Collectors.joining(",")),
                                Integer.toString(client.list("members").size()),
                                client.duration("connectedMillis"),
                                client.rate("requestsPerSecond"),
                                client.size("unsentBytes"),
                                client.count("errors"),
                                noteOn(client))));
        long shown = report.objects("clients")
                .mapToLong(client -> client.list("members").size())
                .sum();
        if (shown < report.number("connectionCount")) {
            out().println("and " + (report.number("connectionCount") - shown) + " quieter connections");
        }
        if (!report.list("turnedAway").isEmpty()) {
            out().println();
            out().println("Not let in");
            table(
                    "CLIENT <ADDRESS <MEMBER TIMES AGO <REASON",
                    report.objects("turnedAway")
                            .map(client -> List.of(
                                    Table.shortened(client.text("name")),
                                    client.text("address"),
                                    client.text("member"),
                                    client.count("count"),
                                    client.duration("agoMillis"),
                                    client.text("reason"))));
        }
    }

    private static String noteOn(Json client) {
        return (client.is("slowToRead") ? "SLOW TO READ. " : "")
                + (client.number("errors") > 0 ? "Last error: " + client.text("lastError") : "");
    }
}
