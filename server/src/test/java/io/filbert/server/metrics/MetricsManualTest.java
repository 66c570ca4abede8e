package io.filbert.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetricsManualTest {
    @Test
    void theManualListsExactlyTheMetricsAndLabelsThatExist() throws IOException {
        List<String> listed = Files.readAllLines(Path.of("../docs/operations.md")).stream()
                .filter(line -> line.startsWith("| `filbert_"))
                .map(line -> line.substring(0, line.lastIndexOf(" | ")))
                .toList();

        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(Arrays.stream(Metric.values())
                        .map(metric -> "| `" + metric.exportedName + "` | " + String.join(", ", metric.labelNames()))
                        .toList());
    }
}
