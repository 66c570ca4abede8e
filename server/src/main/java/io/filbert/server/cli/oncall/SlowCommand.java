package io.filbert.server.cli.oncall;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.Table;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "slow",
        description =
                "Show the whole cluster's calls of the last 15 minutes that took more than 100 ms, the latest first.")
public final class SlowCommand extends InquiryCommand {
    @Option(names = "--limit", paramLabel = "COUNT", description = "The rows, at most 1000. Default: 30.")
    int limit = 30;

    @Override
    String path() {
        return "/slow.json?limit=" + limit;
    }

    @Override
    void print(Json report) {
        if (report.list("calls").isEmpty()) {
            out().println("No call has been slow lately.");
            return;
        }
        table(
                "CALL <OBJECT TIMES LONGEST AGO <CLIENT <ADDRESS <MEMBER <AWAITED",
                report.objects("calls")
                        .map(calls -> List.of(
                                calls.text("operation"),
                                Table.shortened(calls.text("object")),
                                calls.count("count"),
                                calls.duration("longestMillis"),
                                calls.duration("agoMillis"),
                                Table.shortened(calls.object("client").text("name")),
                                calls.object("client").text("address"),
                                calls.text("member"),
                                calls.text("waitedFor"))));
    }
}
