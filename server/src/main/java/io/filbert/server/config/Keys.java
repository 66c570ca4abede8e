package io.filbert.server.config;

import static io.filbert.server.config.Values.integer;
import static io.filbert.server.config.Values.listOf;
import static io.filbert.server.config.Values.oneOf;
import static io.filbert.server.config.Values.size;

import io.filbert.map.Eviction;
import io.filbert.map.MergePolicy;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.server.config.ClusterConfig.GroupType;
import io.filbert.server.config.Key.Role;
import io.filbert.server.config.SplitBrainProtection.ProtectOn;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * The table of every key that a file may hold, one line each. Levels are split by {@code /}, because property names
 * have dots; {@code *} is any name and {@code -} a list item. Defaults and rules that span keys are in
 * {@link ConfigBuilder}.
 */
final class Keys {
    static final long MIN_CAPACITY_BYTES = 16 * Sizes.MIB;
    static final long MAX_CAPACITY_BYTES = 4 * Sizes.TIB;
    static final Key<Void> ROOT = Key.section("");

    private static final Function<Node, Long> SIZE = size(MIN_CAPACITY_BYTES, MAX_CAPACITY_BYTES);
    private static final Function<Node, Integer> BACKUP_COUNT = integer(0, MapConfig.MAX_BACKUP_COUNT);
    private static final String PMEM = "native-memory/persistent-memory/";
    private static final String PROPERTY = "properties/hazelcast.";

    // spotless:off
    static final Key<String> CLUSTER_NAME = key("cluster-name", Values::text);

    static final Key<Integer> PORT = shorthand("network/port/port", integer(0, 65535));
    static final Key<Boolean> AUTO_INCREMENT = key("network/port/auto-increment", Values::flag);
    static final Key<Integer> PORT_COUNT = key("network/port/port-count", integer(1, 65535));
    static final Key<Boolean> INTERFACES_ON = key("network/interfaces/enabled", Values::flag);
    static final Key<List<String>> INTERFACES = shorthand("network/interfaces/interfaces", listOf(BindAddress::checkPattern));
    static final Key<HostPort> PUBLIC_ADDRESS = key("network/public-address", Values::address);
    static final Key<Integer> MAX_CONNECTIONS = key("network/max-connections", integer(1, 1_000_000));
    static final Key<Boolean> TCP_ON = key("network/join/tcp-ip/enabled", Values::flag);
    static final Key<List<HostPort>> MEMBER_LIST = key("network/join/tcp-ip/member-list", listOf(HostPort::parse));
    static final Key<List<HostPort>> MEMBERS = key("network/join/tcp-ip/members", listOf(HostPort::parse));
    static final Key<Boolean> KUBERNETES_ON = key("network/join/kubernetes/enabled", Values::flag);
    static final Key<HostPort> SERVICE_DNS = key("network/join/kubernetes/service-dns", Values::address);
    static final Key<HostPort> SERVICE_NAME = key("network/join/kubernetes/service-name", Values::address);
    static final Key<String> NAMESPACE = key("network/join/kubernetes/namespace", Values::text);
    static final Key<Integer> SERVICE_PORT = key("network/join/kubernetes/service-port", integer(0, 65535));

    static final Key<Integer> WORKER_COUNT = key("workers/count", integer(1, WorkersConfig.MAX_COUNT));
    static final Key<String> AFFINITY = key("workers/affinity", Values::text);

    static final Key<Boolean> NATIVE_ON = key("native-memory/enabled", Values::flag);
    static final Key<Long> CAPACITY = key("native-memory/capacity", SIZE);
    static final Key<Long> OLD_CAPACITY = key("native-memory/size", SIZE);
    static final Key<Boolean> PRE_TOUCH = key("native-memory/pre-touch", Values::flag);
    static final Key<Long> INDEX_CAPACITY = key("native-memory/index-capacity", SIZE);
    static final Key<Path> OLD_DIRECTORY = key("native-memory/persistent-memory-directory", Values::path);
    static final Key<Boolean> PMEM_ON = key(PMEM + "enabled", Values::flag);
    static final Key<Mode> PMEM_MODE = key(PMEM + "mode", oneOf(List.of(Mode.MOUNTED, Mode.SYSTEM_MEMORY)));
    static final Key<Strategy> STRATEGY = key(PMEM + "allocation-strategy", oneOf(List.of(Strategy.values())));
    static final Key<Void> DIRECTORIES = blocks(PMEM + "directories/-");
    static final Key<Path> DIRECTORY = shorthand(PMEM + "directories/-/directory", Values::path);
    static final Key<Integer> NUMA_NODE = key(PMEM + "directories/-/numa-node", integer(-1, 1023));
    static final Key<Long> DIRECTORY_CAPACITY = key(PMEM + "directories/-/capacity", SIZE);

    static final Key<Void> MAPS = blocks("map/*");
    static final Key<String> FORMAT = key("map/*/in-memory-format", oneOf(List.of("BINARY", "OBJECT", "NATIVE")));
    static final Key<Integer> BACKUPS = key("map/*/backup-count", BACKUP_COUNT);
    static final Key<Integer> ASYNC_BACKUPS = key("map/*/async-backup-count", BACKUP_COUNT);
    static final Key<String> PROTECTION_REF = key("map/*/split-brain-protection-ref", Values::text);
    static final Key<MergePolicy> MERGE_POLICY = shorthand("map/*/merge-policy/class-name", Values::mergePolicy);
    static final Key<Integer> TTL_SECONDS = key("map/*/time-to-live-seconds", integer(0, Integer.MAX_VALUE));
    static final Key<Integer> MAX_IDLE_SECONDS = key("map/*/max-idle-seconds", integer(0, Integer.MAX_VALUE));
    static final Key<Eviction.Policy> EVICTION_POLICY = key("map/*/eviction/eviction-policy", oneOf(List.of(Eviction.Policy.values())));
    static final Key<Eviction.Limit> MAX_SIZE_POLICY = key("map/*/eviction/max-size-policy", oneOf(List.of(Eviction.Limit.values())));
    static final Key<Integer> EVICTION_SIZE = key("map/*/eviction/size", integer(0, Integer.MAX_VALUE));
    static final Key<Void> INDEXES = blocks("map/*/indexes/-");
    static final Key<String> INDEX_TYPE = key("map/*/indexes/-/type", oneOf(List.of("SORTED", "HASH", "BITMAP")));
    static final Key<String> INDEX_NAME = key("map/*/indexes/-/name", Values::text);
    static final Key<List<String>> INDEX_ATTRIBUTES = key("map/*/indexes/-/attributes", listOf(text -> text));
    static final Key<Void> EXTRACTORS = blocks("map/*/attributes/*");
    static final Key<String> EXTRACTOR_CLASS = shorthand("map/*/attributes/*/extractor-class-name", Values::text);
    static final Key<Boolean> PER_ENTRY_STATS = key("map/*/per-entry-stats-enabled", Values::flag);
    static final Key<Boolean> STATISTICS = key("map/*/statistics-enabled", Values::flag);

    static final Key<Void> PROTECTIONS = blocks("split-brain-protection/*");
    static final Key<Boolean> PROTECTION_ON = key("split-brain-protection/*/enabled", Values::flag);
    static final Key<Integer> MINIMUM_SIZE = key("split-brain-protection/*/minimum-cluster-size", integer(2, 1000));
    static final Key<ProtectOn> PROTECT_ON = key("split-brain-protection/*/protect-on", oneOf(List.of(ProtectOn.values())));

    static final Key<Boolean> GROUPS_ON = key("partition-group/enabled", Values::flag);
    static final Key<GroupType> GROUP_TYPE = key("partition-group/group-type", oneOf(List.of(GroupType.values())));
    static final Key<Void> ATTRIBUTES = blocks("member-attributes/*");
    static final Key<String> ATTRIBUTE_VALUE = shorthand("member-attributes/*/value", Values::text);

    static final Key<Integer> PARTITION_COUNT = key(PROPERTY + "partition.count", integer(1, 32767));
    static final Key<Integer> NO_HEARTBEAT_SECONDS = key(PROPERTY + "max.no.heartbeat.seconds", integer(1, 86400));
    static final Key<Integer> SHUTDOWN_WAIT_SECONDS = key(PROPERTY + "graceful.shutdown.max.wait", integer(0, 86400));
    static final Key<String> SHUTDOWN_POLICY = key(PROPERTY + "shutdownhook.policy", oneOf(List.of("GRACEFUL", "TERMINATE")));
    static final Key<Boolean> BIND_ANY = key(PROPERTY + "socket.bind.any", Values::flag);
    static final Key<String> THREAD_AFFINITY = key(PROPERTY + "operation.thread.affinity", Values::text);

    static final SecurityKeys SECURITY = new SecurityKeys();
    static final TlsKeys TLS = new TlsKeys();
    static final TierKeys TIERS = new TierKeys();
    static final UserCodeKeys USER_CODE = new UserCodeKeys();

    static {
        noEffect("", "instance-name license-key management-center metrics instance-tracking integrity-checker tpc", "");
        noEffect("", "crdt-replication dynamic-configuration local-device sql jet", "");
        noEffect("", "queue multimap replicatedmap cache list set reliable-topic ringbuffer pn-counter", "Filbert serves maps only");
        noEffect("", "topic", "topics need no settings");
        noEffect("", "flake-id-generator cardinality-estimator vector-collection", "Filbert serves maps only");
        noEffect("", "executor-service durable-executor-service scheduled-executor-service", "Filbert serves maps only");
        noEffect("config-replacers/", "fail-if-value-missing", "a variable without a value is always refused");
        noEffect("network/join/", "auto-detection", "without tcp-ip or kubernetes, a member stays alone and keeps no backups");
        noEffect("map/*/indexes/-/", "bitmap-index-options btree-index", "");
        noEffect("cp-subsystem/", "*", "");
        noEffect("network/", "outbound-ports reuse-address failure-detector memcache-protocol tpc-socket", "");
        noEffect("network/", "rest-api", "the health routes are always on");
        noEffect("network/join/tcp-ip/", "connection-timeout-seconds interface", "");
        noEffect("network/join/kubernetes/", "service-dns-timeout resolve-not-ready-addresses", "");
        noEffect("native-memory/", "allocator-type min-block-size page-size metadata-space-percentage", "the store sizes its own pages");
        noEffect("map/*/", "cache-deserialized-values metadata-policy read-backup-data near-cache merkle-tree", "");
        noEffect("map/*/merge-policy/", "batch-size", "");
        noEffect("member-attributes/*/", "type", "");
        noEffect("properties/", "*", "");

        unsupported("config-replacers/", "replacers", "give the values as ${...} variables from the environment");
        unsupported("", "persistence hot-restart-persistence", "remove it; entries do not outlive the cluster");
        unsupported("", "advanced-network", "use 'network': clients and HTTP share one port");
        unsupported("", "listeners", "remove it, and listen from a client");
        unsupported("", "user-code-deployment user-code-namespaces", "put the jars in user-code.directory; clients cannot upload code");
        unsupported("", "wan-replication lite-member data-connection rest auditlog", "remove it");
        unsupported("cp-subsystem/", "cp-member-count persistence-enabled", "remove it");
        unsupported("network/", "symmetric-encryption socket-interceptor", "use network.ssl and security");
        unsupported("network/", "member-address-provider", "use public-address");
        unsupported("network/join/", "multicast aws gcp azure eureka discovery-strategies", "set enabled: false, and use tcp-ip.member-list or kubernetes.service-dns");
        unsupported("network/join/tcp-ip/", "required-member", "put it in member-list");
        unsupported("network/join/kubernetes/", "service-label-name service-label-value pod-label-name pod-label-value expose-externally", "name a headless service in service-dns");
        unsupported("map/*/eviction/", "comparator-class-name", "use eviction-policy");
        unsupported("map/*/", "map-store entry-listeners partition-lost-listeners partition-strategy", "remove it; a member runs user code for entry processors and queries only");
        unsupported("map/*/", "data-persistence hot-restart", "remove it; entries do not outlive the cluster");
        unsupported("map/*/", "query-caches event-journal tiered-store wan-replication-ref", "remove it");
        unsupported("map/*/", "partition-attributes user-code-namespace", "remove it");
        unsupported("split-brain-protection/*/", "function-class-name listeners probabilistic-split-brain-protection recently-active-split-brain-protection member-count-split-brain-protection", "use minimum-cluster-size alone");
        unsupported("partition-group/", "member-group", "use group-type ZONE_AWARE");
    }
    // spotless:on

    private Keys() {}

    static <T> Key<T> key(String path, Function<Node, T> reader) {
        Key<T> key = new Key<>(path, Role.VALUE, reader, "");
        ROOT.add(key);
        return key;
    }

    /** A key whose value may also be written straight after its section's name. */
    private static <T> Key<T> shorthand(String path, Function<Node, T> reader) {
        Key<T> key = new Key<>(path, Role.VALUE, reader, "");
        ROOT.add(key).shorthand = key;
        return key;
    }

    /** A section that a file may repeat, under names or in a list. */
    static Key<Void> blocks(String path) {
        Key<Void> key = Key.section(path);
        ROOT.add(key);
        return key;
    }

    static void noEffect(String section, String names, String reason) {
        for (String name : names.split(" ", -1)) {
            ROOT.add(new Key<>(section + name, Role.NO_EFFECT, null, reason));
        }
    }

    static void unsupported(String section, String names, String advice) {
        for (String name : names.split(" ", -1)) {
            ROOT.add(new Key<>(section + name, Role.UNSUPPORTED, null, advice));
        }
    }
}
