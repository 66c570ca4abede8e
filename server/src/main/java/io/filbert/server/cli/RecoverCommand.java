package io.filbert.server.cli;

import io.filbert.server.cli.shared.MemberHttp;
import io.filbert.server.config.ConfigException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "recover",
        description =
                "Let a member that waits for missing members go on without them." + " Exits with 2 if it still waits.")
final class RecoverCommand extends HttpCommand {
    private static final String PATH = "/recover";

    @Option(
            names = "--accept-loss",
            description = "Give up the entries that only the missing members hold. Make sure first that they are not"
                    + " running. Without this option nothing changes.")
    boolean acceptLoss;

    @Override
    String run(MemberHttp http) throws InterruptedException {
        if (connection.addresses.size() > 1) {
            throw new ConfigException("Only one side of a split should go on; give one --address");
        }
        return http.askOne(PATH, member -> {
            String reason = http.get(member, PATH).text("reason");
            if (reason.isEmpty()) {
                return "Member " + member + " waits for nobody.";
            }
            if (!acceptLoss) {
                throw new IOException(reason);
            }
            if (!http.putUntil(
                    member, PATH, "accept-loss=true", now -> now.text("reason").isEmpty())) {
                throw new IOException("it still waits, as its failure detector has not given the missing members up");
            }
            return "Member " + member + " goes on without the missing members.";
        });
    }
}
