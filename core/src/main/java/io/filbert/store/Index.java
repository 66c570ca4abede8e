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
        scratch = new long[segments.maxCapacity()];
    }

    /** Gives a new table its first segment. Returns false if there is no room. */
    boolean open(Table table) {
        int capacity = segments.capacityFor(1);
        long address = segments.allocate(table, capacity, 0, 0);
        if (address != Space.NULL) {
            install(table, 0, Segment.handle(address, capacity, 0), 0, 0);
        }
        return address != Space.NULL;
    }

    /** If the key is present, loads its record and remembers its slot. */
    boolean find(Table table, Key key, long hash) {
        long handle = Table.segmentFor(table.directory, hash);
        ByteBuffer buffer = bufferOf(handle);
        int base = baseOf(handle);
        int capacity = Segment.capacity(handle);
        int tag = Segment.tagOfHash(hash, Segment.depth(handle));
        for (int position = Segment.seek(buffer, base, capacity, tag); position < capacity; position++) {
            long slot = Segment.get(buffer, base, position);
            if (slot == 0 || Segment.tag(slot) != tag) {
                break;
            }
            if (record.load(Segment.record(slot)).hasKey(key)) {
                foundSegment = handle;
                foundPosition = position;
                return true;
            }
        }
        return false;
    }

    /** Points the slot that was found last at another copy of its record. */
    void replaceFound(long newRecord) {
        ByteBuffer buffer = bufferOf(foundSegment);
        int base = baseOf(foundSegment);
        int tag = Segment.tag(Segment.get(buffer, base, foundPosition));
        Segment.set(buffer, base, foundPosition, Segment.slot(tag, newRecord));
    }

    /** Empties the slot that was found last. Never fails: shrinking is skipped when there is no room for it. */
    void removeFound(Table table, long hash) {
        ByteBuffer buffer = bufferOf(foundSegment);
        int base = baseOf(foundSegment);
        int capacity = Segment.capacity(foundSegment);
        Segment.remove(buffer, base, capacity, foundPosition);
        table.size--;
        int count = Segment.count(buffer, base);
        if (count * 100 < capacity * SHRINK_BELOW_PERCENT && capacityFor(count + 1) < capacity) {
            resize(table, hash, capacityFor(count + 1));
        }
    }

    /** Follows a record that compaction has moved. */
    void relocate(Table table, long hash, long from, long to) {
        foundSegment = Table.segmentFor(table.directory, hash);
        ByteBuffer buffer = bufferOf(foundSegment);
        int base = baseOf(foundSegment);
        int capacity = Segment.capacity(foundSegment);
        foundPosition = Segment.seek(buffer, base, capacity, Segment.tagOfHash(hash, Segment.depth(foundSegment)));
        for (; foundPosition < capacity; foundPosition++) {
            if (Segment.record(Segment.get(buffer, base, foundPosition)) == from) {
                replaceFound(to);
                return;
            }
        }
        throw new AssertionError("the record at " + from + " is not in its table");
    }

    /** Makes sure that {@link #insert} will succeed for this hash. Returns false if there is no room. */
    boolean makeRoom(Table table, long hash, long seed) {
        while (true) {
            long handle = Table.segmentFor(table.directory, hash);
            int capacity = Segment.capacity(handle);
            int count = Segment.count(bufferOf(handle), baseOf(handle)) + 1;
            if (count * 100 <= capacity * GROW_ABOVE_PERCENT) {
                return true;
            }
            boolean grown = capacity < segments.maxCapacity()
                    ? resize(table, hash, segments.capacityFor(capacity + 1))
                    : split(table, hash, seed);
            if (!grown) {
                return count <= capacity;
            }
        }
    }

    void insert(Table table, long hash, long newRecord) {
        long handle = Table.segmentFor(table.directory, hash);
        long slot = Segment.slot(Segment.tagOfHash(hash, Segment.depth(handle)), newRecord);
        Segment.insert(bufferOf(handle), baseOf(handle), Segment.capacity(handle), slot);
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
            for (int position = Segment.seek(buffer, base, capacity, firstTag); position < capacity; position++) {
                long slot = Segment.get(buffer, base, position);
                if (slot == 0) {
                    continue;
                }
                if (!wantsMore && Segment.tag(slot) != lastTag) {
                    long tagStart = (long) Segment.tag(slot) << (Long.SIZE - Segment.TAG_BITS - depth);
                    return (segmentStart | tagStart) >>> CURSOR_SHIFT;
                }
                lastTag = Segment.tag(slot);
                record.load(Segment.record(slot));
                if (!insideTag || lastTag != firstTag || Long.compareUnsigned(record.keyHash(seed), from) >= 0) {
                    wantsMore &= visitor.test(record);
                }
            }
            from = (from | (-1L >>> depth)) + 1;
        } while (from != 0);
        return Shard.END;
    }

    /** Frees up to {@code maxRecords} records of a dropped table, or one segment. Returns true when none is left. */
    boolean demolish(Table table, int maxRecords, long maxBytes, Slabs slabs) {
        long handle = table.directory[table.freedUpTo];
        ByteBuffer buffer = bufferOf(handle);
        int base = baseOf(handle);
        long stopAtBytes = slabs.usedBytes() - maxBytes;
        int freed = 0;
        for (int position = 0; position < Segment.capacity(handle); position++) {
            long slot = Segment.get(buffer, base, position);
            if (slot != 0) {
                if (freed++ == maxRecords || slabs.usedBytes() < stopAtBytes) {
                    return false;
                }
                record.load(Segment.record(slot)).free();
                Segment.set(buffer, base, position, 0);
            }
        }
        table.freedUpTo += 1 << (table.depth() - Segment.depth(handle));
        segments.free(Segment.address(handle), Segment.capacity(handle));
        return table.freedUpTo == table.directory.length;
    }

    private boolean resize(Table table, long hash, int capacity) {
        long old = Table.segmentFor(table.directory, hash);
        int depth = Segment.depth(old);
        int prefix = prefix(hash, depth);
        long address = segments.allocate(table, capacity, prefix, depth);
        if (address == Space.NULL) {
            return false;
        }
        install(table, prefix, Segment.handle(address, capacity, depth), 0, extract(old));
        segments.free(Segment.address(old), Segment.capacity(old));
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
        while (middle < count && scratch[middle] >= 0) {
            middle++;
        }
        int prefix = prefix(hash, depth) & ~1;
        int lowCapacity = capacityFor(middle);
        int highCapacity = capacityFor(count - middle);
        long low = segments.allocate(table, lowCapacity, prefix, depth);
        long high = low == Space.NULL ? Space.NULL : segments.allocate(table, highCapacity, prefix + 1, depth);
        if (high == Space.NULL) {
            if (low != Space.NULL) {
                segments.free(low, lowCapacity);
            }
            return false;
        }
        retag(0, middle, depth, seed);
        retag(middle, count, depth, seed);
        install(table, prefix, Segment.handle(low, lowCapacity, depth), 0, middle);
        install(table, prefix + 1, Segment.handle(high, highCapacity, depth), middle, count);
        segments.free(Segment.address(old), Segment.capacity(old));
        return true;
    }

    /** A deeper segment's tags hold one more bit of the hash, for which the keys have to be read. */
    private void retag(int from, int to, int depth, long seed) {
        int sum = 0;
        for (int i = from; i < to; i++) {
            long address = Segment.record(scratch[i]);
            sum += records.buffer(address).get(records.offset(address));
        }
        touched = sum;
        for (int i = from; i < to; i++) {
            long address = Segment.record(scratch[i]);
            int tag = Segment.tagOfHash(record.load(address).keyHash(seed), depth);
            // Only slots whose old tags were equal can be out of order.
            int place = i;
            for (; place > from && Segment.tag(scratch[place - 1]) > tag; place--) {
                scratch[place] = scratch[place - 1];
            }
            scratch[place] = Segment.slot(tag, address);
        }
    }

    private int extract(long handle) {
        return Segment.extract(bufferOf(handle), baseOf(handle), Segment.capacity(handle), scratch);
    }

    private void install(Table table, int prefix, long handle, int from, int to) {
        Segment.fill(bufferOf(handle), baseOf(handle), Segment.capacity(handle), scratch, from, to);
        table.install(prefix, handle);
    }

    private int capacityFor(int count) {
        return segments.capacityFor(count * 100 / RESIZE_TO_PERCENT + 1);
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
