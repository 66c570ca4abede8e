package io.filbert.server.cli;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.MemberHttp;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "upgrade",
        description = "Raise the cluster's wire level once every member runs the new release. The release before cannot"
                + " join afterwards. Exits with 2, and changes nothing, if a member still runs it.")
final class UpgradeCommand extends HttpCommand {
    private static final String PATH = "/upgrade";

    @Override
    String run(MemberHttp http) throws InterruptedException {
        return http.askOne(PATH, member -> {
            Json report = http.get(member, PATH);
            long highest = report.number("highestLevel");
            if (!report.text("reason").isEmpty()) {
                throw new IOException(report.text("reason"));
            }
            if (report.number("level") == highest) {
                return "The cluster is already at wire level " + highest + ", the highest that its members speak.";
            }
            if (!http.putUntil(member, PATH, "level=" + highest, now -> now.number("level") >= highest)) {
                throw new IOException("the level has not risen yet; see 'filbert status', and run this again");
            }
            return "The cluster is now at wire level " + highest + ".";
        });
    }
}
