package io.filbert.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.map.IMap;
import io.filbert.e2e.harness.Checkout;
import io.filbert.e2e.harness.Client;
import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.MemberSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The figures of a real member, after known work by an official client. */
@EndToEnd
class MetricsIT {
    private static final String SETTINGS = """
            native-memory: {capacity: 64 MB}
            workers: {count: 2, affinity: numa}
            map: {quiet: {statistics-enabled: false}, a: {eviction: {eviction-policy: LRU}}}
            """;
    private static final double CAPACITY_BYTES = 64 << 20;

    @Test
    void preTouchTakesAllMemoryAtOnceAndLeavesItFree() {
        try (MemberProcess member = MemberSpec.filbert()
                        .settings("native-memory: {capacity: 512 MB, pre-touch: true}")
                        .start();
                Client client = Client.smart(member)) {
            assertThat(member.residentBytes()).isGreaterThan(500L << 20);
            assertThat(sum(scrape(member), "filbert_heap_free_bytes")).isGreaterThan(490 << 20);
            client.map("a").set(1, 2);
            assertThat(client.map("a").get(1)).isEqualTo(2);
        }
    }

    @Test
    void figuresFollowWhatAClientDoes() {
        try (MemberProcess member = MemberSpec.filbert().settings(SETTINGS).start();
                Client client = Client.smart(member)) {
            IMap<Integer, byte[]> map = client.map("a");
            for (int key = 0; key < 200; key++) {
                map.set(key, new byte[1000]);
            }
            for (int key = 50; key < 210; key++) {
                map.get(key);
            }
            map.delete(0);
            assertThatThrownBy(() -> map.removeInterceptor("a")).isInstanceOf(UnsupportedOperationException.class);
            client.map("quiet").set(1, 1);
            client.map("é\"} 1\nforged\\").set(1, 1);

            Map<String, Double> figures = scrape(member);

            assertThat(figures)
                    .containsEntry("filbert_requests_total{operation=\"Map.get\"}", 160.0)
                    .containsEntry("filbert_request_errors_total{error=\"unsupported\"}", 1.0)
                    .containsEntry("filbert_client_connections", 1.0)
                    .containsEntry("filbert_maps", 3.0)
                    .containsEntry("filbert_entries", 201.0)
                    .containsEntry("filbert_map_entries{map=\"a\"}", 199.0)
                    .containsEntry("filbert_map_entries{map=\"é\\\"} 1\\nforged\\\\\"}", 1.0)
                    .containsEntry("filbert_map_hits_total{map=\"a\"}", 150.0)
                    .containsEntry("filbert_map_misses_total{map=\"a\"}", 10.0)
                    .containsEntry("filbert_map_puts_total{map=\"a\"}", 200.0)
                    .containsEntry("filbert_map_removes_total{map=\"a\"}", 1.0)
                    .containsEntry("filbert_heap_capacity_bytes{heap=\"main\"}", CAPACITY_BYTES)
                    .doesNotContainKey("filbert_map_entries{map=\"quiet\"}");
            assertThat(sum(figures, "filbert_request_duration_seconds_count{operation=\"Map.get\"}"))
                    .isBetween(2.0, 3.0);
            assertThat(sum(figures, "filbert_memory_accesses_total")).isGreaterThanOrEqualTo(350);
            assertThat(new double[] {
                        199_000,
                        sum(figures, "filbert_store_record_bytes"),
                        sum(figures, "filbert_memory_used_bytes"),
                        sum(figures, "filbert_heap_used_bytes"),
                        sum(figures, "filbert_heap_reserved_bytes"),
                        CAPACITY_BYTES
                    })
                    .isSorted();
            assertThat(sum(figures, "filbert_heap_used_bytes") + sum(figures, "filbert_heap_free_bytes"))
                    .isEqualTo(CAPACITY_BYTES);
            assertThat(Metric.values())
                    .filteredOn(metric -> !metric.exportedName.matches(
                            "filbert_(tier|disk|object|persistence|cache|map_store|map_write_behind)_.*"))
                    .allSatisfy(metric ->
                            assertThat(figures.keySet()).anyMatch(name -> name.startsWith(metric.exportedName)));

            map.destroy();

            assertThat(scrape(member)).doesNotContainKey("filbert_map_entries{map=\"a\"}");
        }
    }

    @Test
    void aMemberWithTiersExportsTheirFiguresAndAllThatTheirDashboardAsksFor(@TempDir Path disk) throws IOException {
        String dashboard = Files.readString(Checkout.root().resolve("examples/grafana-tiers.json"));
        String settings = "native-memory: {capacity: 64 MB, disk-tier: {capacity: 256 MB, directory: '" + disk + "'}}";
        try (MemberProcess member = MemberSpec.filbert().settings(settings).start()) {
            List<String> names = scrape(member).keySet().stream()
                    .map(name -> name.replaceAll("[{].*", ""))
                    .toList();

            assertThat(Arrays.stream(Metric.values()).map(metric -> metric.exportedName))
                    .filteredOn(name -> name.matches("filbert_(tier|disk)_.*"))
                    .isNotEmpty()
                    .isSubsetOf(names);
            assertThat(Pattern.compile("filbert_\\w+")
                            .matcher(dashboard)
                            .results()
                            .map(MatchResult::group))
                    .isNotEmpty()
                    .isSubsetOf(names);
        }
    }

    @Test
    void onlyTheLargestMapsAreListed() {
        try (MemberProcess member = MemberSpec.filbert().settings(SETTINGS).start();
                Client client = Client.smart(member)) {
            for (int i = 0; i < MemberMetrics.MAX_OBJECTS + 20; i++) {
                client.map("empty" + i);
            }
            client.map("large").set(1, 1);

            Map<String, Double> figures = scrape(member);

            assertThat(figures.keySet())
                    .filteredOn(name -> name.startsWith("filbert_map_entries"))
                    .hasSize(MemberMetrics.MAX_OBJECTS)
                    .contains("filbert_map_entries{map=\"large\"}");
            assertThat(figures).containsEntry("filbert_maps", MemberMetrics.MAX_OBJECTS + 21.0);
        }
    }

    private static Map<String, Double> scrape(MemberProcess member) {
        return member.http("/metrics")
                .body()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1))));
    }

    private static double sum(Map<String, Double> figures, String prefix) {
        return figures.entrySet().stream()
                .filter(figure -> figure.getKey().startsWith(prefix))
                .mapToDouble(Map.Entry::getValue)
                .sum();
    }
}
