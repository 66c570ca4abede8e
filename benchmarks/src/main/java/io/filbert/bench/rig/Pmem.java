package io.filbert.bench.rig;

import io.filbert.memory.MemoryKind;
import io.filbert.memory.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The directories for PMEM kinds. Whenever they are used, the report says what they really are. */
public final class Pmem {
    private Pmem() {}

    /** The user's directories, or else so many ordinary ones. Without libmemkind there are none. */
    public static List<Path> directories(Rig rig, int ordinaryCount) throws IOException {
        return directories(rig, ordinaryCount, null);
    }

    /** {@code usual} stands in for the ordinary ones if it exists. A PMEM kind leaves no file there. */
    public static List<Path> directories(Rig rig, int ordinaryCount, @Nullable Path usual) throws IOException {
        if (!MemoryKind.isMemkindAvailable()) {
            rig.report().paragraph("PMEM kinds are skipped: install libmemkind (apt-get install libmemkind0).");
            return List.of();
        }
        List<Path> directories = new ArrayList<>();
        for (Path given : rig.options().directories) {
            if (!Files.isDirectory(given)) {
                throw new IOException(given + " is not a directory");
            }
            directories.add(given.toRealPath());
        }
        while (rig.options().directories.isEmpty() && directories.size() < ordinaryCount) {
            directories.add(
                    usual != null && Files.isWritable(usual) ? usual : Files.createDirectory(rig.file("not-pmem")));
        }
        return directories;
    }

    /** What stands for the directories in a table. */
    public static String label(List<Path> directories) throws IOException {
        List<Topology.DaxMount> mounts = Topology.detect().daxMounts();
        for (Path directory : directories) {
            if (mounts.stream().noneMatch(mount -> directory.startsWith(mount.path()))) {
                return "PMEM kind on " + Files.getFileStore(directory).type() + " files (not PMem)";
            }
        }
        return "PMEM kind on DAX";
    }
}
