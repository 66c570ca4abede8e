package io.filbert.server.config.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.protocol.HostPort;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.NetworkConfig;
import io.filbert.server.config.keys.ConfigWriter;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a file that was written for Hazelcast may bring along: imports, variables and overrides. */
class ExistingFilesTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(
            strings = {"hazelcast-default.yaml", "hazelcast-default-assembly.yaml", "hazelcast-docker-assembly.yaml"})
    void theFilesThatHazelcastShipsLoad(String name) throws IOException {
        ConfigReader.Result result = ConfigReader.read(name, resource(name), Map.of());

        assertThat(Configs.blockOf(result.config().maps(), "any")).isEqualTo(MapConfig.DEFAULT);
        assertThat(result.warnings()).allMatch(line -> line.contains("has no effect"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hazelcast-default.yaml", "hazelcast-default.xml"})
    void hazelcastsDefaultsGetNoWarning(String name) throws IOException {
        assertThat(ConfigReader.read(name, resource(name), Map.of()).warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hazelcast-default", "hazelcast-default-assembly", "hazelcast-docker-assembly"})
    void hazelcastsXmlMeansTheSameAsItsYaml(String name) throws IOException {
        assertThat(ConfigWriter.toYaml(Configs.parse(resource(name + ".xml"))))
                .isEqualTo(ConfigWriter.toYaml(Configs.parse(resource(name + ".yaml"))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hazelcast-full-example.yaml", "hazelcast-full-example.xml"})
    void everyKeyOfHazelcastsFullExampleIsKnown(String name) throws IOException {
        String text = resource(name).replace("<security enabled=\"false\"", "<security enabled=\"true\"");

        assertThatThrownBy(() -> ConfigReader.read("full", text, Map.of()))
                .hasMessageNotContaining("<")
                .hasMessageContaining("query-caches: not supported")
                .hasMessageNotContaining("unknown key")
                .hasMessageNotContaining("expected");
    }

    @ParameterizedTest
    @CsvSource({
        "hazelcast.initial.min.cluster.size, 1, 3",
        "hazelcast.query.result.size.limit, -1, 100000",
        "hazelcast.internal.map.expiration.cleanup.enabled, true, false",
        "hazelcast.discovery.public.ip.enabled, false, true"
    })
    void aPropertyThatChangesResultsIsRefusedUnlessItChangesNothing(String name, String harmless, String other) {
        String yaml = "hazelcast: {properties: {" + name + ": %s}}";

        assertThat(ConfigReader.read("f", yaml.formatted(harmless), Map.of(name, harmless))
                        .warnings())
                .isEmpty();
        assertThatThrownBy(() -> ConfigReader.read("f", yaml.formatted(other), Map.of()))
                .hasMessageContaining(name + ": not supported");
        assertThatThrownBy(() -> ConfigReader.read("f", "hazelcast:", Map.of(name, other)))
                .hasMessageStartingWith("-D" + name + ": not supported");
    }

    @Test
    void hazelcastsOtherWaysToSetAKeyWork() throws IOException {
        ConfigReader.Result result = read(
                "hazelcast: {network: {join: {kubernetes: {enabled: true}}}}",
                Map.of("hazelcast.member.attribute.Rack", "7", "hazelcast.kubernetes.service-port", "5801"),
                Map.of("HAZELCAST_KUBERNETES_SERVICE_DNS", "grid.test"));

        assertThat(result.warnings()).isEmpty();
        assertThat(result.config().cluster().attributes()).containsEntry("Rack", "7");
        assertThat(ConfigWriter.toYaml(result.config())).contains("service-dns: grid.test", "service-port: 5801");
    }

    @Test
    void importsAreMergedAndVariablesFilledIn() throws IOException {
        write(
                "maps.yaml",
                "hazelcast:\n  cluster-name: shop\n  map:\n    ${prefix}*: {backup-count: \"${backups}\"}\n  import: more.yaml");
        write("more.yaml", "hazelcast: {map: {b: {backup-count: 3}}, network: {join: {tcp-ip: {member-list: [b]}}}}");
        String main =
                "hazelcast:\n  import: [\"classpath:${file}\"]\n  cluster-name: shop\n  network: {join: {tcp-ip: {member-list: [a]}}}";

        MemberConfig config = read(
                        main, Map.of("backups", "2", "file", "maps.yaml"), Map.of("backups", "0", "prefix", "a: #"))
                .config();

        assertThat(Configs.blockOf(config.maps(), "a: #1").backupCount()).isEqualTo(2);
        assertThat(Configs.blockOf(config.maps(), "b").backupCount()).isEqualTo(3);
        assertThat(config.network().members()).extracting(HostPort::host).containsExactly("a", "b");
    }

    @Test
    void aMistakeInAnImportNamesThatFile() throws IOException {
        write(
                "other.yaml",
                "hazelcast:\n  cluster-name: b\n  network: {prot: 1}\n  import: [other.yaml, missing.yaml]");

        assertThatThrownBy(() -> read("hazelcast:\n  cluster-name: a\n  import: other.yaml", Map.of(), Map.of()))
                .hasMessageContainingAll(
                        "other.yaml:2: cluster-name: has another value at " + directory.resolve("main.yaml") + ":2",
                        "other.yaml:3: network.prot: unknown key; did you mean 'port'?",
                        "imported twice",
                        "missing.yaml: no such file");
    }

    @Test
    void overridesBeatTheFile() throws IOException {
        String yaml =
                "hazelcast: {cluster-name: a, network: {port: 6000}, native-memory: {size: 1G}, map: {userTokens: {backup-count: 0}}}";
        Map<String, String> environment = Map.of(
                "HZ_CLUSTERNAME",
                "b",
                "HZ_MAP_USERTOKENS_BACKUPCOUNT",
                "2",
                "HZ_MAP_CARTS_TIMETOLIVESECONDS",
                "5",
                "HZ_NATIVEMEMORY_CAPACITY_UNIT",
                "MEGABYTES",
                "HZ_NATIVEMEMORY_CAPACITY_VALUE",
                "64",
                "FILBERT_NETWORK_JOIN_TCPIP_MEMBERS",
                "a, b",
                "FILBERT_PROPERTIES_HAZELCAST_PARTITION_COUNT",
                "7",
                "HZ_LICENSE_KEY",
                "x",
                "FILBERT_PORT",
                "tcp://10.0.0.1:5701",
                "HZ_NETWROK_PORT",
                "1");

        ConfigReader.Result result = read(yaml, Map.of("hz.network.port.auto-increment", "false"), environment);

        MemberConfig config = result.config();
        assertThat(config.clusterName()).isEqualTo("b");
        assertThat(config.network()).returns(6000, NetworkConfig::port).returns(1, NetworkConfig::portCount);
        assertThat(config.network().members()).hasSize(2);
        assertThat(config.memory().heap().capacityBytes()).isEqualTo(64 << 20);
        assertThat(Configs.blockOf(config.maps(), "userTokens").backupCount()).isEqualTo(2);
        assertThat(Configs.blockOf(config.maps(), "carts").timeToLive()).hasSeconds(5);
        assertThat(config.cluster().partitionCount()).isEqualTo(7);
        assertThat(result.warnings()).hasSize(2).anyMatch(line -> line.startsWith("HZ_NETWROK_PORT: "));
    }

    @Test
    void whatIsOffOrOverriddenIsNotRead() throws IOException {
        String yaml =
                "hazelcast: {network: {join: {kubernetes: {enabled: false, service-dns: '${no}'}, tcp-ip: {member-list: [a]}}}}";

        MemberConfig config = read(yaml, Map.of(), Map.of("HZ_NETWORK_JOIN_TCPIP_MEMBERS", "b"))
                .config();

        assertThat(config.network().members()).extracting(HostPort::host).containsExactly("b");
        assertThat(config.cautions(InetAddress.getLoopbackAddress()))
                .singleElement()
                .asString()
                .contains("loopback only");
    }

    @Test
    void mistakesComeWithTheWarnings() {
        assertThatThrownBy(() ->
                        read("hazelcast: {license-key: x, map: {'${prefix}*': {backup-count: 2}}}", Map.of(), Map.of()))
                .hasMessageContainingAll("a variable in this key has no value", "license-key: has no effect");
    }

    @Test
    void anUnderscoreMayStandForADash() throws IOException {
        ConfigReader.Result result = read(
                "filbert:",
                Map.of(),
                Map.of(
                        "FILBERT_NETWORK_JOIN_TCP_IP_MEMBER_LIST", "10.0.0.1:5701",
                        "FILBERT_MAP_CARTS_BACKUP_COUNT", "2",
                        "FILBERT_SECURITY_PASSWORD", "a",
                        "FILBERT_SECURITY_MEMBER_PASSWORD", "b"));

        assertThat(result.warnings()).isEmpty();
        assertThat(ConfigWriter.toYaml(result.config()))
                .contains("- 10.0.0.1:5701", "carts:", "backup-count: 2", "username: member");
    }

    @Test
    void theNativeByteOrderIsHonoured() {
        String yaml = "hazelcast: {user-code: {directory: '" + directory
                + "'}, serialization: {use-native-byte-order: true}}";

        assertThat(ConfigWriter.toYaml(Configs.parse(yaml))).contains("byte-order: " + ByteOrder.nativeOrder());
    }

    @Test
    void aWrongOverrideIsRefusedByItsName() {
        Map<String, String> environment =
                Map.of("HZ_CLUSTERNAME", "a", "HZ_NETWORK_PORT_PORT", "x", "HZ_NETWORK_JOIN_AWS_ENABLED", "true");

        assertThatThrownBy(() -> read("filbert:", Map.of("hz.cluster-name", "b"), environment))
                .hasMessageContainingAll(
                        "-Dhz.cluster-name: sets the same key as HZ_CLUSTERNAME",
                        "HZ_NETWORK_PORT_PORT: network.port.port: 'x'",
                        "HZ_NETWORK_JOIN_AWS_ENABLED: network.join.aws: not supported");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,hunter2",
                "*hunter2",
                "[hunter2]",
                "{hunter2: 1}",
                "\"${hunter2}\"",
                "a: hunter2",
                "\"hunter2\\q\""
            })
    void noMistakeQuotesAPassword(String password) {
        for (String yaml : List.of(
                "security: {realms: [{name: a, identity: {username-password: {username: u, password: %s}}}]}",
                "network: {ssl: {properties: {keyStore: a, keyStorePassword: %s}}}")) {
            assertThatThrownBy(() -> read("filbert:\n  " + yaml.formatted(password), Map.of(), Map.of()))
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void theDistributionsFileIsValidWithEverythingOnAndPrintsNoSecret() throws IOException {
        String yaml = Files.readString(Path.of("src/main/dist/conf/filbert.yaml"));
        Map<String, String> passwords =
                Map.of("APP_PASSWORD", "hunter2", "OPS_PASSWORD", "hunter2${", "MEMBER_PASSWORD", "hunter2m");
        int security = yaml.indexOf("  # security:");

        ConfigReader.Result on = read(
                yaml.substring(0, security).replace("enabled: false", "enabled: true")
                        + yaml.substring(security).replaceAll("(?m)^  # ", "  "),
                Map.of("hz.network.ssl.properties.keyPassword", "hunter2"),
                passwords);

        assertThat(read(yaml, Map.of(), Map.of()).warnings()).isEmpty();
        assertThat(on.warnings()).isEmpty();
        assertThat(read(
                                yaml,
                                Map.of(),
                                Map.of("FILBERT_SECURITY_PASSWORD", "a", "FILBERT_SECURITY_MEMBERPASSWORD", "b"))
                        .config()
                        .security()
                        .enabled())
                .isTrue();
        assertThat(ConfigWriter.toYaml(on.config()) + on)
                .contains("keyPassword", "username: ops")
                .doesNotContain("hunter2");
    }

    private ConfigReader.Result read(String yaml, Map<String, String> properties, Map<String, String> environment)
            throws IOException {
        return ConfigReader.read(write("main.yaml", yaml), properties, environment);
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
