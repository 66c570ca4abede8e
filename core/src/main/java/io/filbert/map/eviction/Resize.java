package io.filbert.map.eviction;

import io.filbert.map.GridMap;
import io.filbert.map.Maps;
import io.filbert.object.Ownership;
import io.filbert.object.StoredObject;
import io.filbert.store.Store;
import io.filbert.store.alloc.Tier;

/**
 * Changes the capacity of one tier while the member serves, a bounded step at a time. Confined to one thread, which
 * holds no lock; a member has one at a time.
 *
 * <p>A shrinking tier gives up only what is free, and then has more freed by the usual means: compaction, moves to
 * another tier, and last eviction. So writes go on meanwhile, and a member never holds more than its capacity of the
 * moment.
 */
public final class Resize {
    /** How a step has ended. */
    public enum State {
        DONE,
        /** Go on at once. */
        BUSY,
        /** Others have to act first. Go on shortly. */
        WAITING
    }

    /** The capacity is as it was before. */
    public static final class RefusedException extends RuntimeException {

        public RefusedException(String message) {
            super(message);
        }
    }

    private static final long PATIENCE_MILLIS = 10_000;

    /** What a shrinking tier keeps free for writes. */
    private static final int SPARE_PAGES = 2;

    /** Partly filled pages take up to this share of a capacity. */
    private static final int OPEN_PAGES_DIVISOR = 25;

    private final Maps maps;
    private final Store store;
    private final Evictor evictor;
    private final Tier tier;
    private final long oldBytes;
    private final long targetBytes;
    private long progressMillis;
    private long writtenBytes;

    /** Throws {@link RefusedException} if entries that may not be evicted would not fit. */
    public Resize(Maps maps, Ownership ownership, Tier tier, long capacityBytes) {
        this.maps = maps;
        this.tier = tier;
        store = maps.store();
        evictor = new Evictor(maps, ownership);
        oldBytes = tier.capacityBytes();
        targetBytes = capacityBytes;
        progressMillis = maps.nowMillis();
        requireRoom(maps, tier, targetBytes);
    }

    /** Throws what a change to this capacity would throw at its start. */
    public static void requireRoom(Maps maps, Tier tier, long targetBytes) {
        long oldBytes = tier.capacityBytes();
        long totalBytes = maps.store().capacityBytes() - tier.usableBytes(oldBytes) + tier.usableBytes(targetBytes);
        long keptBytes = bytesThatMustStay(maps);
        long roomBytes =
                totalBytes - totalBytes / OPEN_PAGES_DIVISOR - maps.headroom().leastFreeBytes();
        if (targetBytes < oldBytes && keptBytes > 0 && keptBytes > roomBytes) {
            throw new RefusedException("Maps without an eviction policy hold " + mebibytes(keptBytes)
                    + ", and all tiers together would have room for " + mebibytes(Math.max(0, roomBytes)));
        }
    }

    /** Throws {@link RefusedException} if nothing more can be freed. */
    public State step() {
        long capacityBytes = tier.capacityBytes();
        long spareBytes = tier.unusedBytes() - (long) SPARE_PAGES * store.pageBytes();
        long freeBytes =
                Math.min(spareBytes, store.unusedBytes() - maps.headroom().leastFreeBytes());
        if (targetBytes >= capacityBytes - Math.max(0, freeBytes)) {
            setCapacity(targetBytes);
            if (tier.giveBack()) {
                end(targetBytes);
                return State.DONE;
            }
            return awaitCleaning();
        }
        store.shrinking = tier;
        if (freeBytes >= store.pageBytes()) {
            setCapacity(capacityBytes - freeBytes);
            progressMillis = maps.nowMillis();
            return State.BUSY;
        }
        checkPatience();
        boolean vacated = spareBytes < store.pageBytes() ? store.vacate(tier) : store.reclaim();
        // Entries do not return from the disk in bulk, so free memory is of no use to it.
        boolean evicted = evictor.upkeep() || (tier == store.disk() && evictor.evictSome());
        return evicted || vacated ? State.BUSY : State.WAITING;
    }

    /** A disk's entries have to leave the end of its file, which counts as progress for as long as it is written. */
    private State awaitCleaning() {
        if (tier.stats().writtenBytes() != writtenBytes) {
            writtenBytes = tier.stats().writtenBytes();
            progressMillis = maps.nowMillis();
        }
        checkPatience();
        return State.WAITING;
    }

    private void checkPatience() {
        if (maps.nowMillis() - progressMillis > PATIENCE_MILLIS) {
            long capacityBytes = tier.capacityBytes();
            cancel();
            throw new RefusedException("The " + tier.name() + " tier could not be brought below "
                    + mebibytes(capacityBytes) + ": what is left can be neither moved nor evicted");
        }
    }

    /** Gives up, and goes back to the old capacity. */
    public void cancel() {
        end(oldBytes);
    }

    private void end(long capacityBytes) {
        store.shrinking = null;
        setCapacity(capacityBytes);
    }

    private void setCapacity(long capacityBytes) {
        tier.resize(capacityBytes);
        maps.headroom().fitToCapacity();
    }

    private static long bytesThatMustStay(Maps maps) {
        Store store = maps.store();
        long bytes = 0;
        long allBytes = 0;
        for (StoredObject object : maps.objects().all()) {
            bytes += object instanceof GridMap map && map.evicts() ? 0 : object.bytes();
            allBytes += object.bytes();
        }
        // A map's bytes include its index, which may have a heap of its own.
        return store.sharesIndexHeap() || bytes == 0
                ? bytes
                : (long) (bytes * Math.max(0, 1 - (double) store.indexBytes() / allBytes));
    }

    private static String mebibytes(long bytes) {
        return (bytes >> 20) + " MiB";
    }
}
