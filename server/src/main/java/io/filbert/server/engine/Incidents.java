package io.filbert.server.engine;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Things that went wrong lately, for whoever is on call. Equal ones share a line, so that a storm of one kind does not
 * push the others out. Thread-safe.
 *
 * @param <K> what makes two of them equal
 */
public final class Incidents<K> {
    private static final int MAX_LINES = 128;
    private static final long KEPT_NANOS = TimeUnit.MINUTES.toNanos(15);

    /** {@code longestNanos} is 0 for those that take no time. */
    public record Line<K>(K kind, long count, long longestNanos, long lastNanos) {}

    /** The latest comes last. */
    private final Map<K, Line<K>> lines = new LinkedHashMap<>();

    public synchronized void add(K kind, long tookNanos, long nowNanos) {
        Line<K> before = lines.remove(kind);
        lines.put(
                kind,
                before == null || isOld(before, nowNanos)
                        ? new Line<>(kind, 1, tookNanos, nowNanos)
                        : new Line<>(kind, before.count + 1, Math.max(tookNanos, before.longestNanos), nowNanos));
        if (lines.size() > MAX_LINES) {
            lines.remove(lines.keySet().iterator().next());
        }
    }

    public synchronized List<Line<K>> recent(long nowNanos) {
        return lines.values().stream().filter(line -> !isOld(line, nowNanos)).toList();
    }

    private static boolean isOld(Line<?> line, long nowNanos) {
        return nowNanos - line.lastNanos > KEPT_NANOS;
    }
}
