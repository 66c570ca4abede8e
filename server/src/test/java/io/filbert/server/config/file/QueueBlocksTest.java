package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.filbert.catalog.Durability;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.keys.ConfigWriter;
import io.filbert.server.structure.queue.QueueStructure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueBlocksTest {
    @Test
    void bothFormatsGiveTheSameBlockAndItIsWrittenBack() {
        ConfigReader.Result yaml = ConfigReader.read("f.yaml", """
                hazelcast:
                  queue:
                    jobs-*: {max-size: 10, backup-count: 2, statistics-enabled: false, empty-queue-ttl: -1,
                             merge-policy: {batch-size: 100, class-name: PutIfAbsentMergePolicy}}
                """, Map.of());
        ConfigReader.Result xml = ConfigReader.read("f.xml", """
                <hazelcast><queue name="jobs-*">
                  <max-size>10</max-size><backup-count>2</backup-count><statistics-enabled>false</statistics-enabled>
                  <merge-policy batch-size="100">com.hazelcast.spi.merge.PutIfAbsentMergePolicy</merge-policy>
                </queue></hazelcast>
                """, Map.of());
        var expected = Map.of(
                QueueStructure.TYPE.named("jobs-*"),
                new BlockConfig(2, 0, null, false, Durability.SYNCED, Map.of("max-size", 10)));

        for (ConfigReader.Result result : List.of(yaml, xml)) {
            assertThat(result.warnings()).isEmpty();
            assertThat(result.config().blocks()).isEqualTo(expected);
            assertThat(Configs.parse(ConfigWriter.toYaml(result.config())).blocks())
                    .isEqualTo(expected);
        }
    }

    @Test
    void theOtherCollectionsHaveBlocksToo() {
        ConfigReader.Result yaml = ConfigReader.read("f.yaml", """
                hazelcast:
                  set: {s: {max-size: 5}}
                  list: {l: {backup-count: 2}}
                  multimap: {m: {value-collection-type: LIST, binary: true}}
                """, Map.of());
        ConfigReader.Result xml = ConfigReader.read("f.xml", """
                <hazelcast>
                  <set name="s"><max-size>5</max-size></set>
                  <list name="l"><backup-count>2</backup-count></list>
                  <multimap name="m"><value-collection-type>LIST</value-collection-type><binary>true</binary></multimap>
                </hazelcast>
                """, Map.of());

        for (ConfigReader.Result result : List.of(yaml, xml)) {
            assertThat(result.warnings()).isEmpty();
            assertThat(result.config().blocks().values())
                    .extracting(BlockConfig::backupCount, BlockConfig::numbers)
                    .containsExactlyInAnyOrder(
                            tuple(1, Map.of("max-size", 5)),
                            tuple(2, Map.of()),
                            tuple(1, Map.of("value-collection-type", 1)));
            assertThat(Configs.parse(ConfigWriter.toYaml(result.config())).blocks())
                    .isEqualTo(result.config().blocks());
        }
        assertThatThrownBy(() -> Configs.parse("filbert: {multimap: {m: {value-collection-type: BAG}}}"))
                .hasMessageContaining("multimap.m.value-collection-type");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queue-store | {class-name: a.B}
            priority-comparator-class-name | a.B
            item-listeners | [{class-name: a.B}]
            max-size | -1
            split-brain-protection-ref | absent
            """)
    void whatWouldBeSilentlyWrongIsRefusedByName(String key, String value) {
        assertThatThrownBy(() -> Configs.parse("filbert: {queue: {q: {" + key + ": " + value + "}}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("queue.q." + key);
    }
}
