package io.filbert.server.config;

import io.filbert.memory.HeapSpec;
import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes the effective settings as YAML that reads back to the same settings. */
public final class ConfigWriter {
    private final Map<String, Object> root = new LinkedHashMap<>();

    private ConfigWriter() {}

    public static String toYaml(MemberConfig config) {
        ConfigWriter writer = new ConfigWriter();
        writer.put(Keys.CLUSTER_NAME, config.clusterName());
        writer.network(config.network());
        writer.put(Keys.WORKER_COUNT, config.workers().count());
        writer.put(Keys.AFFINITY, config.workers().affinity());
        writer.memory(config.memory().heap(), config.memory().indexCapacityBytes());
        if (config.memory().preTouch()) {
            writer.put(Keys.PRE_TOUCH, true);
        }
        Keys.TIERS.write(config.memory(), writer::put);
        config.maps().blocks().forEach(writer::map);
        if (!config.maps().blocks().containsKey("default")) {
            writer.map("default", MapConfig.DEFAULT);
        }
        writer.cluster(config.cluster());
        writer.put(Keys.SECURITY.section, SecurityWriter.section(config.security()));
        Keys.USER_CODE.write(config.userCode(), writer::put);
        writer.put(Keys.SHUTDOWN_POLICY, config.gracefulShutdown() ? "GRACEFUL" : "TERMINATE");
        writer.put(Keys.SHUTDOWN_WAIT_SECONDS, config.gracefulShutdownMaxWait().toSeconds());
        DumpSettings settings = DumpSettings.builder()
                .setSchema(new CoreSchema())
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .setSplitLines(false)
                .build();
        return new Dump(settings).dumpToString(Map.of("filbert", writer.root));
    }

    private void network(NetworkConfig network) {
        put(Keys.PORT, network.port());
        put(Keys.AUTO_INCREMENT, network.portCount() > 1);
        if (network.portCount() > 1) {
            put(Keys.PORT_COUNT, network.portCount());
        }
        if (!network.interfaces().isEmpty()) {
            put(Keys.INTERFACES_ON, true);
            put(Keys.INTERFACES, network.interfaces());
        }
        put(Keys.MAX_CONNECTIONS, network.maxConnections());
        put(Keys.BIND_ANY, network.bindAny());
        if (network.tls() != null) {
            Keys.TLS.write(network.tls(), this::put);
        }
        HostPort publicAddress = network.publicAddress();
        if (publicAddress != null) {
            put(Keys.PUBLIC_ADDRESS, publicAddress.toString());
        }
        HostPort serviceDns = network.serviceDns();
        if (serviceDns != null) {
            put(Keys.KUBERNETES_ON, true);
            put(Keys.SERVICE_DNS, serviceDns.host());
            put(Keys.SERVICE_PORT, serviceDns.portOr(network.port()));
        } else {
            List<HostPort> seeds = network.seeds();
            put(Keys.TCP_ON, !seeds.isEmpty());
            if (!seeds.isEmpty()) {
                put(Keys.MEMBER_LIST, seeds.stream().map(HostPort::toString).toList());
            }
        }
    }

    private void memory(HeapSpec memory, long indexCapacityBytes) {
        put(Keys.CAPACITY, Sizes.exact(memory.capacityBytes()));
        if (memory.mode() == Mode.DRAM) {
            put(Keys.PMEM_ON, false);
            return;
        }
        put(Keys.INDEX_CAPACITY, Sizes.exact(indexCapacityBytes));
        put(Keys.PMEM_ON, true);
        put(Keys.PMEM_MODE, memory.mode().name());
        put(Keys.STRATEGY, memory.strategy().name());
        if (!memory.directories().isEmpty()) {
            put(
                    Keys.DIRECTORIES.path.replace("/" + Key.ITEM, ""),
                    "",
                    memory.directories().stream().map(ConfigWriter::directory).toList());
        }
    }

    private static Map<String, Object> directory(Directory directory) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put(Keys.DIRECTORY.name(), directory.path().toString());
        if (directory.numaNode() >= 0) {
            item.put(Keys.NUMA_NODE.name(), directory.numaNode());
        }
        if (directory.capacityBytes() > 0) {
            item.put(Keys.DIRECTORY_CAPACITY.name(), Sizes.exact(directory.capacityBytes()));
        }
        return item;
    }

    private void map(String name, MapConfig map) {
        put(Keys.BACKUPS.path, name, map.backupCount());
        put(Keys.ASYNC_BACKUPS.path, name, map.asyncBackupCount());
        put(Keys.MERGE_POLICY.path, name, map.mergePolicy().className());
        put(Keys.TTL_SECONDS.path, name, map.timeToLive().toSeconds());
        put(Keys.MAX_IDLE_SECONDS.path, name, map.maxIdle().toSeconds());
        put(Keys.EVICTION_POLICY.path, name, map.eviction().policy().name());
        put(Keys.MAX_SIZE_POLICY.path, name, map.eviction().limit().name());
        put(Keys.EVICTION_SIZE.path, name, map.eviction().size());
        put(Keys.PER_ENTRY_STATS.path, name, map.perEntryStats());
        put(Keys.STATISTICS.path, name, map.statisticsEnabled());
        if (!map.indexes().isEmpty()) {
            put(
                    Keys.INDEXES.path,
                    name,
                    map.indexes().stream().map(ConfigWriter::index).toList());
        }
        if (!map.extractors().isEmpty()) {
            Map<String, Object> attributes = new LinkedHashMap<>();
            map.extractors()
                    .forEach((attribute, type) -> attributes.put(attribute, Map.of(Keys.EXTRACTOR_CLASS.name(), type)));
            put(Keys.EXTRACTORS.path.replaceFirst("/\\*$", ""), name, attributes);
        }
        SplitBrainProtection rule = map.splitBrainProtection();
        if (rule != null) {
            put(Keys.PROTECTION_REF.path, name, rule.name());
            put(Keys.PROTECTION_ON.path, rule.name(), true);
            put(Keys.MINIMUM_SIZE.path, rule.name(), rule.minimumClusterSize());
            put(Keys.PROTECT_ON.path, rule.name(), rule.protectOn().name());
        }
    }

    private static Map<String, Object> index(IndexConfig index) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put(Keys.INDEX_TYPE.name(), index.sorted() ? "SORTED" : "HASH");
        item.put(Keys.INDEX_ATTRIBUTES.name(), new ArrayList<>(index.attributes()));
        return item;
    }

    private void cluster(ClusterConfig cluster) {
        if (cluster.groupType() != ClusterConfig.GroupType.PER_MEMBER) {
            put(Keys.GROUPS_ON, true);
            put(Keys.GROUP_TYPE, cluster.groupType().name());
        }
        cluster.attributes().forEach((name, value) -> put(Keys.ATTRIBUTE_VALUE.path, name, value));
        put(Keys.PARTITION_COUNT, cluster.partitionCount());
        put(Keys.NO_HEARTBEAT_SECONDS, cluster.maxNoHeartbeat().toSeconds());
    }

    private void put(Key<?> key, Object value) {
        put(key.path, "", value);
    }

    /** Sets the value at a path of {@link Keys}, with {@code blockName} for its wildcard. */
    @SuppressWarnings("unchecked") // Sections are made only here.
    private void put(String path, String blockName, Object value) {
        String[] steps = path.replaceFirst("/" + Key.ITEM + "$", "").split("/", -1);
        Map<String, Object> section = root;
        for (int i = 0; i < steps.length - 1; i++) {
            String step = steps[i].equals(Key.ANY) ? blockName : steps[i];
            section = (Map<String, Object>) section.computeIfAbsent(step, unused -> new LinkedHashMap<>());
        }
        section.put(steps[steps.length - 1], value);
    }
}
