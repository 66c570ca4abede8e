package io.filbert.server.cli.oncall;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.server.cli.shared.ConnectionOptions;
import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.MemberHttp;
import io.filbert.server.cli.shared.Subcommand;
import io.filbert.server.cli.shared.Table;
import io.filbert.server.cli.shared.Terminal;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that has one member put a question to all. It exits with 1 if some have not answered. */
abstract class InquiryCommand extends Subcommand implements Callable<Integer> {
    static final String NAME_HELP = "Only the objects of this name, in which one * may stand for any text.";

    @Mixin
    ConnectionOptions connection = new ConnectionOptions();

    @Option(names = "--json", description = "Print the report as JSON.")
    boolean json;

    /** With its query. */
    abstract String path();

    abstract void print(Json report);

    /** Returns the report's text. */
    String ask(MemberHttp http) throws InterruptedException {
        return http.askAny("No answer", address -> http.fetch("GET", address, path()));
    }

    /** Says what is missing from a report, and returns the exit status. */
    int conclude(Json report) {
        report.objects("unanswered")
                .forEach(each ->
                        err().println("Member " + each.text("member") + " is left out: " + each.text("reason")));
        return report.list("unanswered").isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    @Override
    public final Integer call() throws InterruptedException, IOException {
        String text = ask(new MemberHttp(connection));
        Json report = Json.parse(text);
        if (json) {
            out().println(Terminal.escapeInJson(text));
        } else {
            print(report);
        }
        return conclude(report);
    }

    final void table(String headings, Stream<List<String>> body) {
        Table.of(headings, body).forEach(out()::println);
    }

    static String encode(String parameter) {
        return URLEncoder.encode(parameter, UTF_8);
    }
}
