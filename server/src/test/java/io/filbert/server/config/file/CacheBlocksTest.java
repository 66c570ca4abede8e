package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.CacheConfig.PolicyType;
import io.filbert.server.config.CacheConfig.Source;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.keys.ConfigWriter;
import io.filbert.server.structure.cache.CacheStructure;
import io.filbert.server.wire.WireSamples;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CacheBlocksTest {
    private static final CacheConfig FULL = new CacheConfig(
            "java.lang.Long",
            "a.Value",
            "",
            new Eviction(Eviction.Policy.LFU, Eviction.Limit.PER_NODE, 7),
            MergePolicy.LATEST_ACCESS,
            true,
            true,
            true,
            true,
            new Source.FactoryClass("a.Loaders"),
            new Source.InstanceClass("a.Writer"),
            new Source.Timed(PolicyType.TOUCHED, 5, TimeUnit.MINUTES),
            List.of(new Source.ListenerClasses("a.Listeners", "a.Filters", true, true)));

    @Test
    void bothFormatsGiveTheSameBlockAndItIsWrittenBack() {
        ConfigReader.Result yaml = ConfigReader.read("f.yaml", """
                hazelcast:
                  user-code: {directory: .}
                  cache:
                    plain: {}
                    full-*:
                      key-type: {class-name: java.lang.Long}
                      value-type: a.Value
                      statistics-enabled: true
                      management-enabled: true
                      read-through: true
                      write-through: true
                      cache-loader-factory: {class-name: a.Loaders}
                      cache-writer: {class-name: a.Writer}
                      expiry-policy-factory:
                        timed-expiry-policy-factory: {expiry-policy-type: TOUCHED, duration-amount: 5, time-unit: MINUTES}
                      cache-entry-listeners:
                        - {old-value-required: true, synchronous: true, cache-entry-listener-factory: {class-name: a.Listeners},
                           cache-entry-event-filter-factory: {class-name: a.Filters}}
                      in-memory-format: OBJECT
                      backup-count: 2
                      eviction: {size: 7, max-size-policy: ENTRY_COUNT, eviction-policy: LFU}
                      merge-policy: {class-name: LatestAccessMergePolicy}
                      event-journal: {enabled: false, capacity: 10000}
                """, Map.of());
        ConfigReader.Result xml = ConfigReader.read("f.xml", """
                <hazelcast>
                  <user-code directory="."/>
                  <cache name="plain"/>
                  <cache name="full-*">
                    <key-type class-name="java.lang.Long"/><value-type class-name="a.Value"/>
                    <statistics-enabled>true</statistics-enabled><management-enabled>true</management-enabled>
                    <read-through>true</read-through><write-through>true</write-through>
                    <cache-loader-factory class-name="a.Loaders"/><cache-writer class-name="a.Writer"/>
                    <expiry-policy-factory>
                      <timed-expiry-policy-factory expiry-policy-type="TOUCHED" duration-amount="5" time-unit="MINUTES"/>
                    </expiry-policy-factory>
                    <cache-entry-listeners><cache-entry-listener old-value-required="true" synchronous="true">
                      <cache-entry-listener-factory class-name="a.Listeners"/>
                      <cache-entry-event-filter-factory class-name="a.Filters"/>
                    </cache-entry-listener></cache-entry-listeners>
                    <in-memory-format>OBJECT</in-memory-format><backup-count>2</backup-count>
                    <eviction size="7" max-size-policy="ENTRY_COUNT" eviction-policy="LFU"/>
                    <merge-policy batch-size="100">LatestAccessMergePolicy</merge-policy>
                    <event-journal enabled="false"><capacity>10000</capacity></event-journal>
                  </cache>
                </hazelcast>
                """, Map.of());

        for (ConfigReader.Result result : List.of(yaml, xml)) {
            var blocks = result.config().blocks();
            BlockConfig plain = blocks.get(CacheStructure.TYPE.named("plain"));
            BlockConfig full = blocks.get(CacheStructure.TYPE.named("full-*"));
            assertThat(result.warnings()).isEmpty();
            assertThat(plain)
                    .isEqualTo(BlockConfig.DEFAULT.withStatistics(false).withCache(CacheConfig.DEFAULT));
            assertThat(full.cache()).isEqualTo(FULL);
            assertThat(full.backupCount()).isEqualTo(2);
            assertThat(full.statisticsEnabled()).isTrue();
            assertThat(Configs.parse(ConfigWriter.toYaml(result.config())).blocks())
                    .isEqualTo(blocks);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            event-journal: {enabled: true} | cache.c.event-journal
            wan-replication-ref: {name: far} | cache.c.wan-replication-ref
            partition-lost-listeners: [a.B] | cache.c.partition-lost-listeners
            eviction: {comparator-class-name: a.B} | cache.c.eviction.comparator-class-name
            eviction: {max-size-policy: PER_PARTITION} | ENTRY_COUNT
            eviction: {max-size-policy: USED_NATIVE_MEMORY_PERCENTAGE} | at most 100
            cache-loader: a.B | user-code.directory
            expiry-policy-factory: {timed-expiry-policy-factory: {expiry-policy-type: CREATED}} | duration-amount
            """)
    void whatWouldBeSilentlyWrongIsRefusedByName(String keys, String named) {
        assertThatThrownBy(() -> Configs.parse("filbert: {cache: {c: {" + keys + "}}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(named);
    }

    /** The catalog holds these bytes, on members of every release and in their files. */
    @Test
    void aConfigurationIsEncodedAsInLevel1() {
        WireSamples.check(1, "cache-config", CacheConfig.class, FULL);
        WireSamples.check(
                1, "cache-serialized-source", Source.class, new Source.Serialized(ByteBuffer.wrap(new byte[] {1, 2})));
    }
}
