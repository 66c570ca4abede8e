package io.filbert.server.metrics;

import io.filbert.persistence.Replay;
import io.filbert.server.engine.RequestStats;
import io.filbert.server.http.JsonObject;
import io.filbert.server.persistence.Persistence;
import io.filbert.server.persistence.PersistenceStats;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/** The figures of a member's persistence, for the metrics and the status. Thread-safe. */
final class PersistenceMetrics {
    private final Persistence persistence;

    /** In the buckets of {@link RequestStats}. */
    private final AtomicLongArray syncs = new AtomicLongArray(RequestStats.LATENCY_BUCKETS);

    PersistenceMetrics(Persistence persistence) {
        this.persistence = persistence;
        persistence.observeSyncs(nanos -> syncs.incrementAndGet(RequestStats.bucketOf(nanos)));
    }

    void addTo(Samples samples) {
        PersistenceStats stats = persistence.stats();
        long[] buckets = new long[syncs.length()];
        Arrays.setAll(buckets, syncs::get);
        samples.addLatencies(Metric.SYNC_DURATION, stats.syncNanos(), buckets);
        samples.add(Metric.LOG_BYTES, stats.logBytes());
        samples.add(Metric.LOG_LIVE_BYTES, stats.liveBytes());
        samples.add(Metric.LOG_DISK_FULL, stats.diskFull() ? 1 : 0);
        samples.add(Metric.COMPACTIONS, stats.compactions());
        samples.add(Metric.COMPACTED_BYTES, stats.compactedBytes());
        samples.add(Metric.RECOVERING, stats.phase() == Replay.Phase.DONE ? 0 : 1);
    }

    JsonObject describe() {
        PersistenceStats stats = persistence.stats();
        return new JsonObject()
                .with("directory", persistence.directory().toString())
                .with(
                        "recovery",
                        new JsonObject()
                                .with("phase", stats.phase().name().toLowerCase(Locale.ROOT))
                                .with("readBytes", stats.readBytes())
                                .with("totalBytes", stats.recoveryBytes())
                                .with("entries", stats.loadedEntries()))
                .with("logBytes", stats.logBytes())
                .with("liveBytes", stats.liveBytes())
                .with("diskFull", stats.diskFull())
                .with("syncs", stats.syncs())
                .with("syncMicros", TimeUnit.NANOSECONDS.toMicros(stats.syncNanos()))
                .with("compactions", stats.compactions())
                .with("compactedBytes", stats.compactedBytes());
    }
}
