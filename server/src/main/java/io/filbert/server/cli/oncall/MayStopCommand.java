package io.filbert.server.cli.oncall;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.MemberHttp;
import io.filbert.server.config.ConfigException;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "may-stop",
        description =
                "Say whether a member can be stopped now without harm. Exits with 0 if so, 1 if not, and 2 if it does not answer.")
public final class MayStopCommand extends InquiryCommand {
    @Override
    String path() {
        return "/may-stop.json";
    }

    @Override
    String ask(MemberHttp http) throws InterruptedException {
        if (connection.addresses.size() > 1) {
            throw new ConfigException("Name the member that is to stop with one --address");
        }
        return super.ask(http.ofNamedMember());
    }

    @Override
    void print(Json report) {
        boolean isAlone = report.list("members").size() == 1;
        out().println(
                        report.is("mayStop")
                                ? "Yes, " + report.text("member") + " may stop now."
                                        + (isAlone
                                                ? " It is the only member, so clients have no service until it is back."
                                                : "")
                                : "No, " + report.text("member") + " should not stop now.");
        report.texts("reasons").forEach(reason -> out().println("- " + reason));
        if (!isAlone) {
            out().println();
            table(
                    "MEMBER <STOP <REASONS",
                    report.objects("members")
                            .map(member -> List.of(
                                    member.text("member"),
                                    member.is("mayStop") ? "yes" : "no",
                                    member.list("reasons").equals(report.list("reasons"))
                                            ? ""
                                            : member.texts("reasons").collect(Collectors.joining(". ")))));
        }
    }

    @Override
    int conclude(Json report) {
        return report.is("mayStop") ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
