package io.filbert.server.cli;

import io.filbert.server.backup.format.Selection;
import io.filbert.server.backup.tool.Progress;
import io.filbert.server.backup.tool.Restore;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "restore",
        description = "Verify a backup's file, and write its objects to a running cluster. Exits with 2 on an error.")
final class RestoreCommand extends BackupFileCommand {
    @Option(names = "--replace", description = "Discard what the backup's objects hold in the cluster now.")
    boolean replace;

    @Option(names = "--verify-only", description = "Only verify the file and list its objects. No cluster is needed.")
    boolean verifyOnly;

    @Override
    List<String> run(Selection selection, Progress progress) {
        List<String> lines = new ArrayList<>();
        if (verifyOnly) {
            Restore.Result result = Restore.verify(file, progress);
            lines.add(file + " is whole. It has " + describe(result));
            result.objects().stream().filter(selection::includes).forEach(object -> lines.add("  " + object));
            return lines;
        }
        Restore.Result result = Restore.run(connection.endpoint(clusterName), file, replace, selection, progress);
        lines.add("Restored " + describe(result));
        long missing = result.summary().entries() - result.entries();
        if (missing > 0 && maps.isEmpty()) {
            lines.add(String.format(
                    Locale.ROOT, "The backup has %,d more, which have expired, or been evicted or removed.", missing));
        }
        return lines;
    }

    private static String describe(Restore.Result result) {
        return count(result.entries(), result.objects().size()) + " of " + origin(result.summary()) + ".";
    }
}
