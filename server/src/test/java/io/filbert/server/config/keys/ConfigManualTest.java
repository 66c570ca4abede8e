package io.filbert.server.config.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.server.config.file.ConfigReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual in step with the table of keys. */
class ConfigManualTest {
    private static final Path MANUAL = Path.of("../docs/configuration.md");

    @Test
    void everyKeyHasARow() throws IOException {
        List<String> rows = working(Keys.ROOT)
                .filter(key -> !key.path.contains("hot-restart"))
                .map(key ->
                        "| `" + key.dottedPath().replaceFirst("^(native-memory|properties|security)\\.", "") + "` |")
                .map(row -> row.replace("network.ssl.", ""))
                .map(row -> row.replaceFirst("(?<=client-permissions\\.)[\\w-]+\\[]", "<kind>[]"))
                .toList();

        assertThat(Files.readString(MANUAL)).contains(rows);
    }

    @Test
    void theExamplesAreValid() throws IOException {
        List<String> examples = Pattern.compile("(?s)```yaml\n(.*?)```")
                .matcher(Files.readString(MANUAL))
                .results()
                .map(match -> match.group(1))
                .toList();

        assertThat(examples)
                .isNotEmpty()
                .allMatch(yaml ->
                        ConfigReader.read("example", yaml, Map.of()).warnings().isEmpty());
    }

    private static Stream<ConfigKey<?>> working(ConfigKey<?> key) {
        return key.role == ConfigKey.Role.VALUE
                ? Stream.of(key)
                : key.children.values().stream().flatMap(ConfigManualTest::working);
    }
}
