package io.filbert.store.tier;

import io.filbert.store.IntPages;
import io.filbert.store.Store;
import io.filbert.store.disk.DiskTier;

/**
 * Spares the disk the entries of a cache that are unlikely to be read again, as in MyNVM. An entry is admitted if it
 * was read while in memory, or if an LRU cache of the disk's size would still hold its key from the last time it was
 * turned away. That cache is simulated by fingerprints, in the index heap. Thread-safe; a race misjudges one entry.
 *
 * <pre>
 * bucket: two ints, which hold four fingerprints of 16 bits, the newest lowest
 * </pre>
 */
public final class Admission {
    private static final int INDEX_CAPACITY_DIVISOR = 32;
    private static final int BUCKET_KEYS = 4;
    private static final int BUCKET_INTS = 2;
    private static final int USUAL_COMPRESSION = 2;
    private static final long MILLIS_PER_DAY = 86_400_000;

    /** An idle tier saves up at most an hour's budget. */
    private static final int BURSTS_PER_DAY = 24;

    private final Store store;
    private final DiskTier disk;
    private final IntPages buckets;
    private final long maxInts;
    private volatile long wantedInts;

    // Guarded by this.
    private double allowedBytes;
    private long refilledAtMillis;
    private volatile boolean withinBudget = true;

    public Admission(Store store, DiskTier disk) {
        this.store = store;
        this.disk = disk;
        buckets = new IntPages(store);
        maxInts = store.indexCapacityBytes() / INDEX_CAPACITY_DIVISOR / Integer.BYTES;
        allowedBytes = (double) disk.settings.dailyWriteBytes() / BURSTS_PER_DAY;
        refilledAtMillis = disk.clock.getAsLong();
    }

    /** Decides on an entry that may be evicted instead. */
    boolean admits(long hash, int entryBytes, boolean wasRead) {
        if (!withinBudget) {
            return false;
        }
        if (wasRead || !disk.settings.admissionControl()) {
            return true;
        }
        if (wantedInts == 0) {
            long keys = disk.capacityBytes() * USUAL_COMPRESSION / entryBytes;
            wantedInts = Math.max(1, Math.min(keys / BUCKET_KEYS * BUCKET_INTS, maxInts));
        }
        return recallAndRemember(hash);
    }

    /** Takes what a batch has freed until the simulated cache has its size. The caller holds no shard's lock. */
    void grow() {
        for (boolean more = true; more && buckets.length() < wantedInts; more = store.reclaim()) {
            buckets.growTo(wantedInts);
        }
    }

    /** Adds to the write budget what the time since the last call has earned. */
    synchronized void refill() {
        long dailyBytes = disk.settings.dailyWriteBytes();
        if (dailyBytes > 0) {
            long nowMillis = disk.clock.getAsLong();
            long writtenBytes = disk.log.stats().writtenBytes();
            allowedBytes += (double) dailyBytes * (nowMillis - refilledAtMillis) / MILLIS_PER_DAY;
            allowedBytes = Math.min(allowedBytes, writtenBytes + (double) dailyBytes / BURSTS_PER_DAY);
            refilledAtMillis = nowMillis;
            withinBudget = writtenBytes < allowedBytes;
        }
    }

    private boolean recallAndRemember(long hash) {
        long count = buckets.length() / BUCKET_INTS;
        if (count == 0) {
            return false;
        }
        long at = (((hash >>> Integer.SIZE) * count) >>> Integer.SIZE) * BUCKET_INTS;
        long bucket = Integer.toUnsignedLong(buckets.get(at)) | (long) buckets.get(at + 1) << Integer.SIZE;
        long fingerprint = Math.max(1, hash & 0xffff);
        for (int shift = 0; shift < Long.SIZE; shift += Short.SIZE) {
            if (((bucket >>> shift) & 0xffff) == fingerprint) {
                return true;
            }
        }
        bucket = bucket << Short.SIZE | fingerprint;
        buckets.set(at, (int) bucket);
        buckets.set(at + 1, (int) (bucket >>> Integer.SIZE));
        return false;
    }
}
