package io.filbert.store;

import io.filbert.store.disk.DiskPlace;
import java.util.List;

/**
 * Says that a lookup or a scan needs entries that are on disk, and has changed nothing. Whoever catches it calls {@link
 * #fetch}, does the same again when that is done, and then calls {@link #release}. Without that, the entries
 * are released after a second, so nobody who has stopped waiting can keep others from reading.
 *
 * <p>It is an exception so that the way of a get in memory has no check for it. It has no stack trace.
 */
public final class OnDisk extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient DiskTier tier;
    private final transient List<DiskPlace> places;
    private final long expectedBytes;

    // Guarded by this.
    private boolean fetched;
    private boolean released;
    private long fetchedAtMillis;

    OnDisk(DiskTier tier, List<DiskPlace> places) {
        super(null, null, false, false);
        this.tier = tier;
        this.places = places;
        long bytes = 0;
        for (DiskPlace place : places) {
            bytes += tier.log.entryBytes(place.page());
        }
        expectedBytes = bytes;
    }

    /** About the size of the entries. */
    public long expectedBytes() {
        return expectedBytes;
    }

    /** Returns at once. {@code done} runs on a reader's thread, also after a failure, and must only hand work over. */
    public void fetch(Runnable done) {
        tier.fetcher.fetch(places, () -> {
            hold();
            done.run();
        });
    }

    public synchronized boolean isFetched() {
        return fetched;
    }

    /** Lets the entries go. It may be called at any time, and more than once. */
    public synchronized void release() {
        if (fetched && !released) {
            tier.unreleased.remove(this);
            tier.fetcher.release(places);
        }
        released = true;
    }

    synchronized void releaseIfFetchedBefore(long millis) {
        if (fetchedAtMillis < millis) {
            release();
        }
    }

    private synchronized void hold() {
        fetched = true;
        fetchedAtMillis = tier.clock.getAsLong();
        if (released) {
            tier.fetcher.release(places);
        } else {
            tier.unreleased.add(this);
        }
    }
}
