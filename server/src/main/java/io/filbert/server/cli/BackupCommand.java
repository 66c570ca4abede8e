package io.filbert.server.cli;

import io.filbert.server.backup.format.BackupException;
import io.filbert.server.backup.format.Selection;
import io.filbert.server.backup.tool.Backup;
import io.filbert.server.backup.tool.Progress;
import io.filbert.server.config.Sizes;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "backup",
        description = "Write the state of a running cluster at one instant to a file. Exits with 2 on an error.")
final class BackupCommand extends BackupFileCommand {
    @Option(names = "--overwrite", description = "Replace FILE if it exists, once the new backup is whole.")
    boolean overwrite;

    @Override
    List<String> run(Selection selection, Progress progress) {
        Backup.Result result = Backup.take(connection.endpoint(clusterName), file, overwrite, selection, progress);
        String saved = "Saved " + count(result.summary().entries(), result.objects()) + " of "
                + origin(result.summary()) + " to " + file + " (" + Sizes.rounded(result.fileBytes()) + ").";
        if (!result.unstored().isEmpty()) {
            throw new BackupException(
                    saved + " The file is whole, but it has writes that the map store may lack, and a restore"
                            + " stores none. Flushing has failed or timed out for "
                            + result.unstored().get(0)
                            + (result.unstored().size() > 1
                                    ? " and " + (result.unstored().size() - 1) + " more"
                                    : ""));
        }
        return List.of(saved);
    }
}
