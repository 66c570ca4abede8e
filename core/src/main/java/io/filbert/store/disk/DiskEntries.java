package io.filbert.store.disk;

import io.filbert.store.Shard;
import io.filbert.store.alloc.Bytes;
import io.filbert.store.alloc.Space;
import io.filbert.store.disk.DiskReads.Kind;
import io.filbert.store.disk.DiskReads.Read;
import io.filbert.store.disk.log.DiskPlace;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryRecord;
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
public final class DiskEntries {
    private static final int FIRST_WINDOW_BYTES = 4096;

    public final DiskTier tier;

    /** What the entries count for in their tables' bytes. */
    public long weightBytes;

    // For the tier's statistics.
    public long hits;
    public long promotions;

    /** Rises for each entry that is found at hand although the disk cannot read it, unless it is known to be lost. */
    long unsound;

    private final Shard shard;
    private final Space records;
    private final EntryRecord record;
    private final long windowAddress;
    private ByteBuffer window = Bytes.NONE;

    /** What the window holds. So an entry that an operation has found once, it finds again. */
    private @Nullable DiskPlace shown;

    private final Map<DiskPlace, Read> promised = new HashMap<>();
    private final List<OnDisk.Wanted> wanted = new ArrayList<>();
    private boolean missesAny;

    DiskEntries(DiskTier tier, Space records, EntryRecord record, Shard shard) {
        this.shard = shard;
        this.tier = tier;
        this.records = records;
        this.record = record;
        windowAddress = records.windowAddress(shard.number());
    }

    /** If so, a {@link #load} that follows cannot miss it, whoever releases it meanwhile. */
    public boolean isAtHand(long place, long slot) {
        DiskPlace where = placeOf(place, slot);
        Read read = tier.reads.get(where);
        if (read != null) {
            promised.put(where, read);
            unsound += read.kind() == Kind.READ || read.kind() == Kind.LOST ? 0 : 1;
        }
        return read != null;
    }

    /** Says that the entries found at hand and not loaded are not needed after all. */
    public void forgetPromised() {
        promised.clear();
    }

    /** Adds an entry to those that {@link #requireWanted} checks, and returns about its size. */
    public int want(Table table, long place, long slot) {
        DiskPlace where = placeOf(place, slot);
        missesAny |= tier.reads.get(where) == null;
        wanted.add(new OnDisk.Wanted(table, where));
        return tier.log.entryBytes(where.page());
    }

    /** At least an entry's size, and at most twice that. */
    public int maxBytes(long slot) {
        return tier.log.entryBytes(DiskSlot.page(slot));
    }

    /** Throws {@link OnDisk} unless all the entries wanted since the last call are at hand. */
    public void requireWanted() {
        if (missesAny) {
            throw missing();
        }
        wanted.clear();
    }

    /** For all the entries wanted since the last call. */
    public OnDisk missing() {
        OnDisk missing = new OnDisk(tier, shard, List.copyOf(wanted));
        wanted.clear();
        promised.clear();
        missesAny = false;
        return missing;
    }

    /** Loads an entry into the shard's record, or throws {@link OnDisk} or {@link DiskFault}. */
    public EntryRecord load(Table table, long place, long slot) {
        DiskPlace where = placeOf(place, slot);
        Read kept = promised.remove(where);
        if (!where.equals(shown)) {
            Read read = kept != null ? kept : tier.reads.get(where);
            if (read == null) {
                wanted.add(new OnDisk.Wanted(table, where));
                throw missing();
            }
            byte[] bytes = read.record();
            if (bytes == null) {
                throw new DiskFault(read.failure(), read.kind() == Kind.TRY_AGAIN);
            }
            show(bytes);
            shown = where;
        }
        return record.load(windowAddress);
    }

    /** Counts an entry that has come into a table. */
    public void add(Table table, long slot) {
        count(table, tier.log.weightBytes(DiskSlot.page(slot)));
    }

    /** Counts an entry that has left its table, or the disk. */
    public void forget(Table table, long slot) {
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

    /** Loads a record that is on the Java heap. */
    EntryRecord show(byte[] bytes) {
        shown = null;
        if (window.capacity() < bytes.length + Long.BYTES) {
            window = ByteBuffer.allocateDirect(
                            Math.max(FIRST_WINDOW_BYTES, Integer.highestOneBit(bytes.length) * 2 + Long.BYTES))
                    .order(ByteOrder.LITTLE_ENDIAN);
            records.setWindow(windowAddress, window);
        }
        window.put(0, bytes);
        return record.load(windowAddress);
    }
}
