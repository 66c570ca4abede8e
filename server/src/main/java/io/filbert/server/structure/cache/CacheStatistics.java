package io.filbert.server.structure.cache;

import io.filbert.server.structure.cache.CacheCall.Step;
import java.util.concurrent.atomic.LongAdder;

/** What this member has counted for one cache while its statistics were on, by JCache's rules. Thread-safe. */
public final class CacheStatistics {
    public final LongAdder hits = new LongAdder();
    public final LongAdder misses = new LongAdder();

    /** What the loader gives is no put. */
    public final LongAdder puts = new LongAdder();

    public final LongAdder removes = new LongAdder();

    void count(boolean looksUp, boolean existed, Step step) {
        if (looksUp) {
            (existed ? hits : misses).increment();
        }
        if (step == Step.STORE) {
            puts.increment();
        } else if (step == Step.REMOVE && existed) {
            removes.increment();
        }
    }
}
