package io.filbert.server.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class MetricsPageTest {

    @Test
    void workersCountsAddUpIntoCountersAndAHistogram() {
        String page = render(samples -> {
            samples.add(Metric.REQUESTS, 1, "a");
            samples.add(Metric.REQUESTS, 2, "a");
            samples.addLatencies(Metric.REQUEST_DURATION, 500_000_000, new long[] {1, 0, 1}, "a");
            samples.addLatencies(Metric.REQUEST_DURATION, 250_000_000, new long[] {0, 1, 1}, "a");
        });

        assertThat(page.lines())
                .contains(
                        "filbert_requests_total{operation=\"a\"} 3.0",
                        "filbert_request_duration_seconds_bucket{operation=\"a\",le=\"1.0E-6\"} 1",
                        "filbert_request_duration_seconds_bucket{operation=\"a\",le=\"2.0E-6\"} 2",
                        "filbert_request_duration_seconds_bucket{operation=\"a\",le=\"+Inf\"} 4",
                        "filbert_request_duration_seconds_sum{operation=\"a\"} 0.75");
        assertThat(page).contains("jvm_memory_used_bytes{");
    }

    @Test
    void aMapsNameStaysInsideItsLabel() {
        String page = render(samples -> samples.add(Metric.MAP_ENTRIES, 3, "é\"} 1\nforged{a=\"\\"));

        assertThat(page.lines())
                .contains("filbert_map_entries{map=\"é\\\"} 1\\nforged{a=\\\"\\\\\"} 3.0")
                .noneMatch(line -> line.startsWith("forged"));
    }

    private static String render(Consumer<Samples> source) {
        try (MetricsPage page = new MetricsPage(source)) {
            return new String(page.get(), UTF_8);
        }
    }
}
