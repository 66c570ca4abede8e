package io.filbert.store.disk;

import static java.util.Objects.requireNonNull;

import io.filbert.store.Shard;
import io.filbert.store.disk.DiskReads.Read;
import io.filbert.store.disk.log.DiskPlace;
import io.filbert.store.index.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says that a lookup or a scan needs entries that are on disk, and has changed nothing. Whoever catches it calls {@link
 * #fetch}, does the same again when that is done, and then calls {@link #release}. Without that, the entries
 * are released after a second, so nobody who has stopped waiting can keep others from reading.
 *
 * <p>It is an exception so that the way of a get in memory has no check for it. It has no stack trace.
 */
public final class OnDisk extends RuntimeException {

    record Wanted(Table table, DiskPlace place) {}

    private final transient DiskTier tier;
    private final transient Shard shard;
    private final transient List<Wanted> wanted;
    private final transient List<DiskPlace> places;
    private final long expectedBytes;

    // Guarded by this.
    private boolean fetched;
    private boolean released;
    private long fetchedAtMillis;
    private int unsettled;
    private transient Runnable whenSettled = () -> {};
    private final transient List<DiskPlace> verdicts = new ArrayList<>(0);

    OnDisk(DiskTier tier, Shard shard, List<Wanted> wanted) {
        super(null, null, false, false);
        this.tier = tier;
        this.shard = shard;
        this.wanted = wanted;
        places = new ArrayList<>(wanted.size());
        long bytes = 0;
        for (Wanted each : wanted) {
            places.add(each.place);
            bytes += tier.log.entryBytes(each.place.page());
        }
        expectedBytes = bytes;
    }

    /** About the size of the entries. */
    public long expectedBytes() {
        return expectedBytes;
    }

    /**
     * Returns at once. {@code done} runs when each entry has been read, or its {@link Damage} has ended. That can be on any
     * thread and under the shard's lock, so it must only hand work over.
     */
    public void fetch(Runnable done) {
        tier.fetcher.fetch(places, () -> {
            synchronized (this) {
                unsettled = 1;
                whenSettled = done;
            }
            for (Wanted each : wanted) {
                if (tier.reads.failureOf(each.place) != null) {
                    synchronized (this) {
                        unsettled++;
                    }
                    requireNonNull(shard.entryRepair()).begin(each.table, each.place, this);
                }
            }
            countDown();
        });
    }

    public synchronized boolean isFetched() {
        return fetched;
    }

    /** Lets the entries go. It may be called at any time, and more than once. */
    public synchronized void release() {
        if (fetched && !released) {
            tier.unreleased.remove(this);
            letGo();
        }
        released = true;
    }

    synchronized void releaseIfFetchedBefore(long millis) {
        if (fetchedAtMillis < millis) {
            release();
        }
    }

    /** Takes the end of a damage. An entry that is no longer there has no verdict. */
    void settle(DiskPlace place, @Nullable Read verdict) {
        if (verdict != null) {
            synchronized (this) {
                tier.reads.hold(place, verdict);
                verdicts.add(place);
            }
        }
        countDown();
    }

    private void countDown() {
        Runnable done;
        synchronized (this) {
            if (--unsettled > 0) {
                return;
            }
            done = whenSettled;
            hold();
        }
        done.run();
    }

    private void letGo() {
        verdicts.forEach(tier.reads::release);
        tier.fetcher.release(places);
    }

    private void hold() {
        fetched = true;
        fetchedAtMillis = tier.clock.getAsLong();
        if (released) {
            letGo();
        } else {
            tier.unreleased.add(this);
        }
    }
}
