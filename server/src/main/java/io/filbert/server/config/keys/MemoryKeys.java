package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.blocks;
import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.shorthand;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;
import static io.filbert.server.config.keys.Values.size;

import io.filbert.memory.HeapSpec;
import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.memory.MemoryException;
import io.filbert.memory.UnifiedHeap;
import io.filbert.server.config.DiskTierConfig;
import io.filbert.server.config.DramTierConfig;
import io.filbert.server.config.MemoryConfig;
import io.filbert.server.config.PersistenceConfig;
import io.filbert.server.config.Sizes;
import io.filbert.server.config.WorkersConfig;
import io.filbert.server.config.keys.Problems.Place;
import io.filbert.server.sizing.ProcessMemory;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys under {@code native-memory}, and their meaning. */
public final class MemoryKeys {
    static final long MIN_CAPACITY_BYTES = 16 * Sizes.MIB;
    static final long MAX_CAPACITY_BYTES = 4 * Sizes.TIB;

    private static final Function<Node, Long> SIZE = size(MIN_CAPACITY_BYTES, MAX_CAPACITY_BYTES);
    private static final String PMEM = "native-memory/persistent-memory/";

    // spotless:off
    public final ConfigKey<Boolean> enabled = key("native-memory/enabled", Values::flag);
    private final ConfigKey<Long> capacity = key("native-memory/capacity", SIZE);
    private final ConfigKey<Long> oldCapacity = key("native-memory/size", SIZE);
    private final ConfigKey<Boolean> preTouch = key("native-memory/pre-touch", Values::flag);
    private final ConfigKey<Long> indexCapacity = key("native-memory/index-capacity", SIZE);
    private final ConfigKey<Path> oldDirectory = key("native-memory/persistent-memory-directory", Values::path);
    private final ConfigKey<Boolean> pmemOn = key(PMEM + "enabled", Values::flag);
    private final ConfigKey<Mode> pmemMode = key(PMEM + "mode", oneOf(List.of(Mode.MOUNTED, Mode.SYSTEM_MEMORY)));
    private final ConfigKey<Strategy> strategy = key(PMEM + "allocation-strategy", oneOf(List.of(Strategy.values())));
    private final ConfigKey<Void> directoryItems = blocks(PMEM + "directories/-");
    private final ConfigKey<Path> directoryPath = shorthand(PMEM + "directories/-/directory", Values::path);
    private final ConfigKey<Integer> numaNode = key(PMEM + "directories/-/numa-node", integer(-1, 1023));
    private final ConfigKey<Long> directoryCapacity = key(PMEM + "directories/-/capacity", SIZE);
    private final TierKeys tiers = new TierKeys();
    private final WarmRestartKeys warmRestart = new WarmRestartKeys();

    MemoryKeys() {
        noEffect("native-memory/", "allocator-type min-block-size page-size metadata-space-percentage", "the store sizes its own pages");
    }
    // spotless:on

    Mode mode(Block root) {
        Mode mode = root.get(pmemMode, Mode.MOUNTED);
        boolean listed = root.has(oldDirectory) || !root.blocks(directoryItems).isEmpty();
        boolean implied = listed || mode == Mode.SYSTEM_MEMORY;
        if (!root.get(pmemOn, implied)) {
            if (implied) {
                root.warn(pmemOn, "is false, so entries are stored in DRAM");
            } else if (root.has(strategy)) {
                root.warn(strategy, "has no effect without persistent memory");
            }
            return Mode.DRAM;
        }
        if (mode == Mode.SYSTEM_MEMORY && listed) {
            root.error(pmemMode, "SYSTEM_MEMORY uses NUMA nodes, not directories; remove them, or use MOUNTED");
        } else if (!implied && (!root.has(pmemMode) || root.find(pmemMode) != null)) {
            root.error(pmemOn, "no directories are listed; add some, or set mode: SYSTEM_MEMORY");
        }
        return mode;
    }

    /** Whether the file asks for NUMA_AWARE, rather than getting it by default. */
    boolean asksForHomes(Mode mode, Block root) {
        return mode != Mode.DRAM && root.find(strategy) == Strategy.NUMA_AWARE;
    }

    MemoryConfig read(Mode mode, WorkersConfig workers, Block root) {
        if (!root.get(enabled, true)) {
            root.warn(enabled, "has no effect: every map is stored in native memory, under this section's other keys");
        }
        if (mode == Mode.DRAM && root.has(indexCapacity)) {
            root.warn(indexCapacity, "has no effect: on DRAM, capacity covers indexes too");
        }
        ConfigKey<Long> given = root.later(oldCapacity, capacity);
        if (root.has(capacity) && root.has(oldCapacity)) {
            root.warn(given, "size and capacity mean the same, and this is the later one, so it counts");
        }
        List<Directory> directories = mode == Mode.MOUNTED ? directories(root) : List.of();
        DramTierConfig dramTier = tiers.dramTier(root, mode);
        DiskTierConfig diskTier = tiers.diskTier(root);
        long tierBytes = MemoryConfig.bytesOfTiers(dramTier, diskTier);
        boolean sharesMemoryWithIndexes = mode == Mode.SYSTEM_MEMORY;
        long defaultBytes = defaultCapacityBytes(
                root, workers, tierBytes + (sharesMemoryWithIndexes ? root.get(indexCapacity, MIN_CAPACITY_BYTES) : 0));
        if (!directories.isEmpty() && directories.stream().allMatch(directory -> directory.capacityBytes() > 0)) {
            long sumBytes =
                    directories.stream().mapToLong(Directory::capacityBytes).sum();
            defaultBytes = Math.min(sumBytes, MAX_CAPACITY_BYTES);
        }
        boolean local = workers.haveHomes() && directories.stream().allMatch(directory -> directory.numaNode() >= 0);
        Strategy usual = local ? Strategy.NUMA_AWARE : Strategy.ROUND_ROBIN;
        HeapSpec heap = new HeapSpec(
                mode,
                root.get(given, defaultBytes),
                mode == Mode.DRAM ? usual : root.get(strategy, usual),
                directories);
        long indexBytes =
                defaultCapacityBytes(root, workers, tierBytes + (sharesMemoryWithIndexes ? heap.capacityBytes() : 0));
        return new MemoryConfig(
                heap,
                mode == Mode.DRAM ? indexBytes : root.get(indexCapacity, indexBytes),
                root.get(preTouch, false),
                dramTier,
                diskTier,
                warmRestart.read(root, mode));
    }

    /** Asks whether this machine can provide the memory, so that a refusal is reported with its line. */
    public void check(MemoryConfig memory, @Nullable PersistenceConfig persistence, Block root) {
        HeapSpec heap = memory.heap();
        boolean passed = true;
        for (Directory directory : heap.directories()) {
            HeapSpec alone = new HeapSpec(heap.mode(), heap.capacityBytes(), heap.strategy(), List.of(directory));
            passed &= check(alone, placeOf(directory, root), root.problems);
        }
        if (heap.mode() == Mode.SYSTEM_MEMORY) {
            check(heap, root.placeOf(pmemMode), root.problems);
        } else if (passed && heap.directories().size() > 1) {
            check(heap, placeOf(heap.directories().get(0), root), root.problems);
        }
        tiers.checkDirectory(memory.diskTier(), root);
        warmRestart.check(memory, persistence, root);
    }

    void write(MemoryConfig memory, ConfigWriter out) {
        HeapSpec heap = memory.heap();
        out.put(capacity, Sizes.exact(heap.capacityBytes()));
        if (heap.mode() == Mode.DRAM) {
            out.put(pmemOn, false);
        } else {
            out.put(indexCapacity, Sizes.exact(memory.indexCapacityBytes()));
            out.put(pmemOn, true);
            out.put(pmemMode, heap.mode());
            out.put(strategy, heap.strategy());
        }
        out.put(directoryItems, heap.directories().stream().map(this::itemOf).toList());
        if (memory.preTouch()) {
            out.put(preTouch, true);
        }
        tiers.write(memory, out);
        warmRestart.write(memory.warmRestart(), out);
    }

    private static long defaultCapacityBytes(Block root, WorkersConfig workers, long takenBytes) {
        ProcessMemory process = root.process();
        long bytes = root.isSmall()
                ? process.smallCapacityBytes()
                : process.defaultCapacityBytes(workers.count(), takenBytes);
        return Math.max(MIN_CAPACITY_BYTES, Math.min(bytes, MAX_CAPACITY_BYTES));
    }

    private List<Directory> directories(Block root) {
        Map<Path, Directory> directories = new LinkedHashMap<>();
        for (Block block : root.blocks(directoryItems)) {
            Path path = block.find(directoryPath);
            if (!block.has(directoryPath)) {
                block.error("names no directory; write it as {directory: /mnt/pmem0, numa-node: 0}");
            } else if (path != null && directories.containsKey(path)) {
                block.error(directoryPath, path + " is listed twice; remove one");
            } else if (path != null) {
                directories.put(path, new Directory(path, block.get(numaNode, -1), block.get(directoryCapacity, 0L)));
            }
        }
        Path single = root.find(oldDirectory);
        if (single != null && !directories.isEmpty()) {
            root.error(oldDirectory, "persistent-memory.directories is given too; move this directory there");
        } else if (single != null) {
            directories.put(single, new Directory(single, -1, 0));
        }
        return List.copyOf(directories.values());
    }

    private Place placeOf(Directory directory, Block root) {
        return root.blocks(directoryItems).stream()
                .filter(block -> directory.path().equals(block.find(directoryPath)))
                .map(block -> block.place)
                .findFirst()
                .orElse(root.placeOf(oldDirectory));
    }

    private static boolean check(HeapSpec heap, Place place, Problems problems) {
        try {
            UnifiedHeap.check(heap, warning -> {}); // Whoever opens the heap reports its warnings.
            return true;
        } catch (MemoryException e) {
            problems.error(place, String.valueOf(e.getMessage()));
            return false;
        }
    }

    private Map<String, Object> itemOf(Directory directory) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put(directoryPath.name(), directory.path().toString());
        if (directory.numaNode() >= 0) {
            item.put(numaNode.name(), directory.numaNode());
        }
        if (directory.capacityBytes() > 0) {
            item.put(directoryCapacity.name(), Sizes.exact(directory.capacityBytes()));
        }
        return item;
    }
}
