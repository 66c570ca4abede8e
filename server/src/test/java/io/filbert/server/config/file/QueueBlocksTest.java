package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queue-store | {class-name: a.B}
            priority-comparator-class-name | a.B
            item-listeners | [{class-name: a.B}]
            empty-queue-ttl | 0
            max-size | -1
            split-brain-protection-ref | absent
            """)
    void whatWouldBeSilentlyWrongIsRefusedByName(String key, String value) {
        assertThatThrownBy(() -> Configs.parse("filbert: {queue: {q: {" + key + ": " + value + "}}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("queue.q." + key);
    }
}
