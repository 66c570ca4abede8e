package io.filbert.store;

import java.nio.ByteBuffer;

/**
 * The layout of an index segment: a small open-addressed table for the keys whose hashes share a prefix.
 *
 * <pre>
 * segment: | count: 4 | place: 4 | prefix: 4 | unused: 4 | slot | slot | ...
 * slot:    | tag: 16 | unused: 8 | record: 40 |                     0 when empty
 * handle:  | depth: 8 | capacity: 12 | address: 44 |                what a directory holds
 * </pre>
 *
 * The tag is the 16 hash bits after the prefix, which has {@code depth} bits. A record is named by its address in
 * words, plus one, which reaches 4 TiB.
 *
 * <p>Slots are kept in the order of their tags, with no empty slot between an entry and its home (ordered hash tables:
 * Amble and Knuth, 1974). So a miss ends as early as a hit, a segment can be resized without reading a key, there are no
 * tombstones, and walking the slots walks the hashes in order, which is what makes a hash a cursor.
 */
final class Segment {
    static final int HEADER_BYTES = 16;
    static final int COUNT_OFFSET = 0;
    static final int PLACE_OFFSET = 4;
    static final int PREFIX_OFFSET = 8;

    static final int TAG_BITS = 16;

    private static final int TAG_SHIFT = Long.SIZE - TAG_BITS;
    private static final long RECORD_MASK = (1L << 40) - 1;
    private static final int CAPACITY_SHIFT = 44;
    private static final int CAPACITY_MASK = 0xfff;
    private static final int DEPTH_SHIFT = 56;
    private static final long ADDRESS_MASK = (1L << CAPACITY_SHIFT) - 1;

    private Segment() {}

    static long handle(long address, int capacity, int depth) {
        return (long) depth << DEPTH_SHIFT | (long) capacity << CAPACITY_SHIFT | address;
    }

    static long address(long handle) {
        return handle & ADDRESS_MASK;
    }

    static int capacity(long handle) {
        return (int) (handle >>> CAPACITY_SHIFT) & CAPACITY_MASK;
    }

    static int depth(long handle) {
        return (int) (handle >>> DEPTH_SHIFT);
    }

    static int bytes(int capacity) {
        return HEADER_BYTES + capacity * Long.BYTES;
    }

    static int tagOfHash(long hash, int depth) {
        return (int) (hash << depth >>> TAG_SHIFT);
    }

    static long slot(int tag, long record) {
        return (long) tag << TAG_SHIFT | (record / SizeClasses.ALIGNMENT + 1);
    }

    static int tag(long slot) {
        return (int) (slot >>> TAG_SHIFT);
    }

    static long record(long slot) {
        return ((slot & RECORD_MASK) - 1) * SizeClasses.ALIGNMENT;
    }

    static int home(int tag, int capacity) {
        return (tag * capacity) >>> TAG_BITS;
    }

    static long get(ByteBuffer buffer, int base, int position) {
        return buffer.getLong(base + HEADER_BYTES + position * Long.BYTES);
    }

    static void set(ByteBuffer buffer, int base, int position, long slot) {
        buffer.putLong(base + HEADER_BYTES + position * Long.BYTES, slot);
    }

    static int count(ByteBuffer buffer, int base) {
        return buffer.getInt(base + COUNT_OFFSET);
    }

    /** The position at which the slots with this tag begin, or would. It can be one past the last slot. */
    static int seek(ByteBuffer buffer, int base, int capacity, int tag) {
        int position = home(tag, capacity);
        long slot = get(buffer, base, position);
        if (slot == 0) {
            return position;
        }
        if (tag(slot) < tag) {
            do {
                position++;
            } while (position < capacity && (slot = get(buffer, base, position)) != 0 && tag(slot) < tag);
        } else {
            while (position > 0 && (slot = get(buffer, base, position - 1)) != 0 && tag(slot) >= tag) {
                position--;
            }
        }
        return position;
    }

    /** Adds a slot to a segment that is not full. */
    static void insert(ByteBuffer buffer, int base, int capacity, long slot) {
        int position = seek(buffer, base, capacity, tag(slot));
        int hole = position;
        while (hole < capacity && get(buffer, base, hole) != 0) {
            hole++;
        }
        if (hole < capacity) {
            move(buffer, base, position, position + 1, hole - position);
        } else {
            // The run reaches the end, so it grows to the left.
            hole = --position;
            while (get(buffer, base, hole) != 0) {
                hole--;
            }
            move(buffer, base, hole + 1, hole, position - hole);
        }
        set(buffer, base, position, slot);
        buffer.putInt(base + COUNT_OFFSET, count(buffer, base) + 1);
    }

    static void remove(ByteBuffer buffer, int base, int capacity, int position) {
        int hole = position;
        long slot;
        while (hole + 1 < capacity && (slot = get(buffer, base, hole + 1)) != 0 && home(tag(slot), capacity) <= hole) {
            set(buffer, base, hole++, slot);
        }
        if (hole == position) {
            while (hole > 0 && (slot = get(buffer, base, hole - 1)) != 0 && home(tag(slot), capacity) >= hole) {
                set(buffer, base, hole--, slot);
            }
        }
        set(buffer, base, hole, 0);
        buffer.putInt(base + COUNT_OFFSET, count(buffer, base) - 1);
    }

    /** Copies the slots in use, in order, and returns their number. {@code slots} has room for the capacity. */
    static int extract(ByteBuffer buffer, int base, int capacity, long[] slots) {
        int count = 0;
        for (int position = 0; position < capacity; position++) {
            long slot = get(buffer, base, position);
            slots[count] = slot;
            count += slot == 0 ? 0 : 1;
        }
        return count;
    }

    /** Fills a new segment with slots that are in order. */
    static void fill(ByteBuffer buffer, int base, int capacity, long[] slots, int from, int to) {
        for (int position = 0; position < capacity; position++) {
            set(buffer, base, position, 0);
        }
        int position = -1;
        for (int i = from; i < to; i++) {
            position = Math.min(Math.max(position + 1, home(tag(slots[i]), capacity)), capacity - (to - i));
            set(buffer, base, position, slots[i]);
        }
        buffer.putInt(base + COUNT_OFFSET, to - from);
    }

    private static void move(ByteBuffer buffer, int base, int from, int to, int slots) {
        if (slots > 0) {
            int first = base + HEADER_BYTES;
            buffer.put(first + to * Long.BYTES, buffer, first + from * Long.BYTES, slots * Long.BYTES);
        }
    }
}
