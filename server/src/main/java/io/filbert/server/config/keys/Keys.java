package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.SecurityConfig;
import io.filbert.server.config.WorkersConfig;
import io.filbert.server.config.hazelcast.RefusedProperties;
import io.filbert.server.config.keys.ConfigKey.Role;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.Structures;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * The tree of every key that a file may hold, one line each. Levels are split by {@code /}, because property names have
 * dots; {@code *} is any name and {@code -} a list item.
 *
 * <p>Each section has a class of its own, which declares its keys, reads their values into a record with the defaults
 * and the rules that span keys, and writes that record back. So a new key touches that class and its record.
 */
public final class Keys {
    public static final ConfigKey<Void> ROOT = ConfigKey.section("");

    // spotless:off
    private static final ConfigKey<String> CLUSTER_NAME = key("cluster-name", Values::text);
    public static final NetworkKeys NETWORK = new NetworkKeys();
    static final WorkerKeys WORKERS = new WorkerKeys();
    public static final MemoryKeys MEMORY = new MemoryKeys();
    public static final PersistenceKeys PERSISTENCE = new PersistenceKeys();
    static final MapKeys MAPS = new MapKeys();
    private static final Map<ObjectType, BlockKeys> STRUCTURES = structureKeys();
    private static final CpKeys CP = new CpKeys();
    static final ClusterKeys CLUSTER = new ClusterKeys();
    public static final SecurityKeys SECURITY = new SecurityKeys();
    static final UserCodeKeys USER_CODE = new UserCodeKeys();
    private static final ConfigKey<Boolean> NATURAL_EVENT_TYPES = key("properties/hazelcast.map.entry.filtering.natural.event.types", Values::flag);
    private static final ConfigKey<Integer> SHUTDOWN_WAIT_SECONDS = key("properties/hazelcast.graceful.shutdown.max.wait", integer(0, 86400));
    private static final ConfigKey<String> SHUTDOWN_POLICY = key("properties/hazelcast.shutdownhook.policy", oneOf(List.of("GRACEFUL", "TERMINATE")));

    static {
        noEffect("", "instance-name license-key management-center metrics instance-tracking integrity-checker tpc", "");
        noEffect("", "crdt-replication dynamic-configuration local-device sql jet", "");
        unserved("", "queue multimap cache list set");
        noEffect("", "topic", "topics need no settings");
        blocks("reliable-topic/*");
        noEffect("reliable-topic/*/", "read-batch-size topic-overload-policy", "each client takes it from its own configuration");
        noEffect("reliable-topic/*/", "statistics-enabled", "the topic's ringbuffer has the metrics");
        unsupported("reliable-topic/*/", "message-listeners", "remove it, and listen from a client");
        unsupported("reliable-topic/*/", "user-code-namespace", "remove it");
        unserved("", "cardinality-estimator vector-collection");
        unserved("", "executor-service durable-executor-service scheduled-executor-service");
        noEffect("config-replacers/", "fail-if-value-missing", "a variable without a value is always refused");
        noEffect("properties/", "*", "");
        unsupported("config-replacers/", "replacers", "give the values as ${...} variables from the environment");
        unsupported("", "advanced-network", "use 'network': clients and HTTP share one port");
        unsupported("", "listeners", "remove it, and listen from a client");
        noEffect("", "user-code-deployment", "a client that offers classes connects only if they are in user-code.directory");
        unsupported("", "user-code-namespaces", "put the jars in user-code.directory; clients cannot upload code");
        unsupported("", "wan-replication lite-member data-connection external-data-store rest auditlog", "remove it");
        RefusedProperties.ADVICE.forEach((name, advice) -> unsupported("properties/", name, advice));
    }
    // spotless:on

    private Keys() {}

    /** After a mistake each section carries on with a default, so that later mistakes are found too. */
    public static MemberConfig read(Block root) {
        Mode mode = MEMORY.mode(root);
        WorkersConfig workers = WORKERS.read(MEMORY.asksForHomes(mode, root), root);
        SecurityConfig security = SecurityBuilder.build(root);
        return new MemberConfig(
                root.get(CLUSTER_NAME, "dev"),
                SecurityBuilder.guardPeers(NETWORK.read(root), security, root),
                workers,
                MEMORY.read(mode, workers, root),
                PERSISTENCE.read(root),
                MAPS.read(root),
                readBlocks(root),
                CLUSTER.read(root),
                security,
                USER_CODE.read(root),
                root.get(NATURAL_EVENT_TYPES, false),
                root.get(SHUTDOWN_POLICY, "GRACEFUL").equals("GRACEFUL"),
                Duration.ofSeconds(root.get(SHUTDOWN_WAIT_SECONDS, 600)),
                root.application);
    }

    static void write(MemberConfig config, ConfigWriter out) {
        out.put(CLUSTER_NAME, config.clusterName());
        NETWORK.write(config.network(), out);
        WORKERS.write(config.workers(), out);
        MEMORY.write(config.memory(), out);
        PERSISTENCE.write(config.persistence(), out);
        MAPS.write(config.maps(), out);
        config.blocks().forEach((name, block) -> {
            if (CpKeys.TYPES.contains(name.type())) {
                CP.write(name, block, out);
            } else {
                requireNonNull(STRUCTURES.get(name.type())).write(name.name(), block, out);
            }
        });
        CLUSTER.write(config.cluster(), out);
        out.put(SECURITY.section, SecurityWriter.section(config.security()));
        USER_CODE.write(config.userCode(), out);
        out.put(NATURAL_EVENT_TYPES, config.naturalEventTypes());
        out.put(SHUTDOWN_POLICY, config.gracefulShutdown() ? "GRACEFUL" : "TERMINATE");
        out.put(SHUTDOWN_WAIT_SECONDS, config.gracefulShutdownMaxWait().toSeconds());
    }

    static <T> ConfigKey<T> key(String path, Function<Node, T> reader) {
        ConfigKey<T> key = new ConfigKey<>(path, Role.VALUE, reader, "");
        ROOT.add(key);
        return key;
    }

    /** A key whose value may also be written straight after its section's name. */
    static <T> ConfigKey<T> shorthand(String path, Function<Node, T> reader) {
        ConfigKey<T> key = new ConfigKey<>(path, Role.VALUE, reader, "");
        ROOT.add(key).shorthand = key;
        return key;
    }

    /** A section that a file may repeat, under names or in a list. */
    static ConfigKey<Void> blocks(String path) {
        ConfigKey<Void> key = ConfigKey.section(path);
        ROOT.add(key);
        return key;
    }

    static void noEffect(String section, String names, String reason) {
        for (String name : names.split(" ", -1)) {
            ROOT.add(new ConfigKey<>(section + name, Role.NO_EFFECT, null, reason));
        }
    }

    /** For the names of Hazelcast's structures. Those that Filbert serves have their keys already. */
    static void unserved(String section, String names) {
        for (String name : names.split(" ", -1)) {
            if (Structures.TYPES.stream()
                    .noneMatch(served -> served.type().label().equals(name))) {
                noEffect(section, name, "Filbert does not serve it");
            }
        }
    }

    static void unsupported(String section, String names, String advice) {
        for (String name : names.split(" ", -1)) {
            ROOT.add(new ConfigKey<>(section + name, Role.UNSUPPORTED, null, advice));
        }
    }

    private static Map<ObjectType, BlockKeys> structureKeys() {
        Map<ObjectType, BlockKeys> keys = new TreeMap<>();
        for (StructureType structure : Structures.TYPES) {
            if (structure.keys() != null && !CpKeys.TYPES.contains(structure.type())) {
                keys.put(structure.type(), new BlockKeys(structure.type().label(), structure.keys()));
            }
        }
        return keys;
    }

    private static Map<ObjectName, BlockConfig> readBlocks(Block root) {
        Map<ObjectName, BlockConfig> blocks = new TreeMap<>();
        STRUCTURES.forEach((type, keys) ->
                root.blocks(keys.blocks).forEach(block -> blocks.put(type.named(block.name), keys.read(block, root))));
        CP.read(root, blocks);
        return Collections.unmodifiableMap(blocks);
    }
}
