package io.filbert.server.config;

import com.sun.management.OperatingSystemMXBean;
import io.filbert.map.Eviction;
import io.filbert.memory.Affinity;
import io.filbert.memory.HeapSpec;
import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.memory.MemoryException;
import io.filbert.memory.Topology;
import io.filbert.memory.WorkerPlacement;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.ClusterConfig.GroupType;
import io.filbert.server.config.SplitBrainProtection.ProtectOn;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values of a file into records: fills in defaults and checks the rules that span keys. After a mistake it
 * carries on with a default, so that later mistakes are found too.
 */
final class ConfigBuilder {
    private final Block root;
    private final Problems problems;

    ConfigBuilder(Block root, Problems problems) {
        this.root = root;
        this.problems = problems;
    }

    MemberConfig build() {
        Mode mode = mode();
        WorkersConfig workers = workers(mode != Mode.DRAM && root.find(Keys.STRATEGY) == Strategy.NUMA_AWARE);
        return new MemberConfig(
                root.get(Keys.CLUSTER_NAME, "dev"),
                new NetworkBuilder(root, problems).build(),
                workers,
                memory(mode, workers),
                maps(),
                cluster(),
                SecurityBuilder.build(root, problems),
                Keys.USER_CODE.read(root, problems),
                root.get(Keys.SHUTDOWN_POLICY, "GRACEFUL").equals("GRACEFUL"),
                Duration.ofSeconds(root.get(Keys.SHUTDOWN_WAIT_SECONDS, 600)));
    }

    private WorkersConfig workers(boolean numaAware) {
        Key<String> source = root.has(Keys.THREAD_AFFINITY) ? Keys.THREAD_AFFINITY : Keys.AFFINITY;
        String affinity = root.get(source, numaAware ? "numa" : "none").toLowerCase(Locale.ROOT);
        int cpus = Math.min(Runtime.getRuntime().availableProcessors(), WorkersConfig.MAX_COUNT);
        boolean cpuSets = !affinity.equals("none") && !affinity.equals("numa");
        OptionalInt count = cpuSets && root.find(Keys.WORKER_COUNT) == null
                ? OptionalInt.empty()
                : OptionalInt.of(root.get(Keys.WORKER_COUNT, cpus));
        try {
            WorkersConfig workers = new WorkersConfig(
                    affinity, WorkerPlacement.plan(affinity, count, Topology.detect(), Affinity.allowedCpus()));
            if (workers.count() > WorkersConfig.MAX_COUNT) {
                error(source, "that makes " + workers.count() + " workers; use at most " + WorkersConfig.MAX_COUNT);
            } else if (numaAware && !workers.haveHomes()) {
                error(source, "NUMA_AWARE needs each worker pinned inside one node; write 'numa', or use ROUND_ROBIN");
            }
            return workers;
        } catch (MemoryException e) {
            error(source, String.valueOf(e.getMessage()));
            return new WorkersConfig(affinity, List.of());
        }
    }

    private Mode mode() {
        Mode mode = root.get(Keys.PMEM_MODE, Mode.MOUNTED);
        boolean listed =
                root.has(Keys.OLD_DIRECTORY) || !root.blocks(Keys.DIRECTORIES).isEmpty();
        boolean implied = listed || mode == Mode.SYSTEM_MEMORY;
        if (!root.get(Keys.PMEM_ON, implied)) {
            if (implied) {
                problems.warn(root.placeOf(Keys.PMEM_ON), "is false, so entries are stored in DRAM");
            } else if (root.has(Keys.STRATEGY)) {
                problems.warn(root.placeOf(Keys.STRATEGY), "has no effect without persistent memory");
            }
            return Mode.DRAM;
        }
        if (mode == Mode.SYSTEM_MEMORY && listed) {
            error(Keys.PMEM_MODE, "SYSTEM_MEMORY uses NUMA nodes, not directories; remove them, or use MOUNTED");
        } else if (!implied && (!root.has(Keys.PMEM_MODE) || root.find(Keys.PMEM_MODE) != null)) {
            error(Keys.PMEM_ON, "no directories are listed; add some, or set mode: SYSTEM_MEMORY");
        }
        return mode;
    }

    private MemoryConfig memory(Mode mode, WorkersConfig workers) {
        if (!root.get(Keys.NATIVE_ON, true)) {
            problems.warn(
                    root.placeOf(Keys.NATIVE_ON),
                    "has no effect: every map is stored in native memory, under this section's other keys");
        }
        if (mode == Mode.DRAM && root.has(Keys.INDEX_CAPACITY)) {
            problems.warn(root.placeOf(Keys.INDEX_CAPACITY), "has no effect: on DRAM, capacity covers indexes too");
        }
        Key<Long> capacity = root.later(Keys.OLD_CAPACITY, Keys.CAPACITY);
        if (root.has(Keys.CAPACITY) && root.has(Keys.OLD_CAPACITY)) {
            problems.warn(
                    root.placeOf(capacity), "size and capacity mean the same, and this is the later one, so it counts");
        }
        List<Directory> directories = mode == Mode.MOUNTED ? directories() : List.of();
        long quarterBytes = quarterOfMemoryBytes();
        long defaultBytes = quarterBytes;
        if (!directories.isEmpty() && directories.stream().allMatch(directory -> directory.capacityBytes() > 0)) {
            long sumBytes =
                    directories.stream().mapToLong(Directory::capacityBytes).sum();
            defaultBytes = Math.min(sumBytes, Keys.MAX_CAPACITY_BYTES);
        }
        boolean local = workers.haveHomes() && directories.stream().allMatch(directory -> directory.numaNode() >= 0);
        Strategy usual = local ? Strategy.NUMA_AWARE : Strategy.ROUND_ROBIN;
        HeapSpec heap = new HeapSpec(
                mode,
                root.get(capacity, defaultBytes),
                mode == Mode.DRAM ? usual : root.get(Keys.STRATEGY, usual),
                directories);
        return new MemoryConfig(
                heap,
                mode == Mode.DRAM ? quarterBytes : root.get(Keys.INDEX_CAPACITY, quarterBytes),
                root.get(Keys.PRE_TOUCH, false),
                Keys.TIERS.dramTier(root, mode, problems),
                Keys.TIERS.diskTier(root, problems));
    }

    private List<Directory> directories() {
        Map<Path, Directory> directories = new LinkedHashMap<>();
        for (Block block : root.blocks(Keys.DIRECTORIES)) {
            Path path = block.find(Keys.DIRECTORY);
            if (!block.has(Keys.DIRECTORY)) {
                problems.error(block.place, "names no directory; write it as {directory: /mnt/pmem0, numa-node: 0}");
            } else if (path != null && directories.containsKey(path)) {
                problems.error(block.placeOf(Keys.DIRECTORY), path + " is listed twice; remove one");
            } else if (path != null) {
                directories.put(
                        path,
                        new Directory(path, block.get(Keys.NUMA_NODE, -1), block.get(Keys.DIRECTORY_CAPACITY, 0L)));
            }
        }
        Path single = root.find(Keys.OLD_DIRECTORY);
        if (single != null && !directories.isEmpty()) {
            error(Keys.OLD_DIRECTORY, "persistent-memory.directories is given too; move this directory there");
        } else if (single != null) {
            directories.put(single, new Directory(single, -1, 0));
        }
        return List.copyOf(directories.values());
    }

    /** The JDK's figure is the cgroup's limit where there is one, and else the machine's memory. */
    static long quarterOfMemoryBytes() {
        long totalBytes = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        long quarterBytes = totalBytes / 4 / Sizes.MIB * Sizes.MIB;
        return Math.max(Keys.MIN_CAPACITY_BYTES, Math.min(quarterBytes, Keys.MAX_CAPACITY_BYTES));
    }

    private MapConfigs maps() {
        Map<String, MapConfig> maps = new LinkedHashMap<>();
        for (Block block : root.blocks(Keys.MAPS)) {
            if (block.name.indexOf('*') != block.name.lastIndexOf('*')) {
                problems.error(block.place, "a pattern can have only one *; write a block for each case");
            }
            MapConfig map = new MapConfig(
                    block.get(Keys.BACKUPS, MapConfig.DEFAULT.backupCount()),
                    block.get(Keys.ASYNC_BACKUPS, MapConfig.DEFAULT.asyncBackupCount()),
                    protectionOf(block),
                    block.get(Keys.MERGE_POLICY, MapConfig.DEFAULT.mergePolicy()),
                    block.get(Keys.STATISTICS, MapConfig.DEFAULT.statisticsEnabled()),
                    Duration.ofSeconds(block.get(Keys.TTL_SECONDS, 0)),
                    Duration.ofSeconds(block.get(Keys.MAX_IDLE_SECONDS, 0)),
                    block.get(Keys.PER_ENTRY_STATS, false),
                    evictionOf(block),
                    indexesOf(block),
                    extractorsOf(block));
            if (map.backupCount() + map.asyncBackupCount() > MapConfig.MAX_BACKUP_COUNT) {
                problems.error(
                        block.placeOf(Keys.ASYNC_BACKUPS),
                        "with backup-count " + map.backupCount() + " that is more than " + MapConfig.MAX_BACKUP_COUNT
                                + " backups; lower one of them");
            }
            maps.put(block.name, map);
        }
        return new MapConfigs(maps);
    }

    private List<IndexConfig> indexesOf(Block map) {
        List<IndexConfig> indexes = new ArrayList<>();
        for (Block block : map.blocks(Keys.INDEXES)) {
            IndexConfig index = new IndexConfig(
                    block.get(Keys.INDEX_TYPE, "SORTED").equals("SORTED"), block.get(Keys.INDEX_ATTRIBUTES, List.of()));
            try {
                index.toSpec();
                indexes.add(index);
            } catch (RequestException e) {
                problems.error(block.placeOf(Keys.INDEX_ATTRIBUTES), String.valueOf(e.getMessage()));
            }
        }
        return indexes;
    }

    private Map<String, String> extractorsOf(Block map) {
        Map<String, String> extractors = new LinkedHashMap<>();
        for (Block block : map.blocks(Keys.EXTRACTORS)) {
            if (!root.has(Keys.USER_CODE.directory)) {
                problems.error(block.place, "an extractor needs its class; set " + UserCodeConfig.DIRECTORY_KEY);
            } else if (!block.has(Keys.EXTRACTOR_CLASS)) {
                problems.error(
                        block.place, "names no class; write it as " + block.name + ": {extractor-class-name: a.B}");
            } else if (!block.name.matches("[a-zA-Z0-9]\\w*") || block.name.equals("this")) {
                problems.error(block.place, "cannot be an attribute's name; use letters, digits and _");
            }
            extractors.put(block.name, block.get(Keys.EXTRACTOR_CLASS, ""));
        }
        return extractors;
    }

    private Eviction evictionOf(Block map) {
        Eviction eviction = new Eviction(
                map.get(Keys.EVICTION_POLICY, Eviction.NONE.policy()),
                map.get(Keys.MAX_SIZE_POLICY, Eviction.NONE.limit()),
                map.get(Keys.EVICTION_SIZE, 0));
        if (eviction.size() > eviction.limit().maxSize()) {
            problems.error(map.placeOf(Keys.EVICTION_SIZE), "with " + eviction.limit() + " it can be at most 100");
        }
        return eviction;
    }

    private @Nullable SplitBrainProtection protectionOf(Block map) {
        String name = map.find(Keys.PROTECTION_REF);
        if (name == null) {
            return null;
        }
        List<String> names = new ArrayList<>();
        for (Block rule : root.blocks(Keys.PROTECTIONS)) {
            if (rule.name.equals(name)) {
                return protections().get(name);
            }
            names.add(rule.name);
        }
        String closest = Spelling.closest(name, names);
        problems.error(
                map.placeOf(Keys.PROTECTION_REF),
                "there is no rule '" + name + "'; "
                        + (closest == null
                                ? "add it under split-brain-protection"
                                : "did you mean '" + closest + "'?"));
        return null;
    }

    private Map<String, SplitBrainProtection> protections() {
        Map<String, SplitBrainProtection> rules = new LinkedHashMap<>();
        for (Block rule : root.blocks(Keys.PROTECTIONS)) {
            if (rule.get(Keys.PROTECTION_ON, true)) {
                rules.put(
                        rule.name,
                        new SplitBrainProtection(
                                rule.name,
                                rule.get(Keys.MINIMUM_SIZE, 2),
                                rule.get(Keys.PROTECT_ON, ProtectOn.READ_WRITE)));
            }
        }
        return rules;
    }

    private ClusterConfig cluster() {
        Map<String, String> attributes = new LinkedHashMap<>();
        for (Block block : root.blocks(Keys.ATTRIBUTES)) {
            if (!block.has(Keys.ATTRIBUTE_VALUE)) {
                problems.error(block.place, "has no value; write it as " + block.name + ": {value: a}");
            }
            attributes.put(block.name, block.get(Keys.ATTRIBUTE_VALUE, ""));
        }
        GroupType type = root.isOn(Keys.GROUPS_ON, Keys.GROUP_TYPE)
                ? root.get(Keys.GROUP_TYPE, GroupType.PER_MEMBER)
                : GroupType.PER_MEMBER;
        if (type.attribute != null && !attributes.containsKey(type.attribute)) {
            error(
                    Keys.GROUP_TYPE,
                    type + " needs this member's group; add member-attributes: {" + type.attribute + ": {value: a}}");
        }
        return new ClusterConfig(
                root.get(Keys.PARTITION_COUNT, 271),
                Duration.ofSeconds(root.get(Keys.NO_HEARTBEAT_SECONDS, 10)),
                type,
                attributes,
                protections());
    }

    private void error(Key<?> key, String message) {
        problems.error(root.placeOf(key), message);
    }
}
