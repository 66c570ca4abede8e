package io.filbert.server.metrics;

import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Exemplars;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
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

    void addSeconds(Metric metric, long nanos, String... labels) {
        figures(metric, 1, labels)[0] += (double) nanos / NANOS_PER_SECOND;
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
        return new MetricSnapshots(series.keySet().stream().map(this::snapshot).toList());
    }

    private MetricSnapshot snapshot(Metric metric) {
        // The writer adds a counter's suffix itself.
        MetricMetadata about = new MetricMetadata(metric.exportedName.replaceFirst("_total$", ""), metric.help);
        return switch (metric.type) {
            case COUNTER ->
                new CounterSnapshot(
                        about,
                        points(metric, (labels, figures) -> new CounterDataPointSnapshot(figures[0], labels, null, 0)));
            case GAUGE ->
                new GaugeSnapshot(
                        about,
                        points(metric, (labels, figures) -> new GaugeDataPointSnapshot(figures[0], labels, null)));
            case HISTOGRAM -> new HistogramSnapshot(about, points(metric, Samples::histogram));
        };
    }

    private <T> List<T> points(Metric metric, BiFunction<Labels, double[], T> point) {
        return series.getOrDefault(metric, Map.of()).entrySet().stream()
                .map(each -> point.apply(each.getKey(), each.getValue()))
                .toList();
    }

    private static HistogramDataPointSnapshot histogram(Labels labels, double[] figures) {
        long[] counts = Arrays.stream(figures).skip(1).mapToLong(Math::round).toArray();
        double[] boundsSeconds = new double[counts.length];
        Arrays.setAll(boundsSeconds, bucket -> (double) (1000L << bucket) / NANOS_PER_SECOND);
        boundsSeconds[counts.length - 1] = Double.POSITIVE_INFINITY;
        return new HistogramDataPointSnapshot(
                ClassicHistogramBuckets.of(boundsSeconds, counts), figures[0], labels, Exemplars.EMPTY, 0);
    }

    private double[] figures(Metric metric, int count, String... labelValues) {
        return series.computeIfAbsent(metric, unused -> new HashMap<>())
                .computeIfAbsent(Labels.of(metric.labelNames(), List.of(labelValues)), unused -> new double[count]);
    }
}
