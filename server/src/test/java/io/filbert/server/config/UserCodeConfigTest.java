package io.filbert.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.server.StartupException;
import io.filbert.server.config.file.ConfigReader;
import io.filbert.server.config.file.Configs;
import io.filbert.server.config.keys.ConfigWriter;
import io.filbert.server.usercode.UserClasses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys for user code, indexes and extractors. */
class UserCodeConfigTest {
    private static final String EVERY_KEY = """
            filbert:
              user-code: {directory: /opt/jars, threads: 3}
              serialization:
                java-serialization-filter:
                  whitelist: {class: [a.B], package: [c.d], prefix: [e.]}
                  blacklist: {class: [e.Bad], package: [java.math]}
                data-serializable-factories: [{factory-id: 1, class-name: a.Factory}]
                portable-factories: [{factory-id: 2, class-name: a.Portables}]
                serializers: [{type-class: a.B, class-name: a.BSerializer}]
                global-serializer: {class-name: a.Global, override-java-serialization: true}
                compact-serialization: {serializers: [{serializer: a.S}], classes: [{class: a.C}]}
                portable-version: 4
              map:
                m:
                  indexes: [{type: BITMAP, attributes: [a, b.c]}, {attributes: [d]}]
                  attributes: {x: {extractor-class-name: a.X}}
            """;

    @Test
    void theEffectiveSettingsReadBackTheSame() {
        MemberConfig config = Configs.parse(EVERY_KEY);
        assertThat(Configs.blockOf(config.maps(), "m").indexes())
                .containsExactly(new IndexConfig(false, List.of("a", "b.c")), new IndexConfig(true, List.of("d")));
        assertThat(config.userCode().serializers().byType()).isEqualTo(Map.of("a.B", "a.BSerializer"));

        MemberConfig again = Configs.parse(ConfigWriter.toYaml(config));
        assertThat(again.userCode()).isEqualTo(config.userCode());
        assertThat(Configs.blockOf(again.maps(), "m")).isEqualTo(Configs.blockOf(config.maps(), "m"));
    }

    @ParameterizedTest
    @CsvSource({
        "a.B, true",
        "a.B2, false",
        "c.d.E, true",
        "c.d.e.F, false",
        "e.f.G, true",
        "e.Bad, false",
        "java.util.HashMap, true",
        "java.math.BigDecimal, false",
        "com.hazelcast.partition.PartitionAwareKey, true",
        "com.hazelcast.projection.impl.SingleAttributeProjection, true",
        "com.hazelcast.map.impl.ComputeEntryProcessor, false",
        "java.net.URL, false",
        "java.lang.reflect.Proxy, false",
        "javax.management.BadAttributeValueExpException, false"
    })
    void theAllowList(String className, boolean allowed) {
        assertThat(Configs.parse(EVERY_KEY).userCode().allowList().allows(className))
                .isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            map: {m: {attributes: {x: {extractor-class-name: a.X}}}} | set user-code.directory
            map: {m: {indexes: [{type: HASH}]}}                      | indexes[0]
            serialization: {serializers: [{class-name: a.S}]}        | needs both type-class and class-name
            """)
    void aMistakeIsNamed(String keys, String text) {
        assertThatThrownBy(() -> Configs.parse("filbert: {" + keys + "}")).hasMessageContaining(text);
    }

    @Test
    void aDirectoryWithoutHazelcastsJarIsRefused(@TempDir Path directory) {
        MemberConfig config = Configs.parse("filbert: {user-code: {directory: " + directory + "}}");
        assertThatThrownBy(() -> UserClasses.check(config))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("user-code.directory", "Hazelcast's jar");
    }

    @Test
    void theManualsExamplesAreValid() throws IOException {
        assertThat(Pattern.compile("(?s)```yaml\n(.*?)```")
                        .matcher(Files.readString(Path.of("../docs/entry-processors.md")))
                        .results())
                .isNotEmpty()
                .allMatch(match -> ConfigReader.read("example", match.group(1), Map.of())
                        .warnings()
                        .isEmpty());
    }
}
