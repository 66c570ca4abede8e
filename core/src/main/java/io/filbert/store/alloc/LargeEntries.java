package io.filbert.store.alloc;

import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Counts one shard's large entries by size, to know the largest. Guarded by that shard's lock, but for that figure. */
public final class LargeEntries {
    /** Every member can take smaller ones. */
    private static final int MIN_BYTES = 512 << 10;

    /** Sizes are rounded down to this, which bounds the number of counts. */
    private static final int STEP_BYTES = 32 << 10;

    private final TreeMap<Long, Integer> counts = new TreeMap<>();
    private volatile long largestBytes;

    /** Of key and value together, or 0 if no entry is large. */
    public long largestBytes() {
        return largestBytes;
    }

    /** Notes that an entry of this size was stored (1) or freed (-1). */
    public void count(long bytes, int change) {
        if (bytes >= MIN_BYTES) {
            counts.merge(bytes - bytes % STEP_BYTES, change, (was, by) -> was + by == 0 ? null : was + by);
            largestBytes = counts.isEmpty() ? 0 : counts.lastKey();
        }
    }

    public void save(ImageOutput out) throws IOException {
        out.writeLongs(counts.entrySet().stream()
                .flatMapToLong(one -> LongStream.of(one.getKey(), one.getValue()))
                .toArray());
    }

    public void load(ImageInput in) throws IOException {
        long[] pairs = in.readLongs();
        for (int i = 0; i < pairs.length; i += 2) {
            count(pairs[i], (int) pairs[i + 1]);
        }
    }
}
