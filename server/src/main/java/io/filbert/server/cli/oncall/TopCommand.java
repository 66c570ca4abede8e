package io.filbert.server.cli.oncall;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.Table;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "top",
        description =
                "Sample the whole cluster for a few seconds, and show its hottest objects and keys, and its biggest entries.")
public final class TopCommand extends InquiryCommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = NAME_HELP)
    String name = "*";

    @Option(names = "--seconds", paramLabel = "COUNT", description = "For how long, at most 10. Default: 3.")
    int seconds = 3;

    @Option(names = "--limit", paramLabel = "COUNT", description = "The rows of each table, at most 100. Default: 10.")
    int limit = 10;

    @Override
    String path() {
        return "/top.json?seconds=" + seconds + "&limit=" + limit + "&name=" + encode(name);
    }

    @Override
    void print(Json report) {
        out().println("Hot objects, over " + report.count("seconds") + " s");
        table(
                "NAME <TYPE READS/S WRITES/S",
                report.objects("hotObjects")
                        .map(row -> List.of(
                                nameOf(row),
                                row.text("type"),
                                row.rate("readsPerSecond"),
                                row.rate("writesPerSecond"))));
        out().println();
        out().println("Hot keys");
        table(
                "NAME <TYPE READS/S WRITES/S <KEY",
                report.objects("hotKeys")
                        .map(row -> List.of(
                                nameOf(row),
                                row.text("type"),
                                row.rate("readsPerSecond"),
                                row.rate("writesPerSecond"),
                                keyOf(row))));
        out().println();
        out().println("Big entries, among " + report.count("examinedEntries") + " of " + report.count("entries"));
        table(
                "NAME <TYPE SIZE <KEY",
                report.objects("bigKeys")
                        .map(row -> List.of(nameOf(row), row.text("type"), row.size("bytes"), keyOf(row))));
    }

    private static String nameOf(Json row) {
        return Table.shortened(row.text("name"));
    }

    private static String keyOf(Json row) {
        return row.has("key") ? Table.shortenedKey(row.text("key")) : row.is("keyHidden") ? "(hidden)" : "";
    }
}
