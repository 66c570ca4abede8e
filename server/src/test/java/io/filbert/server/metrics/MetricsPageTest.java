package io.filbert.server.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class MetricsPageTest {

    @Test
    void workersCountsAddUpIntoCountersAndAHistogram() {
        RequestCounters first = new RequestCounters(2);
        RequestCounters second = new RequestCounters(2);
        first.countRequest(1);
        first.recordLatency(1, 1000);
        second.countRequest(1);
        second.countError(1);
        second.recordLatency(1, 1001);
        second.recordLatency(1, 60_000_000_000L);

        String page = render(samples -> {
            samples.addRequests(first, List.of("unused", "map.get"));
            samples.addRequests(second, List.of("unused", "map.get"));
        });

        assertThat(page.lines())
                .contains(
                        "filbert_requests_total{operation=\"map.get\"} 2.0",
                        "filbert_request_errors_total{operation=\"map.get\"} 1.0",
                        "filbert_request_duration_seconds_bucket{operation=\"map.get\",le=\"1.0E-6\"} 1",
                        "filbert_request_duration_seconds_bucket{operation=\"map.get\",le=\"4.0E-6\"} 2",
                        "filbert_request_duration_seconds_bucket{operation=\"map.get\",le=\"4.194304\"} 2",
                        "filbert_request_duration_seconds_count{operation=\"map.get\"} 3");
        assertThat(page).contains("jvm_memory_used_bytes{").doesNotContain("\"unused\"");
    }

    @Test
    void aMapsNameStaysInsideItsLabel() {
        String page = render(samples -> samples.add(Metric.MAP_ENTRIES, 3, "é\"} 1\nforged{a=\"\\"));

        assertThat(page.lines())
                .contains("filbert_map_entries{map=\"é\\\"} 1\\nforged{a=\\\"\\\\\"} 3.0")
                .noneMatch(line -> line.startsWith("forged"));
    }

    @Test
    void everyMetricIsExportedUnderItsListedName() {
        String page = render(samples -> {
            for (Metric metric : Metric.values()) {
                if (metric.type != Metric.Type.HISTOGRAM) {
                    samples.add(
                            metric,
                            1,
                            Collections.nCopies(metric.labelNames().size(), "a").toArray(String[]::new));
                }
            }
        });

        assertThat(Metric.values())
                .filteredOn(metric -> metric.type != Metric.Type.HISTOGRAM)
                .allSatisfy(metric -> assertThat(page).containsPattern("\n" + metric.exportedName + "[{ ]"));
    }

    static String render(Consumer<Samples> source) {
        try (MetricsPage page = new MetricsPage(source)) {
            return new String(page.get(), UTF_8);
        }
    }
}
