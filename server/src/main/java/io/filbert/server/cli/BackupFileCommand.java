package io.filbert.server.cli;

import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.backup.format.Summary;
import io.filbert.server.backup.tool.Progress;
import io.filbert.server.cli.shared.ConnectionOptions;
import io.filbert.server.cli.shared.Subcommand;
import io.filbert.server.cli.shared.Terminal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code backup} and {@code restore} have in common. */
@SuppressWarnings("NullAway.Init") // Set by picocli.
abstract class BackupFileCommand extends Subcommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE")
    Path file;

    @Mixin
    ConnectionOptions connection;

    @Option(names = "--cluster-name", paramLabel = "NAME", description = "Default: dev.")
    String clusterName = "dev";

    @Option(
            names = "--map",
            paramLabel = "PATTERN",
            description = "Only these maps; * stands for any text. May be repeated. Default: all objects.")
    List<String> maps = new ArrayList<>();

    /** Returns the lines to print. */
    abstract List<String> run(Selection selection, Progress progress);

    @Override
    public final Integer call() {
        List<String> lines;
        try (ProgressLine progress = new ProgressLine(err())) {
            lines = run(new Selection(maps), progress);
        } catch (BackupException | IllegalArgumentException e) {
            err().println(Terminal.escape(String.valueOf(e.getMessage())));
            return Main.EXIT_MISTAKE;
        }
        lines.forEach(line -> out().println(Terminal.escape(line)));
        return Main.EXIT_OK;
    }

    static String count(long entries, int objects) {
        return String.format(
                Locale.ROOT,
                "%,d %s in %,d %s",
                entries,
                entries == 1 ? "entry" : "entries",
                objects,
                objects == 1 ? "object" : "objects");
    }

    static String origin(Summary summary) {
        return "cluster '" + summary.clusterName() + "' at "
                + Instant.ofEpochMilli(summary.cutMillis()).truncatedTo(ChronoUnit.SECONDS);
    }
}
