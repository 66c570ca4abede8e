package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectName;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.keys.ConfigWriter;
import io.filbert.server.structure.counter.PnCounterStructure;
import io.filbert.server.structure.cp.AtomicLongStructure;
import io.filbert.server.structure.cp.FencedLockStructure;
import io.filbert.server.structure.cp.GroupStructure;
import io.filbert.server.structure.cp.SemaphoreStructure;
import io.filbert.server.structure.flake.FlakeIdStructure;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The blocks of id generators, counters and the CP subsystem. */
class CpBlocksTest {
    @Test
    void bothFormatsGiveTheSameBlocksAndTheyAreWrittenBack() {
        ConfigReader.Result yaml = ConfigReader.read("f.yaml", """
                hazelcast:
                  flake-id-generator:
                    orders: {epoch-start: 1700000000000, bits-sequence: 8, prefetch-count: 100}
                  pn-counter:
                    likes: {replica-count: 3}
                  cp-subsystem:
                    cp-member-count: 5
                    session-time-to-live-seconds: 60
                    semaphores:
                      slots: {jdk-compatible: true, initial-permits: 4}
                    locks:
                      once: {lock-acquire-limit: 1}
                """, Map.of());
        ConfigReader.Result xml = ConfigReader.read("f.xml", """
                <hazelcast>
                  <flake-id-generator name="orders">
                    <epoch-start>1700000000000</epoch-start><bits-sequence>8</bits-sequence>
                  </flake-id-generator>
                  <pn-counter name="likes"><replica-count>3</replica-count></pn-counter>
                  <cp-subsystem>
                    <cp-member-count>9</cp-member-count><group-size>5</group-size>
                    <session-time-to-live-seconds>60</session-time-to-live-seconds>
                    <semaphores><semaphore>
                      <name>slots</name><jdk-compatible>true</jdk-compatible><initial-permits>4</initial-permits>
                    </semaphore></semaphores>
                    <locks><fenced-lock><name>once</name><lock-acquire-limit>1</lock-acquire-limit></fenced-lock></locks>
                  </cp-subsystem>
                </hazelcast>
                """, Map.of());

        Map<ObjectName, BlockConfig> blocks = yaml.config().blocks();
        assertThat(blocks.get(FlakeIdStructure.TYPE.named("orders")).get(new BlockType.WideKey("epoch-start", 0)))
                .isEqualTo(1_700_000_000_000L);
        assertThat(blocks.get(PnCounterStructure.TYPE.named("likes")).backupCount())
                .isEqualTo(2);
        assertThat(blocks.get(AtomicLongStructure.TYPE.named("default")).backupCount())
                .isEqualTo(2);
        assertThat(blocks.get(GroupStructure.TYPE.named("default")).get(GroupStructure.SESSION_TTL))
                .isEqualTo(60);
        assertThat(blocks.get(SemaphoreStructure.TYPE.named("slots")))
                .isEqualTo(new BlockConfig(
                        2, 0, null, true, Durability.SYNCED, Map.of("jdk-compatible", 1, "initial-permits", 4)));
        assertThat(blocks.get(FencedLockStructure.TYPE.named("once")).get(FencedLockStructure.ACQUIRE_LIMIT))
                .isOne();
        for (ConfigReader.Result result : List.of(yaml, xml)) {
            assertThat(result.warnings()).isEmpty();
            assertThat(result.config().blocks()).isEqualTo(blocks);
            assertThat(Configs.parse(ConfigWriter.toYaml(result.config())).blocks())
                    .isEqualTo(blocks);
        }
    }

    @Test
    void aGroupOfThreeNeedsNoBlocks() {
        assertThat(Configs.parse("filbert: {cp-subsystem: {cp-member-count: 3}}")
                        .blocks())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            flake-id-generator: {a: {bits-sequence: 40, bits-node-id: 30}} | leave no bits for the time
            flake-id-generator: {a: {node-id-offset: 65536}} | node-id-offset does not fit
            flake-id-generator: {a: {epoch-start: yesterday}} | flake-id-generator.a.epoch-start
            pn-counter: {a: {replica-count: 0}} | pn-counter.a.replica-count
            cp-subsystem: {session-time-to-live-seconds: 5} | between two heartbeats
            cp-subsystem: {persistence-enabled: true} | turn 'persistence' on
            cp-subsystem: {locks: {a@b: {lock-acquire-limit: 1}}} | leave out the @
            """)
    void whatCannotWorkIsRefused(String setting, String complaint) {
        assertThatThrownBy(() -> Configs.parse("filbert: {" + setting + "}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(complaint);
    }
}
