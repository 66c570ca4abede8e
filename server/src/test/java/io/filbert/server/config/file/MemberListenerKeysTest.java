package io.filbert.server.config.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.server.config.MemberConfig;
import io.filbert.server.config.MemberListenerConfig;
import io.filbert.server.config.keys.ConfigWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemberListenerKeysTest {
    @Test
    void bothFormatsGiveTheSameListenersAndTheyAreWrittenBack() {
        ConfigReader.Result yaml = ConfigReader.read("f.yaml", """
                hazelcast:
                  user-code: {directory: .}
                  map: {m: {entry-listeners: [{class-name: a.B, include-value: false, local: true}, {class-name: a.C}]}}
                """, Map.of());
        ConfigReader.Result xml = ConfigReader.read("f.xml", """
                <hazelcast><user-code directory="."/><map name="m"><entry-listeners>
                  <entry-listener include-value="false" local="true">a.B</entry-listener>
                  <entry-listener>a.C</entry-listener>
                </entry-listeners></map></hazelcast>
                """, Map.of());

        for (MemberConfig config :
                List.of(yaml.config(), xml.config(), Configs.parse(ConfigWriter.toYaml(xml.config())))) {
            assertThat(config.maps().blocks().get("m").listeners())
                    .containsExactly(
                            new MemberListenerConfig("a.B", false, false, true),
                            new MemberListenerConfig("a.C", false, true, false));
        }
    }

    @Test
    void aListenerNeedsUserCode() {
        assertThatThrownBy(() -> Configs.parse("filbert: {map: {m: {entry-listeners: [{class-name: a.B}]}}}"))
                .hasMessageContainingAll("map.m.entry-listeners", "user-code.directory");
    }
}
