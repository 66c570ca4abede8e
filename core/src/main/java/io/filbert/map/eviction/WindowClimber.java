package io.filbert.map.eviction;

/**
 * Sizes the window of {@link TinyLfu} by hill climbing (Einziger, Eytan, Friedman and Manes, 2018): it keeps moving the
 * way that raised the hit ratio. A window of a whole turnover makes the policy LRU. Thread-safe.
 */
final class WindowClimber {
    private static final int READS_PER_ENTRY = 4;
    private static final int MIN_READS = 1000;
    private static final double FIRST_STEP = 1.0 / 16;
    private static final double STEP_DECAY = 0.95;
    private static final double FEW_NEAR_MISSES = 0.005;

    /** A change in the hit ratio that means another workload, and so starts the search afresh. */
    private static final double UPHEAVAL = 0.05;

    private final int maxTicks;
    private volatile int ticks = 1;

    // Guarded by this. The window and the step are shares of a turnover.
    private double window;
    private double step = -FIRST_STEP;
    private double lastRatio;
    private long lastHits;
    private long lastMisses;
    private int lastNearMisses;

    WindowClimber(int maxTicks) {
        this.maxTicks = maxTicks;
    }

    int ticks() {
        return ticks;
    }

    /** Takes the map's running totals, and moves the window if enough reads have come since it last moved. */
    synchronized void observe(long hits, long misses, int nearMisses, long entries) {
        long reads = hits - lastHits + misses - lastMisses;
        if (reads < Math.max(MIN_READS, READS_PER_ENTRY * entries)) {
            return;
        }
        double ratio = (double) (hits - lastHits) / reads;
        // At either end the only way is back, or a ratio that creeps up would hold the window there.
        boolean atEnd = step < 0 ? window == 0 : window == 1;
        double direction = ratio >= lastRatio && !atEnd ? Math.signum(step) : -Math.signum(step);
        // A larger window wins near misses only. Without them, what looks like a gain is the phase of a loop.
        if (nearMisses - lastNearMisses < reads * FEW_NEAR_MISSES) {
            direction = -1;
        }
        step = direction * (Math.abs(ratio - lastRatio) >= UPHEAVAL ? FIRST_STEP : Math.abs(step) * STEP_DECAY);
        window = Math.max(0, Math.min(1, window + step));
        ticks = Math.max(1, (int) (window * maxTicks));
        lastRatio = ratio;
        lastHits = hits;
        lastMisses = misses;
        lastNearMisses = nearMisses;
    }
}
