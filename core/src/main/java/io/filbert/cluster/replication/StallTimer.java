package io.filbert.cluster.replication;

import io.filbert.cluster.port.Settings;

/** Measures, in ticks, how long a stream has waited without progress, so that sending need not read the clock. */
final class StallTimer {
    private long lastProgress = -1;
    private long nanos;

    /** Returns true each time that another ping interval has passed without progress. */
    boolean tick(boolean waiting, long progress, long elapsedNanos, Settings settings) {
        long before = nanos;
        nanos = waiting && progress == lastProgress ? nanos + elapsedNanos : 0;
        lastProgress = waiting ? progress : -1;
        return nanos / settings.pingNanos() > before / settings.pingNanos();
    }

    long nanos() {
        return nanos;
    }
}
