package io.filbert.server.config.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.catalog.Durability;
import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import io.filbert.memory.HeapSpec;
import io.filbert.memory.HeapSpec.Directory;
import io.filbert.memory.HeapSpec.Mode;
import io.filbert.memory.HeapSpec.Strategy;
import io.filbert.protocol.HostPort;
import io.filbert.server.config.ClusterConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MapConfigs;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.config.SplitBrainProtection.ProtectOn;
import io.filbert.server.config.keys.ConfigWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What valid files mean. */
public class ConfigReaderTest {
    static final String EVERY_FEATURE = resource("/config/every-feature.yaml");

    @TempDir
    Path directory;

    @Test
    void defaults() {
        MemberConfig config = Configs.defaults();

        assertThat(config.clusterName()).isEqualTo("dev");
        assertThat(config.network().port()).isEqualTo(5701);
        assertThat(config.network().portCount()).isEqualTo(100);
        assertThat(config.network().bindAddress().isLoopbackAddress()).isTrue();
        assertThat(config.workers().count()).isEqualTo(Runtime.getRuntime().availableProcessors());
        assertThat(config.workers().haveHomes()).isFalse();
        assertThat(config.memory().heap().mode()).isEqualTo(Mode.DRAM);
        assertThat(Configs.blockOf(config.maps(), "any")).isEqualTo(MapConfig.DEFAULT);
        assertThat(config.cluster().partitionCount()).isEqualTo(271);
        assertThat(config.cluster().maxNoHeartbeat()).hasSeconds(10);
        assertThat(config.cluster().groupType()).isEqualTo(ClusterConfig.GroupType.PER_MEMBER);
        assertThat(config.gracefulShutdown()).isTrue();
    }

    @Test
    void readsEveryFeature() {
        ConfigReader.Result result = ConfigReader.read("f", EVERY_FEATURE, Map.of());
        MemberConfig config = result.config();

        assertThat(result.warnings()).isEmpty();
        assertThat(config.clusterName()).isEqualTo("café");
        assertThat(config.network())
                .isEqualTo(new NetworkConfig(
                        5801,
                        10,
                        List.of("127.0.0.1"),
                        null,
                        new HostPort("grid-1.example.com", 15801),
                        List.of(new HostPort("127.0.0.1", 0), new HostPort("::1", 5802)),
                        3,
                        null,
                        null,
                        false,
                        false,
                        null,
                        null));
        assertThat(config.workers().count()).isEqualTo(2);
        assertThat(config.workers().haveHomes()).isTrue();
        assertThat(config.memory().indexCapacityBytes()).isEqualTo(64L << 20);
        assertThat(config.memory().heap())
                .isEqualTo(new HeapSpec(
                        Mode.MOUNTED,
                        1536L << 20,
                        Strategy.NUMA_AWARE,
                        List.of(
                                new Directory(Path.of("/mnt/pmem0"), 0, 0),
                                new Directory(Path.of("/mnt/pmem1"), 1, 150L << 20))));
        assertThat(Configs.blockOf(config.maps(), "other").backupCount()).isEqualTo(2);
        assertThat(Configs.blockOf(config.maps(), "cache.a"))
                .isEqualTo(new MapConfig(
                        0,
                        1,
                        new SplitBrainProtection("majority", 3, ProtectOn.WRITE),
                        MergePolicy.PASS_THROUGH,
                        false,
                        Duration.ZERO,
                        Duration.ZERO,
                        false,
                        Eviction.NONE,
                        List.of(),
                        Map.of(),
                        false,
                        Durability.SYNCED,
                        null,
                        List.of()));
        assertThat(config.cluster().attributes()).containsEntry(config.cluster().groupType().attribute, "east");
        assertThat(config.cluster().partitionCount()).isEqualTo(1999);
        assertThat(config.cluster().maxNoHeartbeat()).hasSeconds(4);
        assertThat(config.gracefulShutdown()).isFalse();
        assertThat(config.gracefulShutdownMaxWait()).isEqualTo(Duration.ofSeconds(30));
    }

    @Test
    void effectiveSettingsReadBackTheSame() {
        MemberConfig config = Configs.parse(EVERY_FEATURE);

        MemberConfig again = Configs.parse(ConfigWriter.toYaml(config));

        assertThat(again)
                .usingRecursiveComparison()
                .ignoringFields("network.members")
                .isEqualTo(config);
        assertThat(again.network().seeds()).isEqualTo(config.network().seeds());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    capacity: 4 GB                          | 4096
                    capacity: 4g                            | 4096
                    capacity: 1.5 GiB                       | 1536
                    capacity: "16777216"                    | 16
                    capacity: 4 TB                          | 4194304
                    size: {unit: megabytes, value: "512"}   | 512
                    capacity: {value: 2, unit: GIGABYTES}   | 2048
                    persistent-memory: {directories: [{directory: /a, capacity: 1G}, {directory: /b, capacity: 2G}]} | 3072
                    """)
    void capacity(String line, long mebibytes) {
        assertThat(parse("native-memory: {" + line + "}").memory().heap().capacityBytes())
                .isEqualTo(mebibytes << 20);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    ''             | directories: [{directory: /a, numa-node: 0}]         | MOUNTED       | ROUND_ROBIN | none
                    affinity: numa | directories: [{directory: /a, numa-node: 0}]         | MOUNTED       | NUMA_AWARE  | numa
                    affinity: numa | directories: [{directory: /a, numa-node: 0}, /b]     | MOUNTED       | ROUND_ROBIN | numa
                    ''             | directories: [/a], allocation-strategy: numa-aware   | MOUNTED       | NUMA_AWARE  | numa
                    affinity: NUMA | mode: SYSTEM_MEMORY                                  | SYSTEM_MEMORY | NUMA_AWARE  | numa
                    ''             | mode: SYSTEM_MEMORY                                  | SYSTEM_MEMORY | ROUND_ROBIN | none
                    ''             | enabled: false, directories: [/a]                    | DRAM          | ROUND_ROBIN | none
                    """)
    void modeAndStrategy(String workers, String pmem, Mode mode, Strategy strategy, String affinity) {
        MemberConfig config = parse("workers: {" + workers + "}, native-memory: {persistent-memory: {" + pmem + "}}");

        assertThat(config.memory().heap().mode()).isEqualTo(mode);
        assertThat(config.memory().heap().strategy()).isEqualTo(strategy);
        assertThat(config.workers().affinity()).isEqualTo(affinity);
    }

    @Test
    void theOldSingleDirectorySwitchesPersistentMemoryOn() {
        HeapSpec memory = parse("native-memory: {persistent-memory-directory: /a}")
                .memory()
                .heap();

        assertThat(memory.mode()).isEqualTo(Mode.MOUNTED);
        assertThat(memory.directories()).containsExactly(new Directory(Path.of("/a"), -1, 0));
    }

    @Test
    void systemPropertiesBeatTheFile() {
        int cpu = Affinity.allowedCpus().stream().min().orElseThrow();
        MemberConfig config = ConfigReader.read(
                        "f",
                        "filbert: {workers: {affinity: numa}, properties: {hazelcast.partition.count: 7}}",
                        Map.of(
                                "hazelcast.partition.count",
                                "11",
                                "hazelcast.operation.thread.affinity",
                                "[" + cpu + "]:6"))
                .config();

        assertThat(config.cluster().partitionCount()).isEqualTo(11);
        assertThat(config.workers().placement())
                .hasSize(6)
                .allMatch(worker -> worker.cpus().equals(CpuSet.of(cpu)));
    }

    @Test
    void anchorsAndMergeKeysWork() {
        MapConfigs maps = parse("map: {a: &a {backup-count: 3}, b: *a, c: {<<: *a, async-backup-count: 1}}")
                .maps();

        assertThat(Configs.blockOf(maps, "b").backupCount()).isEqualTo(3);
        assertThat(Configs.blockOf(maps, "c").backupCount()).isEqualTo(3);
    }

    @Test
    void featuresThatAreSwitchedOffPassInSilence() {
        String yaml = """
                hazelcast:
                  security: {enabled: false, realms: [a]}
                  cp-subsystem: {cp-member-count: 0}
                  network:
                    ssl: {enabled: FALSE}
                    join: {auto-detection: {enabled: false}, kubernetes: {enabled: false, service-name: a}}
                  map:
                    a: {time-to-live-seconds: 0, indexes: [], eviction: {eviction-policy: NONE, size: 0}}
                    b:
                """;

        assertThat(ConfigReader.read("f", yaml, Map.of()).warnings()).isEmpty();
    }

    @Test
    void aMemberWithEveryJoinSwitchedOffStaysAlone() {
        String yaml = "hazelcast: {network: {join: {auto-detection: {enabled: false}}}}";

        assertThat(ConfigReader.read("f", yaml, Map.of()).config().network().standalone())
                .isTrue();
    }

    @Test
    void harmlessKeysGetOneLineEach() {
        String yaml = """
                hazelcast:
                  native-memory:
                    allocator-type: STANDARD
                  executor-service:
                    default: {pool-size: 9, queue-capacity: 1}
                  properties:
                    hazelcast.logging.type: slf4j
                """;

        assertThat(ConfigReader.read("f", yaml, Map.of()).warnings())
                .containsExactly(
                        "f:3: native-memory.allocator-type: has no effect: the store sizes its own pages",
                        "f:4: executor-service: has no effect: Filbert does not serve it",
                        "f:7: properties.hazelcast.logging.type: has no effect");
    }

    @Test
    void filesAsEditorsSaveThemMeanTheSame() throws IOException {
        String yaml = "filbert:\n  cluster-name: café\n";
        MemberConfig clean = Configs.parse(yaml);

        assertThat(readBytes(("\uFEFF" + yaml.replace("\n", "\r\n")).getBytes(UTF_8)))
                .isEqualTo(clean);
        assertThat(readBytes(yaml.getBytes(UTF_16))).isEqualTo(clean);
        assertThatThrownBy(() -> readBytes(yaml.getBytes(ISO_8859_1)))
                .hasMessageEndingWith("not UTF-8 text; save it as UTF-8");
    }

    @Test
    void findsTheFileInTheWorkingDirectory() throws IOException {
        assertThat(ConfigReader.find(directory, Map.of())).isNull();
        Path hazelcast = Files.createFile(directory.resolve("hazelcast.yaml"));
        assertThat(ConfigReader.find(directory, Map.of())).isEqualTo(hazelcast);
        Path filbert = Files.createFile(directory.resolve("filbert.yaml"));
        assertThat(ConfigReader.find(directory, Map.of())).isEqualTo(filbert);
        assertThat(ConfigReader.find(directory, Map.of("hazelcast.config", "/etc/a.yaml")))
                .isEqualTo(Path.of("/etc/a.yaml"));
    }

    private MemberConfig readBytes(byte[] bytes) throws IOException {
        return ConfigReader.read(Files.write(directory.resolve("a.yaml"), bytes), Map.of(), Map.of())
                .config();
    }

    public static MemberConfig parse(String keys) {
        return Configs.parse("filbert: {" + keys + "}");
    }

    private static String resource(String name) {
        try (InputStream in = ConfigReaderTest.class.getResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
