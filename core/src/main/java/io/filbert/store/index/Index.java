package io.filbert.store.index;

import static java.util.Objects.requireNonNull;

import io.filbert.store.alloc.Space;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds, adds and removes records in the tables of one shard, guarded by that shard's lock.
 *
 * <p>A table grows and shrinks one segment at a time, so the longest pause is the split of about a thousand slots.
 * Doubling whole tables was turned down: all partitions would double together, and slots would be 45% to 90% full
 * instead of 75% to 90%.
 */
public final class Index {
    private static final int GROW_ABOVE_PERCENT = 90;
    private static final int SHRINK_BELOW_PERCENT = 55;
    private static final int RESIZE_TO_PERCENT = 80;

    private final Space space;
    private final Space records;
    private final SegmentHeap segments;
    private final EntryRecord record;
    private final @Nullable DiskEntries disk;
    private final long[] scratch;

    /** Where the last successful lookup ended. */
    private long foundSegment;

    private int foundPosition;
    private boolean foundOnDisk;

    /** Receives loads that are made only to warm the cache, so that the compiler keeps them. */
    int touched;

    public Index(Space space, Space records, SegmentHeap segments, EntryRecord record, @Nullable DiskEntries disk) {
        this.disk = disk;
        this.space = space;
        this.records = records;
        this.segments = segments;
        this.record = record;
        scratch = new long[(segments.maxWords() + 1) * Segment.MAX_WIDTH];
    }

    /** Gives a new table its first segment. Returns false if there is no room. */
    public boolean open(Table table) {
        long handle = segments.allocate(table, 1, 1, 0, 0);
        if (handle != Space.NULL) {
            install(table, 0, handle, 0, 0);
        }
        return handle != Space.NULL;
    }

    /** If the key is present, loads its record and remembers its slot. May throw {@code OnDisk} or {@link DiskFault}. */
    public boolean find(Table table, Key key, long hash) {
        long handle = Table.segmentFor(table.directory, hash);
        ByteBuffer buffer = bufferOf(handle);
        int base = baseOf(handle);
        int capacity = Segment.capacity(handle);
        int tag = Segment.tagOfHash(hash, Segment.depth(handle));
        if (key.seenAt < capacity) {
            long slot = Segment.get(buffer, base, handle, key.seenAt);
            if (Segment.isRecord(slot, tag) && record.load(Segment.record(slot)).hasKey(key)) {
                return found(handle, key.seenAt, false);
            }
        }
        int onDisk = 0;
        touched = (int) Segment.touch(buffer, base, handle, tag);
        for (int position = Segment.seek(buffer, base, handle, tag); position < capacity; position++) {
            long slot = Segment.get(buffer, base, handle, position);
            if (slot == 0 || Segment.tag(slot) != tag) {
                break;
            }
            if (DiskSlot.is(slot)) {
                onDisk += DiskSlot.matches(slot, hash) ? 1 : 0;
                continue;
            }
            // Or the miss on the value would begin only when the header has come.
            touched = records.touch(Segment.record(slot));
            if (record.load(Segment.record(slot)).hasKey(key)) {
                key.seenAt = position;
                return found(handle, position, false);
            }
        }
        return onDisk > 0 && findOnDisk(table, handle, key, hash, onDisk);
    }

    /** Whether the entry that {@link #find} found last is on disk. */
    public boolean foundOnDisk() {
        return foundOnDisk;
    }

    /** Points the slot that was found last at another copy of its record. */
    public void replaceFound(long newRecord) {
        setFoundSlot(Segment.withRecord(foundSlot(), newRecord));
    }

    public SlotWords foundWords() {
        Segment.show(foundSegment, foundPosition, record.words());
        return record.words();
    }

    public long foundSlot() {
        return Segment.get(bufferOf(foundSegment), baseOf(foundSegment), foundSegment, foundPosition);
    }

    public void setFoundSlot(long slot) {
        Segment.set(bufferOf(foundSegment), baseOf(foundSegment), foundSegment, foundPosition, slot);
    }

    /** Empties the slot that was found last. Never fails: shrinking is skipped when there is no room for it. */
    public void removeFound(Table table, long hash) {
        ByteBuffer buffer = bufferOf(foundSegment);
        int base = baseOf(foundSegment);
        Segment.remove(buffer, base, foundSegment, foundPosition);
        table.size--;
        int count = Segment.count(buffer, base);
        int width = Segment.width(foundSegment);
        if (count * 100 < Segment.capacity(foundSegment) * SHRINK_BELOW_PERCENT
                && segments.wordsFor(wordsFor(count + 1, width)) < Segment.words(foundSegment)) {
            resize(table, hash, wordsFor(count + 1, width), width);
        }
    }

    /** Follows a record that compaction has moved. */
    public void relocate(Table table, long hash, long from, long to) {
        if (!findRecord(table, hash, from)) {
            throw new AssertionError("the record at " + from + " is not in its table");
        }
        replaceFound(to);
    }

    /** Like {@link #find}, for the slot with this {@link Segment#reference}, whose record is not read. */
    public boolean findRecord(Table table, long hash, long reference) {
        foundSegment = Table.segmentFor(table.directory, hash);
        ByteBuffer buffer = bufferOf(foundSegment);
        int base = baseOf(foundSegment);
        int tag = Segment.tagOfHash(hash, Segment.depth(foundSegment));
        foundPosition = Segment.seek(buffer, base, foundSegment, tag);
        for (; foundPosition < Segment.capacity(foundSegment); foundPosition++) {
            long slot = Segment.get(buffer, base, foundSegment, foundPosition);
            if (slot == 0 || Segment.tag(slot) != tag) {
                break;
            }
            if (Segment.reference(slot) == reference) {
                return true;
            }
        }
        return false;
    }

    /** The width of the slot that was found last. */
    public int foundWidth() {
        return Segment.width(foundSegment);
    }

    /**
     * Makes sure that the hash's segment has slots of at least this width, and so many free ones. Returns false if there
     * is no room. Either way, what was found last has to be found again.
     */
    public boolean makeRoom(Table table, long hash, long seed, int minWidth, int freeSlots) {
        while (true) {
            long handle = Table.segmentFor(table.directory, hash);
            int capacity = Segment.capacity(handle);
            int width = Math.max(minWidth, Segment.width(handle));
            int count = Segment.count(bufferOf(handle), baseOf(handle)) + freeSlots;
            boolean wideEnough = width == Segment.width(handle);
            if (wideEnough && count * 100 <= capacity * GROW_ABOVE_PERCENT) {
                return true;
            }
            int words = wideEnough ? (capacity + 1) * width : wordsFor(count, width);
            if (!(words <= segments.maxWords() ? resize(table, hash, words, width) : split(table, hash, seed))) {
                return wideEnough && count <= capacity;
            }
        }
    }

    /** Adds a slot, and leaves the record's {@link SlotWords} on it. */
    public void insert(Table table, long hash, long newRecord) {
        long handle = Table.segmentFor(table.directory, hash);
        long slot = Segment.slot(Segment.tagOfHash(hash, Segment.depth(handle)), newRecord);
        Segment.show(handle, Segment.insert(bufferOf(handle), baseOf(handle), handle, slot), record.words());
        table.size++;
    }

    private boolean found(long handle, int position, boolean onDisk) {
        foundSegment = handle;
        foundPosition = position;
        foundOnDisk = onDisk;
        Segment.show(handle, position, record.words());
        return true;
    }

    /** Looks at the slots on disk that have the key's fingerprint. Nearly always there is one, and it is the key's. */
    private boolean findOnDisk(Table table, long handle, Key key, long hash, int count) {
        DiskEntries entries = requireNonNull(disk);
        ByteBuffer buffer = bufferOf(handle);
        int base = baseOf(handle);
        int[] positions = new int[count];
        long[] slots = new long[count];
        int position = Segment.seek(buffer, base, handle, Segment.tagOfHash(hash, Segment.depth(handle)));
        for (int i = 0; i < count; position++) {
            positions[i] = position;
            slots[i] = Segment.get(buffer, base, handle, position);
            i += DiskSlot.is(slots[i]) && DiskSlot.matches(slots[i], hash) ? 1 : 0;
        }
        if (count == 1 && key.assumption == Key.Assumption.PRESENT) {
            record.loadUnknown();
            return found(handle, positions[0], true);
        }
        if (count > 1) {
            Arrays.stream(slots).forEach(slot -> entries.want(table, hash, slot));
            entries.requireWanted();
        }
        DiskFault fault = null;
        int unreadablePosition = 0;
        for (int i = 0; i < count; i++) {
            try {
                if (entries.load(table, hash, slots[i]).hasKey(key)) {
                    return found(handle, positions[i], true);
                }
            } catch (DiskFault unreadable) {
                fault = unreadable;
                unreadablePosition = positions[i];
            }
        }
        if (fault != null && (fault.overloaded || key.assumption == Key.Assumption.NONE)) {
            throw fault;
        }
        record.loadUnknown();
        return fault != null && found(handle, unreadablePosition, true);
    }

    private boolean resize(Table table, long hash, int words, int width) {
        long old = Table.segmentFor(table.directory, hash);
        int prefix = prefix(hash, Segment.depth(old));
        long handle = segments.allocate(table, words, width, prefix, Segment.depth(old));
        if (handle == Space.NULL) {
            return false;
        }
        install(table, prefix, handle, 0, extract(old));
        segments.free(old);
        return true;
    }

    private boolean split(Table table, long hash, long seed) {
        long old = Table.segmentFor(table.directory, hash);
        int depth = Segment.depth(old) + 1;
        if (depth > (disk == null ? Table.MAX_DEPTH : DiskSlot.MAX_DEPTH)) {
            return false;
        }
        int count = extract(old);
        int middle = 0;
        while (middle < count && scratch[middle * Segment.MAX_WIDTH] >= 0) {
            middle++;
        }
        int prefix = prefix(hash, depth) & ~1;
        int width = Segment.width(old);
        long low = segments.allocate(table, wordsFor(middle, width), width, prefix, depth);
        if (low == Space.NULL) {
            return false;
        }
        long high = segments.allocate(table, wordsFor(count - middle, width), width, prefix + 1, depth);
        if (high == Space.NULL) {
            segments.free(low);
            return false;
        }
        retag(0, middle, hash, depth, seed);
        retag(middle, count, hash, depth, seed);
        install(table, prefix, low, 0, middle);
        install(table, prefix + 1, high, middle, count);
        segments.free(old);
        return true;
    }

    /** A deeper segment's tags hold one more bit of the hash, for which the keys in memory have to be read. */
    private void retag(int from, int to, long anyHash, int depth, long seed) {
        long oldStart = anyHash & ~(-1L >>> (depth - 1));
        int step = Segment.MAX_WIDTH;
        int sum = 0;
        for (int i = from * step; i < to * step; i += step) {
            long address = Segment.record(scratch[i]);
            sum += DiskSlot.is(scratch[i]) ? 0 : records.buffer(address).get(records.offset(address));
        }
        touched = sum;
        for (int i = from * step; i < to * step; i += step) {
            long known = oldStart | (long) Segment.tag(scratch[i]) << (Long.SIZE - Segment.TAG_BITS - depth + 1);
            long hash = DiskSlot.is(scratch[i])
                    ? DiskSlot.hashOf(DiskSlot.fingerprint(known, scratch[i]))
                    : record.load(Segment.record(scratch[i])).keyHash(seed);
            int tag = Segment.tagOfHash(hash, depth);
            scratch[i] = Segment.withTag(scratch[i], tag);
            // Only slots whose old tags were equal can be out of order.
            for (int place = i; place > from * step && Segment.tag(scratch[place - step]) > tag; place -= step) {
                for (int word = place; word < place + step; word++) {
                    long swapped = scratch[word];
                    scratch[word] = scratch[word - step];
                    scratch[word - step] = swapped;
                }
            }
        }
    }

    private int extract(long handle) {
        return Segment.extract(bufferOf(handle), baseOf(handle), handle, scratch);
    }

    private void install(Table table, int prefix, long handle, int from, int to) {
        Segment.fill(bufferOf(handle), baseOf(handle), handle, scratch, from, to);
        table.install(prefix, handle);
    }

    private static int wordsFor(int count, int width) {
        return (count * 100 / RESIZE_TO_PERCENT + 1) * width;
    }

    private ByteBuffer bufferOf(long handle) {
        return space.buffer(Segment.address(handle));
    }

    private int baseOf(long handle) {
        return space.offset(Segment.address(handle));
    }

    private static int prefix(long hash, int depth) {
        return (int) (hash >>> Integer.SIZE >>> (Integer.SIZE - depth));
    }
}
