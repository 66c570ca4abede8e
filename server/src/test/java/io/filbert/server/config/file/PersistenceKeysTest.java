package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.catalog.Agreement;
import io.filbert.catalog.Catalog;
import io.filbert.catalog.Durability;
import io.filbert.catalog.MemberOffer;
import io.filbert.map.Maps;
import io.filbert.server.catalog.MemberOffers;
import io.filbert.server.catalog.PendingSettings;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.PersistenceConfig;
import io.filbert.server.config.PersistenceConfig.RecoveryPolicy;
import io.filbert.server.config.keys.ConfigWriter;
import io.filbert.server.structure.queue.QueueStructure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PersistenceKeysTest {
    private static final String YAML = """
            hazelcast:
              persistence:
                enabled: true
                base-dir: /var/lib/grid
                rebalance-delay-seconds: 60
                cluster-data-recovery-policy: PARTIAL_RECOVERY_MOST_RECENT
                validation-timeout-seconds: 30
                parallelism: 1
                data-load-timeout-seconds: 900
                encryption-at-rest: {enabled: false, algorithm: AES}
              map:
                "cache.*": {data-persistence: {enabled: false}}
                metrics: {data-persistence: {enabled: true, fsync: false}}
                orders: {data-persistence: {enabled: true}}
              queue:
                jobs: {data-persistence: {fsync: false}}
            """;

    private static final String XML = """
            <hazelcast>
              <persistence enabled="true">
                <base-dir>/var/lib/grid</base-dir>
                <rebalance-delay-seconds>60</rebalance-delay-seconds>
                <cluster-data-recovery-policy>PARTIAL_RECOVERY_MOST_RECENT</cluster-data-recovery-policy>
                <validation-timeout-seconds>30</validation-timeout-seconds>
                <encryption-at-rest enabled="false"><algorithm>AES</algorithm></encryption-at-rest>
              </persistence>
              <map name="cache.*"><data-persistence enabled="false"><fsync>true</fsync></data-persistence></map>
              <map name="metrics"><data-persistence enabled="true"><fsync>false</fsync></data-persistence></map>
              <map name="orders"><data-persistence enabled="true"/></map>
              <queue name="jobs"><data-persistence><fsync>false</fsync></data-persistence></queue>
            </hazelcast>
            """;

    @Test
    void everySpellingGivesTheSameSettingsAndTheyAreWrittenBack() {
        for (String text : List.of(YAML, XML, older(YAML), older(XML))) {
            ConfigReader.Result result = ConfigReader.read(text.startsWith("<") ? "f.xml" : "f.yaml", text, Map.of());
            assertThat(result.warnings()).isEmpty();
            for (MemberConfig config : List.of(result.config(), Configs.parse(ConfigWriter.toYaml(result.config())))) {
                assertThat(config.persistence())
                        .isEqualTo(new PersistenceConfig(
                                Path.of("/var/lib/grid"),
                                Duration.ofSeconds(60),
                                RecoveryPolicy.PARTIAL_RECOVERY_MOST_RECENT,
                                Duration.ofSeconds(30)));
                assertThat(List.of("cache.a", "metrics", "orders", "other"))
                        .map(name -> Configs.blockOf(config.maps(), name).durability())
                        .containsExactly(Durability.NONE, Durability.WRITTEN, Durability.SYNCED, Durability.SYNCED);
                assertThat(config.blocks()
                                .get(QueueStructure.TYPE.named("jobs"))
                                .durability())
                        .isEqualTo(Durability.WRITTEN);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                                          |
            persistence: false                                                          |
            persistence: {enabled: false, backup-dir: b, base-dir: a}                   |
            persistence: true                                                           | persistence
            persistence: {rebalance-delay-seconds: 5}                                   | persistence
            hot-restart-persistence: {enabled: true}                                    | hot-restart
            persistence: {enabled: false}, hot-restart-persistence: {base-dir: old}     | old
            persistence: {base-dir: new}, hot-restart-persistence: {enabled: false}     | new
            """)
    void whenItIsOnAndWhere(String keys, String directory) {
        ConfigReader.Result result = ConfigReader.read("f.yaml", "filbert: {" + keys + "}", Map.of());
        PersistenceConfig config = result.config().persistence();

        assertThat(result.warnings()).isEmpty();
        assertThat(config == null ? null : config.baseDir())
                .isEqualTo(directory == null ? null : Path.of(directory).toAbsolutePath());
    }

    @ParameterizedTest
    @CsvSource({
        "backup-dir, b",
        "parallelism, 4",
        "data-load-timeout-seconds, 10",
        "validation-timeout-seconds, 10",
        "auto-remove-stale-data, true",
        "auto-remove-stale-data, false"
    })
    void whatIsNotHonouredIsWarnedOfByName(String key, String value) {
        String text = "filbert: {persistence: {enabled: true, " + key + ": " + value + "}}";

        assertThat(ConfigReader.read("f.yaml", text, Map.of()).warnings())
                .singleElement()
                .asString()
                .contains("persistence." + key, "has no effect");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            persistence: {enabled: true, encryption-at-rest: {enabled: true}}             | persistence.encryption-at-rest: not supported
            hot-restart-persistence: {enabled: true, encryption-at-rest: {enabled: true}} | encryption-at-rest: not supported
            persistence: {cluster-data-recovery-policy: SOME}                             | FULL_RECOVERY_ONLY
            persistence: {rebalance-delay-seconds: -1}                                    | persistence.rebalance-delay-seconds
            map: {a: {data-persistence: {enabled: true}}}                                 | this member stores nothing
            map: {a: {hot-restart: {enabled: true}}}                                      | this member stores nothing
            """)
    void whatWouldBeSilentlyWrongIsRefused(String keys, String message) {
        assertThatThrownBy(() -> Configs.parse("filbert: {" + keys + "}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void theDirectoryIsCheckedWithoutBeingCreated(@TempDir Path parent) throws IOException {
        Path missing = parent.resolve("a/b");
        assertThat(readWithDirectory(missing).persistence().baseDir())
                .isEqualTo(missing)
                .doesNotExist();

        Files.createFile(parent.resolve("a"));
        assertThatThrownBy(() -> readWithDirectory(missing))
                .hasMessageContaining(
                        missing + " cannot be created, as " + parent.resolve("a") + " is not a directory");
    }

    @Test
    void membersAgreeWhetherOrNotTheyStoreButNotIfTheirBlocksDiffer() {
        MemberOffer plain = offer("map: {a: {backup-count: 1}}");
        assertThat(offer("persistence: true, map: {a: {data-persistence: true}}")
                        .configuration())
                .isEqualTo(plain.configuration());

        var pending = new PendingSettings(plain.configuration());
        MemberOffer other = offer("map: {a: {data-persistence: {fsync: false}}}");
        pending.update(new Agreement(plain, Map.of("m", other.configuration())), true);
        assertThat(pending.differences())
                .containsExactly(new PendingSettings.Difference("m", "map.a.data-persistence.fsync", "false", "true"));
    }

    @ParameterizedTest
    @CsvSource({
        "orders, SYNCED",
        "cache.a, NONE",
        "cache.*, NONE",
        "metrics, WRITTEN",
        "cache.x*, SYNCED",
        "default, SYNCED"
    })
    void anAddedBlockThatSaysNothingLosesNoDurability(String name, Durability expected) {
        var catalog = new Catalog(offer("""
                map: {cache.*: {data-persistence: false}, d*: {data-persistence: false},
                      metrics: {data-persistence: {fsync: false}}}"""));

        assertThat(catalog.durabilityOfAdded(Maps.TYPE.named(name))).isEqualTo(expected);
    }

    private static MemberOffer offer(String keys) {
        return MemberOffers.of(Configs.parse("filbert: {" + keys + "}"));
    }

    private static MemberConfig readWithDirectory(Path directory) {
        return ConfigReader.read(null, Map.of(), Map.of("FILBERT_PERSISTENCE_BASEDIR", directory.toString()))
                .config();
    }

    private static String older(String text) {
        return text.replace("data-persistence", "hot-restart").replace("persistence", "hot-restart-persistence");
    }
}
