package io.filbert.server.cli.oncall;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.MemberHttp;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "reload",
        description =
                "Have every member read the users and permissions in its file again. Exits with 1 if some member has not.")
public final class ReloadCommand extends InquiryCommand {
    @Override
    String path() {
        return "/reload";
    }

    /** A reload can end the very password that asks for it, so it is sent only once. */
    @Override
    String ask(MemberHttp http) throws InterruptedException {
        return http.askOne("/status.json", member -> http.fetch("PUT", member, path()));
    }

    @Override
    void print(Json report) {
        if (!report.list("members").isEmpty()) {
            table(
                    "MEMBER USERS PERMISSIONS DISCONNECTED <NOTE",
                    report.objects("members")
                            .map(member -> List.of(
                                    member.text("member"),
                                    member.count("users"),
                                    member.count("permissions"),
                                    member.count("closedConnections"),
                                    member.is("memberCredentialsNeedRestart")
                                            ? "Its new member credentials wait for a restart."
                                            : "")));
        }
    }
}
