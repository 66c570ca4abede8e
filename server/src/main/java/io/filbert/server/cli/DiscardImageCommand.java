package io.filbert.server.cli;

import io.filbert.server.cli.shared.Subcommand;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.WarmRestartConfig;
import io.filbert.server.image.WarmRestart;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "discard-image",
        description =
                "Delete what a stopped member has kept for a warm restart, and so free that memory. Entries that no log or other member has are lost.")
final class DiscardImageCommand extends Subcommand implements Callable<Integer> {
    @Option(names = "--config", paramLabel = "FILE", description = Main.DEFAULT_FILE_HELP)
    @Nullable
    Path file;

    @Override
    public Integer call() {
        MemberConfig config = Main.readConfig(file, err());
        WarmRestartConfig warm = config.memory().warmRestart();
        if (warm == null) {
            throw new ConfigException(
                    "This configuration has no native-memory.warm-restart; name the member's file with --config");
        }
        WarmRestart.discard(config);
        out().println("Discarded the image in " + warm.directory() + ".");
        return Main.EXIT_OK;
    }
}
