package io.filbert.server.metrics;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The figures of one scrape. Nothing is kept between scrapes, so a destroyed map leaves no meter behind. Figures with
 * equal labels add up.
 */
public final class Samples {
    private static final double NANOS_PER_SECOND = 1e9;

    /** A counter or a gauge has one figure. A histogram has its sum in seconds, and then its buckets. */
    private final Map<Metric, Map<Labels, double[]>> series = new EnumMap<>(Metric.class);

    Samples() {}

    void add(Metric metric, long value, String... labelValues) {
        figures(metric, 1, labelValues)[0] += (double) value;
    }

    void addSeconds(Metric metric, long nanos) {
        figures(metric, 1, new String[0])[0] += (double) nanos / NANOS_PER_SECOND;
    }

    /** Bucket {@code b} counts the latencies up to 2^b microseconds that no lower one does; the last counts the rest. */
    void addLatencies(Metric metric, long sumNanos, long[] buckets, String... labelValues) {
        double[] histogram = figures(metric, 1 + buckets.length, labelValues);
        histogram[0] += (double) sumNanos / NANOS_PER_SECOND;
        for (int bucket = 0; bucket < buckets.length; bucket++) {
            histogram[1 + bucket] += (double) buckets[bucket];
        }
    }

    /** A counter or a gauge, which is 0 if it was not added. */
    long get(Metric metric, String... labelValues) {
        double[] figures =
                series.getOrDefault(metric, Map.of()).get(Labels.of(metric.labelNames(), List.of(labelValues)));
        return figures == null ? 0 : (long) figures[0];
    }

    long sum(Metric metric) {
        return sum(metric, 0);
    }

    /** A histogram's buckets, added up over its labels. */
    long[] buckets(Metric metric, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToLong(figure -> sum(metric, figure))
                .toArray();
    }

    /** The values of each series' labels, in the order that {@link #add} takes. */
    List<String[]> labelsOf(Metric metric) {
        return series.getOrDefault(metric, Map.of()).keySet().stream()
                .sorted()
                .map(labels -> metric.labelNames().stream().map(labels::get).toArray(String[]::new))
                .toList();
    }

    private long sum(Metric metric, int figure) {
        return series.getOrDefault(metric, Map.of()).values().stream()
                .mapToLong(figures -> (long) figures[figure])
                .sum();
    }

    MetricSnapshots snapshots() {
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        series.forEach((metric, points) -> all.metricSnapshot(
                switch (metric.type) {
                    case COUNTER -> counter(metric, points);
                    case GAUGE -> gauge(metric, points);
                    case HISTOGRAM -> histogram(metric, points);
                }));
        return all.build();
    }

    private double[] figures(Metric metric, int count, String... labelValues) {
        return series.computeIfAbsent(metric, unused -> new HashMap<>())
                .computeIfAbsent(Labels.of(metric.labelNames(), List.of(labelValues)), unused -> new double[count]);
    }

    private static MetricSnapshot counter(Metric metric, Map<Labels, double[]> points) {
        // The writer adds the suffix itself.
        CounterSnapshot.Builder counter = CounterSnapshot.builder()
                .name(metric.exportedName.replaceFirst("_total$", ""))
                .help(metric.help);
        points.forEach((labels, figures) -> counter.dataPoint(CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(figures[0])
                .build()));
        return counter.build();
    }

    private static MetricSnapshot gauge(Metric metric, Map<Labels, double[]> points) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name(metric.exportedName).help(metric.help);
        points.forEach((labels, figures) -> gauge.dataPoint(GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(figures[0])
                .build()));
        return gauge.build();
    }

    private static MetricSnapshot histogram(Metric metric, Map<Labels, double[]> points) {
        HistogramSnapshot.Builder histogram =
                HistogramSnapshot.builder().name(metric.exportedName).help(metric.help);
        points.forEach((labels, figures) -> {
            long[] counts =
                    Arrays.stream(figures).skip(1).mapToLong(Math::round).toArray();
            double[] boundsSeconds = new double[counts.length];
            Arrays.setAll(boundsSeconds, bucket -> (double) (1000L << bucket) / NANOS_PER_SECOND);
            boundsSeconds[counts.length - 1] = Double.POSITIVE_INFINITY;
            histogram.dataPoint(HistogramDataPointSnapshot.builder()
                    .labels(labels)
                    .sum(figures[0])
                    .classicHistogramBuckets(ClassicHistogramBuckets.of(boundsSeconds, counts))
                    .build());
        });
        return histogram.build();
    }
}
