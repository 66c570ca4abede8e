package io.filbert.store.index;

import static java.util.Objects.requireNonNull;

import io.filbert.store.alloc.Space;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.KeyHashing;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Walks the tables of one shard in the order of their hashes. Guarded by that shard's lock. */
public final class Scanner {
    /** The cursor after the last entry. */
    public static final long END = -1;

    /** A cursor is the top bits of a hash: enough for the deepest prefix and its tag. */
    private static final int CURSOR_BITS = Table.MAX_DEPTH + Segment.TAG_BITS;

    private static final int CURSOR_SHIFT = Long.SIZE - CURSOR_BITS;

    // How far a scan reads ahead on disk: about what a step uses. Neighbours in this order often share a block.
    private static final int AHEAD_ENTRIES = 256;
    private static final int AHEAD_BYTES = 256 << 10;

    private static final int TOUCHED_SLOTS = 48;
    private static final int CACHE_LINE_BYTES = 64;

    /** Receives loads that are made only to warm the cache, so that the compiler keeps them. */
    int touched;

    private final KeyHashing store;
    private final Space records;
    private final Space space;
    private final EntryRecord record;
    private final @Nullable DiskEntries disk;

    // The segment that is being walked.
    private long handle;
    private long segmentStart;

    public Scanner(KeyHashing store, Space space, Space records, EntryRecord record, @Nullable DiskEntries disk) {
        this.store = store;
        this.records = records;
        this.space = space;
        this.record = record;
        this.disk = disk;
    }

    /** Gets what the index knows of an entry on disk, which has over half of {@code maxBytes}. */
    public interface DiskVisitor {
        void accept(int fingerprint, int maxBytes);
    }

    /** Whether a scan can go on from this number. */
    public static boolean isCursor(long cursor) {
        return cursor >>> CURSOR_BITS == 0;
    }

    /**
     * Like {@code Shard.scan}.
     *
     * @param onUnreadable if given, it hears of each entry on disk that cannot be read, which is then left out
     */
    public long scan(
            Keyspace keyspace,
            int partition,
            long cursor,
            Predicate<EntryRecord> visitor,
            @Nullable Consumer<DiskFault> onUnreadable) {
        if (!isCursor(cursor)) {
            throw new IllegalArgumentException("not a cursor: " + cursor);
        }
        Table table = keyspace.tables[partition];
        if (table == null) {
            return END;
        }
        boolean wantsMore = true;
        boolean advanced = false;
        long from = cursor << CURSOR_SHIFT;
        do {
            enter(table, from);
            int depth = Segment.depth(handle);
            // A cursor that a deeper segment made, on another member, can lie inside one of our tags.
            int partialTag = from << (depth + Segment.TAG_BITS) != 0 ? Segment.tagOfHash(from, depth) : -1;
            int lastTag = -1;
            int touchedUpTo = 0;
            ByteBuffer buffer = space.buffer(Segment.address(handle));
            int base = space.offset(Segment.address(handle));
            for (int position = seek(from), capacity = Segment.capacity(handle); position < capacity; position++) {
                long slot = Segment.get(buffer, base, handle, position);
                if (slot == 0) {
                    continue;
                }
                if (Segment.tag(slot) != lastTag && (!wantsMore || (disk != null && !isTagAtHand(position)))) {
                    if (!advanced) {
                        throw readAhead(table, position);
                    }
                    return placeOf(slot) >>> CURSOR_SHIFT;
                }
                if (position >= touchedUpTo) {
                    touchedUpTo = Math.min(capacity, position + TOUCHED_SLOTS);
                    touchRecords(position, touchedUpTo);
                }
                lastTag = Segment.tag(slot);
                advanced = true;
                if (load(table, slot, position, onUnreadable)
                        && (lastTag != partialTag
                                || Long.compareUnsigned(record.keyHash(store.hashSeed()), from) >= 0)) {
                    wantsMore &= visitor.test(record);
                }
            }
            from = Segment.nextHash(handle, from);
        } while (from != 0);
        return END;
    }

    /**
     * Visits the entries of one segment, and never reads the disk: {@code onDisk} hears of those there. The cursor is the first, or one that this
     * method has returned.
     */
    public long scanMemory(
            Keyspace keyspace, int partition, long cursor, Consumer<EntryRecord> visitor, DiskVisitor onDisk) {
        Table table = keyspace.tables[partition];
        if (table == null) {
            return END;
        }
        enter(table, cursor << CURSOR_SHIFT);
        for (int position = 0; position < Segment.capacity(handle); position++) {
            long slot = slotAt(position);
            if (DiskSlot.is(slot)) {
                onDisk.accept(
                        DiskSlot.fingerprint(placeOf(slot), slot),
                        requireNonNull(disk).maxBytes(slot));
            } else if (slot != 0) {
                visitor.accept(record.load(Segment.record(slot)));
            }
        }
        long next = Segment.nextHash(handle, segmentStart);
        return next == 0 ? END : next >>> CURSOR_SHIFT;
    }

    /** Visits the entries whose hashes begin with the cursor, of which there is seldom more than one. */
    public void visit(Keyspace keyspace, int partition, long cursor, Consumer<EntryRecord> visitor) {
        long hash = cursor << CURSOR_SHIFT;
        for (int position = first(keyspace, partition, hash); position >= 0; position = next(position, hash)) {
            load(requireNonNull(keyspace.tables[partition]), slotAt(position), position, null);
            if (record.keyHash(store.hashSeed()) >>> CURSOR_SHIFT == cursor) {
                visitor.accept(record);
            }
        }
    }

    /** Visits the entries that have a {@code Damage}'s fingerprint. May throw {@link OnDisk} or {@link DiskFault}. */
    public void visitFingerprint(Keyspace keyspace, int partition, int fingerprint, Consumer<EntryRecord> visitor) {
        long hash = DiskSlot.hashOf(fingerprint);
        Predicate<EntryRecord> untilPast = entry -> {
            boolean matches = DiskSlot.fingerprintOf(entry.keyHash(store.hashSeed())) == fingerprint;
            if (matches) {
                visitor.accept(entry);
            }
            return matches;
        };
        if (disk == null) {
            // Without a disk, segments can be so deep that one fingerprint has several tags.
            scan(keyspace, partition, hash >>> CURSOR_SHIFT, untilPast, null);
            return;
        }
        want(keyspace, partition, hash >>> CURSOR_SHIFT);
        requireWanted();
        for (int position = first(keyspace, partition, hash); position >= 0; position = next(position, hash)) {
            load(requireNonNull(keyspace.tables[partition]), slotAt(position), position, null);
            boolean unused = untilPast.test(record);
        }
    }

    /** The slots on disk that have a hash's fingerprint, and those in memory that may. */
    public long[] slotsOf(Keyspace keyspace, int partition, long hash) {
        return IntStream.iterate(
                        first(keyspace, partition, hash), position -> position >= 0, after -> next(after, hash))
                .mapToLong(this::slotAt)
                .toArray();
    }

    /** Whether {@link #visit} needs no read from the disk. */
    public boolean isAtHand(Keyspace keyspace, int partition, long cursor) {
        long hash = cursor << CURSOR_SHIFT;
        for (int position = disk == null ? -1 : first(keyspace, partition, hash);
                position >= 0;
                position = next(position, hash)) {
            if (DiskSlot.is(slotAt(position)) && !requireNonNull(disk).isAtHand(hash, slotAt(position))) {
                disk.forgetPromised();
                return false;
            }
        }
        return true;
    }

    /**
     * Names entries that are about to be needed, so that {@link #requireWanted} has them all read at once. Returns about
     * the bytes that they have on disk.
     */
    public int want(Keyspace keyspace, int partition, long cursor) {
        long hash = cursor << CURSOR_SHIFT;
        int bytes = 0;
        for (int position = disk == null ? -1 : first(keyspace, partition, hash);
                position >= 0;
                position = next(position, hash)) {
            bytes += DiskSlot.is(slotAt(position))
                    ? requireNonNull(disk).want(requireNonNull(keyspace.tables[partition]), hash, slotAt(position))
                    : 0;
        }
        return bytes;
    }

    public int want(Keyspace keyspace, Key key) {
        return want(keyspace, key.partition, key.hash(store.hashSeed()) >>> CURSOR_SHIFT);
    }

    /** Throws {@link OnDisk} unless all that was wanted is at hand. It has to follow in the same hold of the lock. */
    public void requireWanted() {
        if (disk != null) {
            disk.requireWanted();
        }
    }

    /** A scan meets records in no order of address, so their cache misses are made to overlap. */
    private void touchRecords(int from, int to) {
        int sum = 0;
        for (int position = from; position < to; position++) {
            long slot = slotAt(position);
            if (slot != 0 && !DiskSlot.is(slot)) {
                ByteBuffer buffer = records.buffer(Segment.record(slot));
                int at = Math.min(records.offset(Segment.record(slot)), buffer.limit() - 3 * CACHE_LINE_BYTES);
                sum += buffer.get(at)
                        + buffer.get(at + CACHE_LINE_BYTES)
                        + buffer.get(at + 2 * CACHE_LINE_BYTES)
                        + buffer.get(at + 3 * CACHE_LINE_BYTES - 1);
            }
        }
        touched = sum;
    }

    private void enter(Table table, long hash) {
        handle = Table.segmentFor(table.directory, hash);
        segmentStart = Segment.firstHash(handle, hash);
    }

    private int seek(long hash) {
        long address = Segment.address(handle);
        return Segment.seek(
                space.buffer(address), space.offset(address), handle, Segment.tagOfHash(hash, Segment.depth(handle)));
    }

    /** The position of the first slot that may have this hash, or -1. */
    private int first(Keyspace keyspace, int partition, long hash) {
        Table table = keyspace.tables[partition];
        if (table == null) {
            return -1;
        }
        enter(table, hash);
        return next(seek(hash) - 1, hash);
    }

    private int next(int after, long hash) {
        int tag = Segment.tagOfHash(hash, Segment.depth(handle));
        for (int position = after + 1; hasTag(position, tag); position++) {
            if (!DiskSlot.is(slotAt(position)) || DiskSlot.matches(slotAt(position), hash)) {
                return position;
            }
        }
        return -1;
    }

    private boolean hasTag(int position, int tag) {
        return position < Segment.capacity(handle) && slotAt(position) != 0 && Segment.tag(slotAt(position)) == tag;
    }

    private long slotAt(int position) {
        long address = Segment.address(handle);
        return Segment.get(space.buffer(address), space.offset(address), handle, position);
    }

    private long placeOf(long slot) {
        return Segment.place(segmentStart, handle, slot);
    }

    /** Entries with one tag are never parted, so a scan can begin on them only if it has them all. */
    private boolean isTagAtHand(int first) {
        int tag = Segment.tag(slotAt(first));
        for (int position = first; hasTag(position, tag); position++) {
            long slot = slotAt(position);
            if (DiskSlot.is(slot) && !requireNonNull(disk).isAtHand(placeOf(slot), slot)) {
                disk.forgetPromised();
                return false;
            }
        }
        return true;
    }

    private OnDisk readAhead(Table table, int first) {
        int firstTag = Segment.tag(slotAt(first));
        long bytes = 0;
        for (int position = first, count = 0; position < Segment.capacity(handle); position++) {
            long slot = slotAt(position);
            if (DiskSlot.is(slot)) {
                if ((count++ >= AHEAD_ENTRIES || bytes >= AHEAD_BYTES) && Segment.tag(slot) != firstTag) {
                    break;
                }
                bytes += requireNonNull(disk).want(table, placeOf(slot), slot);
            }
        }
        return requireNonNull(disk).missing();
    }

    private boolean load(Table table, long slot, int position, @Nullable Consumer<DiskFault> onUnreadable) {
        try {
            EntryRecord loaded = DiskSlot.is(slot)
                    ? requireNonNull(disk).load(table, placeOf(slot), slot)
                    : record.load(Segment.record(slot));
            Segment.show(handle, position, loaded.words());
            return true;
        } catch (DiskFault fault) {
            if (onUnreadable == null) {
                throw fault;
            }
            if (fault.overloaded) {
                throw readAhead(table, position);
            }
            onUnreadable.accept(fault);
            return false;
        }
    }
}
