package io.filbert.store.index;

import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;

/**
 * The layout of an index segment: a small open-addressed table for the keys whose hashes share a prefix.
 *
 * <pre>
 * segment: | count: 4 | place: 4 | prefix: 4 | unused: 4 | slot | slot | ...
 * slot:    | tag: 16 | tiers: 8  | record: 40 |                     0 when empty
 * handle:  | width: 2 | depth: 5 | capacity: 12 | address: 44 |     what a directory holds
 * </pre>
 *
 * The tag is the 16 hash bits after the prefix, which has {@code depth} bits. A record is named by its address in
 * words, plus one, which reaches 4 TiB. Tiers keep the {@link Heat} in their eight bits, and can make a slot a {@link
 * DiskSlot}. In a segment whose width is above 1, each slot is followed by the {@link SlotWords} of its entry.
 *
 * <p>Slots are kept in the order of their tags, with no empty slot between an entry and its home (ordered hash tables:
 * Amble and Knuth, 1974). So a miss ends as early as a hit, a segment can be resized without reading a key, there are no
 * tombstones, and walking the slots walks the hashes in order, which is what makes a hash a cursor.
 */
public final class Segment {
    static final int HEADER_BYTES = 16;
    static final int COUNT_OFFSET = 0;
    static final int PLACE_OFFSET = 4;
    static final int PREFIX_OFFSET = 8;

    public static final int TAG_BITS = 16;

    /** The longs of the widest slot. Arrays of extracted slots give each this many. */
    static final int MAX_WIDTH = 3;

    /** Most entries lie within so many slots of their home. */
    public static final int USUAL_RUN = 4;

    /** Longer runs are bisected. A migration makes them: its keys come in hash order, and crowd a segment's start. */
    private static final int LONG_RUN = 32;

    private static final int TAG_SHIFT = Long.SIZE - TAG_BITS;
    private static final long RECORD_MASK = (1L << 40) - 1;
    private static final int CAPACITY_SHIFT = 44;
    private static final int CAPACITY_MASK = 0xfff;
    private static final int DEPTH_SHIFT = 56;
    private static final int DEPTH_MASK = 0x1f;
    private static final int WIDTH_SHIFT = 61;
    private static final long ADDRESS_MASK = (1L << CAPACITY_SHIFT) - 1;

    private Segment() {}

    static long handle(long address, int capacity, int depth, int width) {
        return (long) width << WIDTH_SHIFT | (long) depth << DEPTH_SHIFT | (long) capacity << CAPACITY_SHIFT | address;
    }

    static long withAddress(long handle, long address) {
        return (handle & ~ADDRESS_MASK) | address;
    }

    public static long address(long handle) {
        return handle & ADDRESS_MASK;
    }

    public static int capacity(long handle) {
        return (int) (handle >>> CAPACITY_SHIFT) & CAPACITY_MASK;
    }

    public static int depth(long handle) {
        return (int) (handle >>> DEPTH_SHIFT) & DEPTH_MASK;
    }

    /** The longs per slot. */
    static int width(long handle) {
        return (int) (handle >>> WIDTH_SHIFT);
    }

    /** The longs of all its slots. */
    public static int words(long handle) {
        return capacity(handle) * width(handle);
    }

    public static int bytes(int words) {
        return HEADER_BYTES + words * Long.BYTES;
    }

    public static int tagOfHash(long hash, int depth) {
        return (int) (hash << depth >>> TAG_SHIFT);
    }

    /** The lowest hash of the segment that has this hash. */
    static long firstHash(long handle, long hash) {
        return hash & ~(-1L >>> depth(handle));
    }

    /** The lowest hash of the segment after that, or 0 after the last. */
    static long nextHash(long handle, long hash) {
        return (hash | (-1L >>> depth(handle))) + 1;
    }

    static long slot(int tag, long record) {
        return (long) tag << TAG_SHIFT | (record / SizeClasses.ALIGNMENT + 1);
    }

    /** The same slot for another copy of its record. */
    public static long withRecord(long slot, long record) {
        return slot(tag(slot), record) | Heat.lasting(slot);
    }

    /** The same slot for an entry that is now on disk. */
    public static long withReference(long slot, long diskReference) {
        return Heat.asSound((slot ^ DiskSlot.reference(slot)) | diskReference);
    }

    /** What names an entry within its table: its record's address, or its place on disk. */
    public static long reference(long slot) {
        return DiskSlot.is(slot) ? DiskSlot.reference(slot) : record(slot);
    }

    /** The bits of a slot's hash that its segment and its tag tell. */
    static long place(long segmentStart, long handle, long slot) {
        return segmentStart | (long) tag(slot) << (TAG_SHIFT - depth(handle));
    }

    static long withTag(long slot, int tag) {
        return (long) tag << TAG_SHIFT | (slot & ((1L << TAG_SHIFT) - 1));
    }

    public static int tag(long slot) {
        return (int) (slot >>> TAG_SHIFT);
    }

    public static long record(long slot) {
        return ((slot & RECORD_MASK) - 1) * SizeClasses.ALIGNMENT;
    }

    public static int home(int tag, long handle) {
        return (tag * capacity(handle)) >>> TAG_BITS;
    }

    /** How far into the segment a slot begins. */
    public static int offset(long handle, int position) {
        return HEADER_BYTES + position * width(handle) * Long.BYTES;
    }

    /** Points a view at the further words of a slot. */
    static void show(long handle, int position, SlotWords words) {
        words.moveTo(address(handle) + offset(handle, position), width(handle));
    }

    public static long get(ByteBuffer buffer, int base, long handle, int position) {
        return buffer.getLong(base + offset(handle, position));
    }

    static void set(ByteBuffer buffer, int base, long handle, int position, long slot) {
        buffer.putLong(base + offset(handle, position), slot);
    }

    public static int count(ByteBuffer buffer, int base) {
        return buffer.getInt(base + COUNT_OFFSET);
    }

    /** Whether a slot is in use, has this tag and points into memory. */
    public static boolean isRecord(long slot, int tag) {
        return slot != 0 && tag(slot) == tag && !DiskSlot.is(slot);
    }

    /** Starts loading the two cache lines in which a tag's run nearly always lies. The result means nothing. */
    static long touch(ByteBuffer buffer, int base, long handle, int tag) {
        int home = home(tag, handle);
        return get(buffer, base, handle, home)
                + get(buffer, base, handle, Math.min(home + USUAL_RUN, capacity(handle) - 1));
    }

    /** The position at which the slots with this tag begin, or would. It can be one past the last slot. */
    public static int seek(ByteBuffer buffer, int base, long handle, int tag) {
        int position = home(tag, handle);
        long slot = get(buffer, base, handle, position);
        if (slot == 0) {
            return position;
        }
        if (tag(slot) < tag) {
            int end = Math.min(position + LONG_RUN, capacity(handle));
            do {
                position++;
            } while (position < end && isBefore(get(buffer, base, handle, position), tag));
            return position < end ? position : bisect(buffer, base, handle, tag, position);
        }
        while (position > 0 && (slot = get(buffer, base, handle, position - 1)) != 0 && tag(slot) >= tag) {
            position--;
        }
        return position;
    }

    /** Finishes a {@link #seek} to the right. Whatever lies beyond an empty slot has a later home, so a higher tag. */
    private static int bisect(ByteBuffer buffer, int base, long handle, int tag, int from) {
        int low = from;
        int high = capacity(handle);
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (isBefore(get(buffer, base, handle, middle), tag)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static boolean isBefore(long slot, int tag) {
        return slot != 0 && tag(slot) < tag;
    }

    /** Adds a slot to a segment that is not full, and returns its position. Its further words are yet to be set. */
    static int insert(ByteBuffer buffer, int base, long handle, long slot) {
        int capacity = capacity(handle);
        int position = seek(buffer, base, handle, tag(slot));
        int hole = position;
        while (hole < capacity && get(buffer, base, handle, hole) != 0) {
            hole++;
        }
        if (hole < capacity) {
            move(buffer, base, handle, position, position + 1, hole - position);
        } else {
            // The run reaches the end, so it grows to the left.
            hole = --position;
            while (get(buffer, base, handle, hole) != 0) {
                hole--;
            }
            move(buffer, base, handle, hole + 1, hole, position - hole);
        }
        set(buffer, base, handle, position, slot);
        buffer.putInt(base + COUNT_OFFSET, count(buffer, base) + 1);
        return position;
    }

    static void remove(ByteBuffer buffer, int base, long handle, int position) {
        int last = capacity(handle) - 1;
        int hole = position;
        long slot;
        while (hole < last && (slot = get(buffer, base, handle, hole + 1)) != 0 && home(tag(slot), handle) <= hole) {
            hole++;
        }
        if (hole > position) {
            move(buffer, base, handle, position + 1, position, hole - position);
        } else {
            while (hole > 0 && (slot = get(buffer, base, handle, hole - 1)) != 0 && home(tag(slot), handle) >= hole) {
                hole--;
            }
            move(buffer, base, handle, hole, hole + 1, position - hole);
        }
        set(buffer, base, handle, hole, 0);
        buffer.putInt(base + COUNT_OFFSET, count(buffer, base) - 1);
    }

    /** Copies the slots in use, in order and {@link #MAX_WIDTH} longs apart, and returns their number. */
    static int extract(ByteBuffer buffer, int base, long handle, long[] slots) {
        int count = 0;
        for (int position = 0; position < capacity(handle); position++) {
            int at = base + offset(handle, position);
            for (int word = 0; word < MAX_WIDTH; word++) {
                slots[count * MAX_WIDTH + word] = word < width(handle) ? buffer.getLong(at + word * Long.BYTES) : 0;
            }
            count += slots[count * MAX_WIDTH] == 0 ? 0 : 1;
        }
        return count;
    }

    /** Fills a new segment with extracted slots that are in order. */
    static void fill(ByteBuffer buffer, int base, long handle, long[] slots, int from, int to) {
        for (int word = 0; word < words(handle); word++) {
            buffer.putLong(base + HEADER_BYTES + word * Long.BYTES, 0);
        }
        int position = -1;
        for (int i = from; i < to; i++) {
            int home = home(tag(slots[i * MAX_WIDTH]), handle);
            position = Math.min(Math.max(position + 1, home), capacity(handle) - (to - i));
            for (int word = 0; word < width(handle); word++) {
                buffer.putLong(base + offset(handle, position) + word * Long.BYTES, slots[i * MAX_WIDTH + word]);
            }
        }
        buffer.putInt(base + COUNT_OFFSET, to - from);
    }

    private static void move(ByteBuffer buffer, int base, long handle, int from, int to, int slots) {
        if (slots > 0) {
            buffer.put(
                    base + offset(handle, to), buffer, base + offset(handle, from), slots * width(handle) * Long.BYTES);
        }
    }
}
