package io.filbert.server.cli;

import io.filbert.server.cli.shared.MemberHttp;
import io.filbert.server.config.ConfigException;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "leave",
        description = "Stop a member for good: it hands its data to the others, deletes its image and exits.")
final class LeaveCommand extends HttpCommand {
    private static final String PATH = "/leave";

    @Override
    String run(MemberHttp http) throws InterruptedException {
        if (connection.addresses.size() != 1) {
            throw new ConfigException("Name the member that is to leave with one --address");
        }
        return http.ofNamedMember().askOne(PATH, member -> {
            String reason = http.get(member, PATH).text("reason");
            if (!reason.isEmpty()) {
                throw new IOException(reason);
            }
            // The member bounds its handover, and stops afterwards in any case.
            boolean ended = false;
            while (!ended) {
                ended = http.putUntil(
                        member, PATH, "for-good=true", now -> !now.text("state").equals("LEAVING"));
            }
            if (!http.get(member, PATH).text("state").equals("HANDED_OVER")) {
                throw new IOException(
                        "it is stopping, but the others have not taken all its data. It keeps its files; see its log");
            }
            return "Member " + member + " has handed its data over, and stops.";
        });
    }
}
