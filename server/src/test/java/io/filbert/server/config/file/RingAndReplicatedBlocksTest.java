package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.catalog.Catalog;
import io.filbert.catalog.CatalogEditor;
import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.Durability;
import io.filbert.catalog.MemberOffer;
import io.filbert.server.catalog.MemberOffers;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.keys.ConfigWriter;
import io.filbert.server.structure.replicated.ReplicatedMapStructure;
import io.filbert.server.structure.ring.RingStructure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RingAndReplicatedBlocksTest {
    @Test
    void bothFormatsGiveTheSameBlocksAndTheyAreWrittenBack() {
        ConfigReader.Result yaml = ConfigReader.read("f.yaml", """
                hazelcast:
                  ringbuffer: {log: {capacity: 10, time-to-live-seconds: 5, backup-count: 2, in-memory-format: BINARY}}
                  reliable-topic: {log: {read-batch-size: 10, topic-overload-policy: BLOCK, statistics-enabled: true}}
                  replicatedmap: {rates: {in-memory-format: OBJECT, async-fillup: true, statistics-enabled: false}}
                """, Map.of());
        ConfigReader.Result xml = ConfigReader.read("f.xml", """
                <hazelcast>
                  <ringbuffer name="log">
                    <capacity>10</capacity><time-to-live-seconds>5</time-to-live-seconds><backup-count>2</backup-count>
                  </ringbuffer>
                  <reliable-topic name="log"><read-batch-size>10</read-batch-size></reliable-topic>
                  <replicatedmap name="rates"><statistics-enabled>false</statistics-enabled></replicatedmap>
                </hazelcast>
                """, Map.of());

        var expected = Map.of(
                RingStructure.TYPE.named("log"),
                new BlockConfig(2, 0, null, true, Durability.SYNCED, Map.of("capacity", 10, "time-to-live-seconds", 5)),
                ReplicatedMapStructure.TYPE.named("rates"),
                new BlockConfig(6, 0, null, false, Durability.SYNCED, Map.of()));
        for (ConfigReader.Result result : List.of(yaml, xml)) {
            assertThat(result.warnings()).isEmpty();
            assertThat(result.config().blocks()).isEqualTo(expected);
            assertThat(Configs.parse(ConfigWriter.toYaml(result.config())).blocks())
                    .isEqualTo(expected);
        }
    }

    @Test
    void aClusterKeepsNoBackupsForReplicatedMapsUntilItHasOne() {
        MemberOffer offer = MemberOffers.of(Configs.parse("filbert: {replicatedmap: {default: {async-fillup: true}}}"));
        CatalogEditor editor = new CatalogEditor(new Catalog(offer).snapshot(), Map.of("member", offer), List.of(), 0);
        assertThat(editor.mostBackups()).isOne();

        editor.execute(new CatalogRequest.Open(ReplicatedMapStructure.TYPE.named("rates"), true));

        assertThat(editor.mostBackups()).isEqualTo(6);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ringbuffer     | ringbuffer-store     | {class-name: a.B}
            ringbuffer     | capacity             | 0
            ringbuffer     | time-to-live-seconds | -1
            reliable-topic | message-listeners    | [a.B]
            replicatedmap  | entry-listeners      | [{class-name: a.B}]
            """)
    void whatWouldBeSilentlyWrongIsRefusedByName(String section, String key, String value) {
        assertThatThrownBy(() -> Configs.parse("filbert: {" + section + ": {x: {" + key + ": " + value + "}}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(section + ".x." + key);
    }
}
