package io.filbert.store;

import java.nio.ByteBuffer;
import java.util.function.Predicate;

/**
 * Finds, adds and removes records in the tables of one shard, guarded by that shard's lock.
 *
 * <p>A table grows and shrinks one segment at a time, so the longest pause is the split of about a thousand slots.
 * Doubling whole tables was turned down: all partitions would double together, and slots would be 45% to 90% full
 * instead of 75% to 90%.
 */
final class Index {
    private static final int GROW_ABOVE_PERCENT = 90;
    private static final int SHRINK_BELOW_PERCENT = 55;
    private static final int RESIZE_TO_PERCENT = 80;
    private static final int READ_AHEAD_SLOTS = 48;
    private static final int CACHE_LINE_BYTES = 64;

    /** A cursor is the top bits of a hash: enough for the deepest prefix and its tag. */
    private static final int CURSOR_BITS = Table.MAX_DEPTH + Segment.TAG_BITS;

    private static final int CURSOR_SHIFT = Long.SIZE - CURSOR_BITS;

    private final Space space;
    private final Space records;
    private final SegmentHeap segments;
    private final EntryRecord record;
    private final long[] scratch;

    /** Where the last successful lookup ended. */
    private long foundSegment;

    private int foundPosition;

    /** Receives loads that are made only to warm the cache, so that the compiler keeps them. */
    int touched;

    Index(Space space, Space records, SegmentHeap segments, EntryRecord record) {
        this.space = space;
        this.records = records;
        this.segments = segments;
        this.record = record;
        scratch = new long[(segments.maxWords() + 1) * Segment.MAX_WIDTH];
    }

    /** Gives a new table its first segment. Returns false if there is no room. */
    boolean open(Table table) {
        long handle = segments.allocate(table, 1, 1, 0, 0);
        if (handle != Space.NULL) {
            install(table, 0, handle, 0, 0);
        }
        return handle != Space.NULL;
    }

    /** If the key is present, loads its record and remembers its slot. */
    boolean find(Table table, Key key, long hash) {
        long handle = Table.segmentFor(table.directory, hash);
        ByteBuffer buffer = bufferOf(handle);
        int base = baseOf(handle);
        int capacity = Segment.capacity(handle);
        int tag = Segment.tagOfHash(hash, Segment.depth(handle));
        for (int position = Segment.seek(buffer, base, handle, tag); position < capacity; position++) {
            long slot = Segment.get(buffer, base, handle, position);
            if (slot == 0 || Segment.tag(slot) != tag) {
                break;
            }
            if (record.load(Segment.record(slot)).hasKey(key)) {
                foundSegment = handle;
                foundPosition = position;
                record.words().moveTo(handle, position);
                return true;
            }
        }
        return false;
    }

    /** Points the slot that was found last at another copy of its record. */
    void replaceFound(long newRecord) {
        setFoundSlot(Segment.withRecord(foundSlot(), newRecord));
    }

    long foundSlot() {
        return Segment.get(bufferOf(foundSegment), baseOf(foundSegment), foundSegment, foundPosition);
    }

    void setFoundSlot(long slot) {
        Segment.set(bufferOf(foundSegment), baseOf(foundSegment), foundSegment, foundPosition, slot);
    }

    /** Empties the slot that was found last. Never fails: shrinking is skipped when there is no room for it. */
    void removeFound(Table table, long hash) {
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
    void relocate(Table table, long hash, long from, long to) {
        if (!findRecord(table, hash, from)) {
            throw new AssertionError("the record at " + from + " is not in its table");
        }
        replaceFound(to);
    }

    /** Like {@link #find}, for the slot that names this record, which is not read. */
    boolean findRecord(Table table, long hash, long address) {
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
            if (Segment.record(slot) == address) {
                return true;
            }
        }
        return false;
    }

    /** The width of the slot that was found last. */
    int foundWidth() {
        return Segment.width(foundSegment);
    }

    /**
     * Makes sure that the hash's segment has slots of at least this width, and so many free ones. Returns false if there
     * is no room. Either way, what was found last has to be found again.
     */
    boolean makeRoom(Table table, long hash, long seed, int minWidth, int freeSlots) {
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
    void insert(Table table, long hash, long newRecord) {
        long handle = Table.segmentFor(table.directory, hash);
        long slot = Segment.slot(Segment.tagOfHash(hash, Segment.depth(handle)), newRecord);
        record.words().moveTo(handle, Segment.insert(bufferOf(handle), baseOf(handle), handle, slot));
        table.size++;
    }

    /**
     * Visits records in the order of their hashes, from the cursor on, until the visitor returns false. Records with
     * the same tag are never parted, so a few more may follow. Returns where to go on, or {@link Shard#END}.
     */
    long scan(Table table, long cursor, long seed, Predicate<EntryRecord> visitor) {
        boolean wantsMore = true;
        long from = cursor << CURSOR_SHIFT;
        do {
            long handle = Table.segmentFor(table.directory, from);
            ByteBuffer buffer = bufferOf(handle);
            int base = baseOf(handle);
            int capacity = Segment.capacity(handle);
            int depth = Segment.depth(handle);
            long segmentStart = from & ~(-1L >>> depth);
            int firstTag = Segment.tagOfHash(from, depth);
            // A cursor that a deeper segment made, on another member, can lie inside one of our tags.
            boolean insideTag = from << (depth + Segment.TAG_BITS) != 0;
            int lastTag = -1;
            int touchedUpTo = 0;
            for (int position = Segment.seek(buffer, base, handle, firstTag); position < capacity; position++) {
                long slot = Segment.get(buffer, base, handle, position);
                if (slot == 0) {
                    continue;
                }
                if (!wantsMore && Segment.tag(slot) != lastTag) {
                    long tagStart = (long) Segment.tag(slot) << (Long.SIZE - Segment.TAG_BITS - depth);
                    return (segmentStart | tagStart) >>> CURSOR_SHIFT;
                }
                // Not at the first tag, which is all that a lookup by cursor wants.
                if (lastTag > firstTag && position >= touchedUpTo) {
                    touchedUpTo = Math.min(capacity, position + READ_AHEAD_SLOTS);
                    touchRecords(handle, position, touchedUpTo);
                }
                lastTag = Segment.tag(slot);
                record.load(Segment.record(slot)).words().moveTo(handle, position);
                if (!insideTag || lastTag != firstTag || Long.compareUnsigned(record.keyHash(seed), from) >= 0) {
                    wantsMore &= visitor.test(record);
                }
            }
            from = (from | (-1L >>> depth)) + 1;
        } while (from != 0);
        return Shard.END;
    }

    /** Frees up to {@code maxRecords} records of a dropped table, or one segment. Returns true when none is left. */
    boolean demolish(Table table, int maxRecords, long maxBytes, RecordSlabs slabs) {
        long handle = table.directory[table.freedUpTo];
        ByteBuffer buffer = bufferOf(handle);
        int base = baseOf(handle);
        long stopAtBytes = slabs.usedBytes() - maxBytes;
        int freed = 0;
        for (int position = 0; position < Segment.capacity(handle); position++) {
            long slot = Segment.get(buffer, base, handle, position);
            if (slot != 0) {
                if (freed++ == maxRecords || slabs.usedBytes() < stopAtBytes) {
                    return false;
                }
                record.load(Segment.record(slot)).free();
                Segment.set(buffer, base, handle, position, 0);
            }
        }
        table.freedUpTo += 1 << (table.depth() - Segment.depth(handle));
        segments.free(handle);
        return table.freedUpTo == table.directory.length;
    }

    /** A scan meets records in no order of address, so their cache misses are made to overlap. */
    private void touchRecords(long handle, int from, int to) {
        ByteBuffer slots = bufferOf(handle);
        int base = baseOf(handle);
        int sum = 0;
        for (int position = from; position < to; position++) {
            long slot = Segment.get(slots, base, handle, position);
            if (slot != 0) {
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
        if (depth > Table.MAX_DEPTH) {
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
        retag(0, middle, depth, seed);
        retag(middle, count, depth, seed);
        install(table, prefix, low, 0, middle);
        install(table, prefix + 1, high, middle, count);
        segments.free(old);
        return true;
    }

    /** A deeper segment's tags hold one more bit of the hash, for which the keys have to be read. */
    private void retag(int from, int to, int depth, long seed) {
        int step = Segment.MAX_WIDTH;
        int sum = 0;
        for (int i = from * step; i < to * step; i += step) {
            long address = Segment.record(scratch[i]);
            sum += records.buffer(address).get(records.offset(address));
        }
        touched = sum;
        for (int i = from * step; i < to * step; i += step) {
            long address = Segment.record(scratch[i]);
            int tag = Segment.tagOfHash(record.load(address).keyHash(seed), depth);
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

    static boolean isCursor(long cursor) {
        return cursor >>> CURSOR_BITS == 0;
    }
}
