package io.filbert.bench.rig;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One scrape of a member's /metrics. */
public record Metrics(String page) {
    public boolean has(String name) {
        return samples(name).findAny().isPresent();
    }

    /** The sum of the metric's samples that have all the labels, each written as {@code name="value"}. */
    public double sum(String name, String... labels) throws IOException {
        List<String> samples = samples(name)
                .filter(line -> Arrays.stream(labels).allMatch(line::contains))
                .toList();
        if (samples.isEmpty()) {
            throw new IOException("/metrics has no " + name + " " + String.join(",", labels));
        }
        return samples.stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    private Stream<String> samples(String name) {
        return page.lines().filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"));
    }
}
