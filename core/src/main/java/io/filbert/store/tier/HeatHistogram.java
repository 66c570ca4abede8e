package io.filbert.store.tier;

import io.filbert.store.index.Heat;
import java.util.Arrays;

/** Works out which entries of a tier count as cold, from the heats that a {@link io.filbert.store.index.SlotCursor} has seen in one lap. */
final class HeatHistogram {
    /** The cold are at least this share. A smaller one picks better and takes more slots to find each. */
    private static final int COLD_DIVISOR = 16;

    private final long[] counts = new long[Heat.LEVELS];

    void count(int heat) {
        counts[heat]++;
    }

    /** Returns the highest heat that is cold, and starts anew. */
    int close() {
        long total = 0;
        for (long count : counts) {
            total += count;
        }
        int heat = 0;
        for (long cold = counts[0]; cold * COLD_DIVISOR < total; ) {
            cold += counts[++heat];
        }
        Arrays.fill(counts, 0);
        return heat;
    }
}
