package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Values.integer;

import io.filbert.memory.HeapFiles;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.server.config.MemoryConfig;
import io.filbert.server.config.PersistenceConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.config.WarmRestartConfig;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The keys of {@code native-memory.warm-restart}, and their meaning. */
final class WarmRestartKeys {
    private static final String PATH = "native-memory/warm-restart/";
    private static final int DEFAULT_DELAY_SECONDS = 120;

    // spotless:off
    private final ConfigKey<Path> directory = key(PATH + "directory", Values::path);
    private final ConfigKey<Boolean> enabled = key(PATH + "enabled", Values::flag);
    private final ConfigKey<Integer> rebalanceDelay = key(PATH + "rebalance-delay-seconds", integer(0, Integer.MAX_VALUE));
    // spotless:on

    /** Returns null if it is off, or after a mistake. */
    @Nullable
    WarmRestartConfig read(Block root, Mode mode) {
        Problems.Place place = root.firstPlaceUnder(PATH);
        if (place == null || !root.get(enabled, true)) {
            return null;
        }
        Path path = root.find(directory);
        if (!root.has(directory)) {
            root.problems.error(place, "warm-restart needs a directory, such as /dev/shm/filbert");
        } else if (mode == Mode.SYSTEM_MEMORY) {
            root.error(
                    directory,
                    "KMEM-DAX has no files, so it cannot be kept; use persistence, or mount the memory (as FS-DAX, or as a tmpfs with mpol=bind:NODE) and use mode MOUNTED");
        } else if (path != null) {
            return new WarmRestartConfig(path, Duration.ofSeconds(root.get(rebalanceDelay, DEFAULT_DELAY_SECONDS)));
        }
        return null;
    }

    /** Asks whether this machine can provide the directory. Another member's lock shows only at the start. */
    void check(MemoryConfig memory, @Nullable PersistenceConfig persistence, Block root) {
        WarmRestartConfig config = memory.warmRestart();
        if (config == null
                || !Directories.canBeMade(
                        config.directory(), directory.name(), root.placeOf(directory), root.problems)) {
            return;
        }
        long neededBytes = memory.dramBytes() + WarmRestartConfig.manifestBytes(memory.dramBytes());
        long totalBytes = totalBytes(config);
        if (persistence != null && persistence.baseDir().equals(config.directory())) {
            root.error(directory, "is persistence's base-dir too; give each a directory of its own");
        } else if (totalBytes > 0 && totalBytes < neededBytes) {
            root.error(
                    directory,
                    "its file system has " + Sizes.rounded(totalBytes) + ", and this member needs "
                            + Sizes.rounded(neededBytes)
                            + " there; enlarge it (Docker's option is --shm-size), or lower the capacity");
        } else if (!HeapFiles.isMemory(Directories.nearestExisting(config.directory()))) {
            root.warn(
                    directory,
                    "is neither on a tmpfs nor on a DAX mount, so the kernel keeps writing the entries to its disk, which slows writes down");
        }
    }

    void write(@Nullable WarmRestartConfig config, ConfigWriter out) {
        if (config != null) {
            out.put(directory, config.directory());
            out.put(rebalanceDelay, config.rebalanceDelay().toSeconds());
        }
    }

    /** 0 if the file system has no limit. */
    private static long totalBytes(WarmRestartConfig config) {
        return Directories.nearestExisting(config.directory()).toFile().getTotalSpace();
    }
}
