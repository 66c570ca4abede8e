package io.filbert.store;

import io.filbert.store.disk.DiskPlace;
import io.filbert.store.disk.Fetcher.Fetched;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One shard's way to its entries on disk. Guarded by that shard's lock. An entry that has been fetched is copied into a
 * window of the address space, where it is read like any other record.
 */
final class DiskEntries {
    private static final int FIRST_WINDOW_BYTES = 4096;

    final DiskTier tier;

    /** What the entries count for in their tables' bytes. */
    long weightBytes;

    // For the tier's statistics.
    long hits;
    long promotions;

    private final Space records;
    private final EntryRecord record;
    private final long windowAddress;
    private ByteBuffer window = Bytes.NONE;

    /** What the window holds. So an entry that an operation has found once, it finds again. */
    private @Nullable DiskPlace shown;

    private final Map<DiskPlace, Fetched> promised = new HashMap<>();
    private final List<DiskPlace> wanted = new ArrayList<>();
    private boolean missesAny;

    DiskEntries(DiskTier tier, Space records, EntryRecord record, int shard) {
        this.tier = tier;
        this.records = records;
        this.record = record;
        windowAddress = records.windowAddress(shard);
    }

    /** If so, a {@link #load} that follows cannot miss it, whoever releases it meanwhile. */
    boolean isAtHand(long place, long slot) {
        DiskPlace where = placeOf(place, slot);
        Fetched fetched = tier.fetcher.get(where);
        if (fetched != null) {
            promised.put(where, fetched);
        }
        return fetched != null;
    }

    /** Says that the entries found at hand and not loaded are not needed after all. */
    void forgetPromised() {
        promised.clear();
    }

    /** Adds an entry to those that {@link #requireWanted} checks, and returns about its size. */
    int want(long place, long slot) {
        DiskPlace where = placeOf(place, slot);
        missesAny |= tier.fetcher.get(where) == null;
        wanted.add(where);
        return tier.log.entryBytes(where.page());
    }

    /** Throws {@link OnDisk} unless all the entries wanted since the last call are at hand. */
    void requireWanted() {
        if (missesAny) {
            throw missing();
        }
        wanted.clear();
    }

    /** For all the entries wanted since the last call. */
    OnDisk missing() {
        OnDisk missing = new OnDisk(tier, new ArrayList<>(wanted));
        wanted.clear();
        promised.clear();
        missesAny = false;
        return missing;
    }

    /** Loads an entry into the shard's record, or throws {@link OnDisk} or {@link DiskFault}. */
    EntryRecord load(long place, long slot) {
        DiskPlace where = placeOf(place, slot);
        Fetched kept = promised.remove(where);
        if (!where.equals(shown)) {
            Fetched fetched = kept != null ? kept : tier.fetcher.get(where);
            if (fetched == null) {
                wanted.add(where);
                throw missing();
            }
            show(requireRecord(fetched));
            shown = where;
        }
        return record.load(windowAddress);
    }

    /** Counts an entry that has come into a table. */
    void add(Table table, long slot) {
        count(table, tier.log.weightBytes(DiskSlot.page(slot)));
    }

    /** Counts an entry that has left its table, or the disk. */
    void forget(Table table, long slot) {
        count(table, -tier.log.weightBytes(DiskSlot.page(slot)));
        tier.log.release(DiskSlot.page(slot));
    }

    private void count(Table table, int bytes) {
        weightBytes += bytes;
        table.bytes += bytes;
    }

    private DiskPlace placeOf(long place, long slot) {
        return tier.log.placeOf(DiskSlot.page(slot), DiskSlot.fingerprint(place, slot));
    }

    private void show(byte[] bytes) {
        if (window.capacity() < bytes.length + Long.BYTES) {
            window = ByteBuffer.allocateDirect(
                            Math.max(FIRST_WINDOW_BYTES, Integer.highestOneBit(bytes.length) * 2 + Long.BYTES))
                    .order(ByteOrder.LITTLE_ENDIAN);
            records.setWindow(windowAddress, window);
        }
        window.put(0, bytes);
    }

    private static byte[] requireRecord(Fetched fetched) {
        if (fetched.record == null) {
            throw new DiskFault(
                    fetched.overloaded
                            ? "Too much is being read from the disk tier at once; try again, or ask for fewer entries"
                            : "An entry on the disk tier cannot be read: " + fetched.failure + ". Set or delete it",
                    fetched.overloaded);
        }
        return fetched.record;
    }
}
