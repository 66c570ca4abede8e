package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.Maps;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.catalog.PendingSettings;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.keys.ConfigWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MapStoreKeysTest {

    private static final String YAML = """
            hazelcast:
              user-code: {directory: .}
              map:
                a:
                  map-store:
                    enabled: true
                    initial-mode: EAGER
                    class-name: a.Store
                    offload: false
                    write-delay-seconds: 60
                    write-batch-size: 1000
                    write-coalescing: false
                    properties: {table: t, db.password: hush, url: "jdbc:x://me:hush@host"}
                off:
                  map-store: {enabled: false, class-name: a.Store}
            """;

    @Test
    void xmlMeansTheSameAsYaml() {
        String xml = """
                <hazelcast>
                  <user-code><directory>.</directory></user-code>
                  <map name="a">
                    <map-store enabled="true" initial-mode="EAGER">
                      <class-name>a.Store</class-name>
                      <write-delay-seconds>60</write-delay-seconds>
                      <write-batch-size>1000</write-batch-size>
                      <write-coalescing>false</write-coalescing>
                      <properties>
                        <property name="table">t</property>
                        <property name="db.password">hush</property>
                        <property name="url">jdbc:x://me:hush@host</property>
                      </properties>
                    </map-store>
                  </map>
                  <map name="off"><map-store enabled="false"/></map>
                </hazelcast>
                """;
        Map<String, String> properties = Map.of("table", "t", "db.password", "hush", "url", "jdbc:x://me:hush@host");

        for (String text : List.of(YAML, xml)) {
            var blocks = Configs.parse(text).maps().blocks();
            assertThat(blocks.get("a").mapStore())
                    .isEqualTo(new MapStoreConfig(
                            MapStoreConfig.Origin.CLASS_NAME, "a.Store", properties, 60, 1000, false, true));
            assertThat(blocks.get("off").mapStore()).isNull();
            assertThat(BlockCodec.decode(BlockCodec.encode(blocks.get("a")))).isEqualTo(blocks.get("a"));
        }
    }

    @Test
    void passwordsAreNeverPrinted() {
        MemberConfig config = Configs.parse(YAML);

        assertThat(ConfigWriter.toYaml(config))
                .contains("table: t", "write-delay-seconds: 60")
                .doesNotContain("hush");
        assertThat(config.toString()).doesNotContain("hush");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"db: 'jdbc:oracle:thin:me/hush@host'", "apiKey: hush", "aws.access-key: hush", "auth: hush"})
    void norAreThoseOfOtherShapes(String property) {
        MemberConfig config = Configs.parse(YAML.replace("table: t", property));

        assertThat(ConfigWriter.toYaml(config)).doesNotContain("hush");
    }

    @Test
    void theLogAndTheListOfMapsShowNoPropertyAndNoSerializedStore() {
        String yaml =
                YAML.replace("table: t", "anything: hush").replace("class-name: a.Store\n", "implementation: hush\n");
        var block = Configs.parse(yaml).maps().blocks().get("a");

        assertThat(PendingSettings.keysOf(Maps.TYPE, BlockCodec.encode(block)).toString())
                .contains("map-store.implementation=<hidden>", "map-store.properties.anything=<hidden>")
                .doesNotContain("hush");
    }
}
