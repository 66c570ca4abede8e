package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;
import static io.filbert.server.config.keys.Values.size;

import io.filbert.memory.HeapSpec.Mode;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.DiskTierConfig;
import io.filbert.server.config.DramTierConfig;
import io.filbert.server.config.MemoryConfig;
import io.filbert.server.config.Sizes;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.log.FileDevice;
import io.filbert.store.disk.log.Log;
import io.filbert.store.tier.DramTier;
import io.filbert.store.tier.DramTier.Interleave;
import io.filbert.store.tier.DramTier.NewEntries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys of the tiers under {@code native-memory}, and their meaning. */
final class TierKeys {
    private static final String DRAM = "native-memory/dram-tier/";
    private static final String DISK = "native-memory/disk-tier/";
    private static final long MIN_DISK_BYTES = 64 * Sizes.MIB;
    private static final Pattern RATIO = Pattern.compile("([1-9]\\d?|100)\\h*:\\h*([1-9]\\d?|100)");

    // spotless:off
    private final ConfigKey<Long> dramCapacity = key(DRAM + "capacity", size(MemoryKeys.MIN_CAPACITY_BYTES, MemoryKeys.MAX_CAPACITY_BYTES));
    private final ConfigKey<Boolean> dramOn = key(DRAM + "enabled", Values::flag);
    private final ConfigKey<NewEntries> newEntries = key(DRAM + "new-entries", oneOf(List.of(NewEntries.values())));
    private final ConfigKey<Integer> lowFree = key(DRAM + "low-free-percentage", integer(0, 50));
    private final ConfigKey<Integer> highFree = key(DRAM + "high-free-percentage", integer(0, 50));
    private final ConfigKey<Interleave> interleave = key(DRAM + "interleave", TierKeys::ratio);
    private final ConfigKey<Path> directory = key(DISK + "directory", Values::path);
    private final ConfigKey<Long> diskCapacity = key(DISK + "capacity", size(MIN_DISK_BYTES, Log.MAX_CAPACITY_BYTES));
    private final ConfigKey<Boolean> diskOn = key(DISK + "enabled", Values::flag);
    private final ConfigKey<Boolean> admissionControl = key(DISK + "admission-control", Values::flag);
    private final ConfigKey<Long> dailyBudget = key(DISK + "daily-write-budget", size(MemoryKeys.MIN_CAPACITY_BYTES, 1024 * Sizes.TIB));
    private final ConfigKey<Boolean> dictionary = key(DISK + "dictionary", Values::flag);
    // spotless:on

    /** Returns null if there is none, or after a mistake. */
    @Nullable
    DramTierConfig dramTier(Block root, Mode mode) {
        ConfigKey<?> first = firstGiven(root, List.of(dramCapacity, newEntries, lowFree, highFree, interleave, dramOn));
        if (first == null || !root.get(dramOn, true)) {
            return null;
        }
        if (mode == Mode.DRAM) {
            root.error(first, "a DRAM tier stands in front of persistent-memory; turn that on, or remove dram-tier");
        } else if (!root.has(dramCapacity)) {
            root.error(first, "the DRAM tier needs a size; add capacity");
        }
        DramTier.Settings usual = DramTier.Settings.DEFAULT;
        int low = root.get(lowFree, Math.min(usual.lowFreePercent(), root.get(highFree, 100) / 2));
        int high = root.get(highFree, Math.min(2 * low, 50));
        if (high < low) {
            root.error(highFree, "is below low-free-percentage; raise it to at least " + low);
        }
        ConfigKey<?> unused = root.has(interleave) ? firstGiven(root, List.of(newEntries, lowFree, highFree)) : null;
        if (unused != null) {
            root.warn(unused, "has no effect: interleaved entries do not move");
        }
        Long capacityBytes = root.find(dramCapacity);
        return capacityBytes == null
                ? null
                : new DramTierConfig(
                        capacityBytes,
                        new DramTier.Settings(
                                root.get(newEntries, usual.newEntries()), low, high, root.find(interleave)));
    }

    /** Likewise. */
    @Nullable
    DiskTierConfig diskTier(Block root) {
        ConfigKey<?> first =
                firstGiven(root, List.of(directory, diskCapacity, admissionControl, dailyBudget, dictionary, diskOn));
        if (first == null || !root.get(diskOn, true)) {
            return null;
        }
        if (!root.has(directory) || !root.has(diskCapacity)) {
            root.error(
                    first,
                    "the disk tier needs a place and a size; add " + (root.has(directory) ? "capacity" : "directory"));
        }
        Path path = root.find(directory);
        Long capacityBytes = root.find(diskCapacity);
        return path == null || capacityBytes == null
                ? null
                : new DiskTierConfig(
                        path,
                        new DiskTier.Settings(
                                capacityBytes,
                                root.get(admissionControl, false),
                                root.get(dailyBudget, 0L),
                                root.get(dictionary, true)));
    }

    /** Asks whether this machine can provide the disk tier. Another member's lock shows only at the start. */
    void checkDirectory(@Nullable DiskTierConfig disk, Block root) {
        if (disk == null) {
            return;
        }
        Path path = disk.directory();
        long roomBytes = path.toFile().getUsableSpace()
                + path.resolve(FileDevice.DATA_NAME).toFile().length();
        if (!Files.isDirectory(path)) {
            root.error(directory, path + (Files.exists(path) ? " is not a directory" : " does not exist; create it"));
        } else if (!Files.isWritable(path)) {
            root.error(directory, path + " is not writable by user " + System.getProperty("user.name"));
        } else if (roomBytes < disk.settings().capacityBytes()) {
            root.warn(
                    diskCapacity,
                    "the directory has room for only " + Sizes.rounded(roomBytes)
                            + ", so writes will be refused early");
        }
    }

    void write(MemoryConfig memory, ConfigWriter out) {
        DiskTierConfig disk = memory.diskTier();
        if (disk != null) {
            out.put(directory, disk.directory());
            out.put(diskCapacity, Sizes.exact(disk.settings().capacityBytes()));
            out.put(admissionControl, disk.settings().admissionControl());
            out.put(dictionary, disk.settings().dictionary());
            if (disk.settings().dailyWriteBytes() > 0) {
                out.put(dailyBudget, Sizes.exact(disk.settings().dailyWriteBytes()));
            }
        }
        DramTierConfig dram = memory.dramTier();
        if (dram != null) {
            out.put(dramCapacity, Sizes.exact(dram.capacityBytes()));
            Interleave ratio = dram.settings().interleave();
            if (ratio != null) {
                out.put(interleave, ratio.dram() + ":" + ratio.other());
            } else {
                out.put(newEntries, dram.settings().newEntries());
                out.put(lowFree, dram.settings().lowFreePercent());
                out.put(highFree, dram.settings().highFreePercent());
            }
        }
    }

    private static @Nullable ConfigKey<?> firstGiven(Block root, List<ConfigKey<?>> keys) {
        return keys.stream().filter(root::has).findFirst().orElse(null);
    }

    private static Interleave ratio(Node node) {
        Matcher ratio = RATIO.matcher(Values.text(node));
        if (!ratio.matches()) {
            throw new BadValue("'" + Values.text(node)
                    + "' is not a ratio; write DRAM's share first, as in \"3:1\", each from 1 to 100");
        }
        return new Interleave(Integer.parseInt(ratio.group(1)), Integer.parseInt(ratio.group(2)));
    }
}
