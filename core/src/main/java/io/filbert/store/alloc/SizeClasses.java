package io.filbert.store.alloc;

import java.util.ArrayList;
import java.util.List;

/**
 * The slot sizes for one page size: 4-byte steps for small records, then 3% apart (6% on small pages, where each class
 * costs a noticeable open page). Each size is stretched until its slots fill the page, so no tail is wasted.
 */
public final class SizeClasses {
    public static final int ALIGNMENT = 4;

    private static final int MIN_SLOT_BYTES = 16;
    private static final int MIN_SLOTS_PER_PAGE = 16;
    private static final int SMALL_PAGE_BYTES = 32 << 10;

    private final int pageBytes;
    private final int[] slotBytes;
    private final short[] classByWords;

    public SizeClasses(int pageBytes) {
        this.pageBytes = pageBytes;
        int divisor = pageBytes <= SMALL_PAGE_BYTES ? 16 : 32;
        int largest = stretch(MIN_SLOTS_PER_PAGE);
        List<Integer> sizes = new ArrayList<>();
        for (int size = MIN_SLOT_BYTES; size < largest; size += Math.max(ALIGNMENT, (size / divisor) & -ALIGNMENT)) {
            size = Math.max(size, stretch(slotsFor(size)));
            if (size < largest) {
                sizes.add(size);
            }
        }
        sizes.add(largest);
        slotBytes = sizes.stream().mapToInt(Integer::intValue).toArray();
        classByWords = new short[largest / ALIGNMENT + 1];
        short sizeClass = 0;
        for (int words = 0; words < classByWords.length; words++) {
            if (words * ALIGNMENT > slotBytes[sizeClass]) {
                sizeClass++;
            }
            classByWords[words] = sizeClass;
        }
    }

    public int count() {
        return slotBytes.length;
    }

    public int maxSlotBytes() {
        return slotBytes[slotBytes.length - 1];
    }

    public int classOf(int bytes) {
        return classByWords[(bytes + ALIGNMENT - 1) / ALIGNMENT];
    }

    public int slotBytes(int sizeClass) {
        return slotBytes[sizeClass];
    }

    /** How many slots fit in a page beside their bitmap. */
    public int slotsFor(int size) {
        int slots = pageBytes / size;
        while (slots * size + bitmapBytes(slots) > pageBytes) {
            slots--;
        }
        return slots;
    }

    public static int bitmapBytes(int slots) {
        return (slots + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
    }

    private int stretch(int slots) {
        return ((pageBytes - bitmapBytes(slots)) / slots) & -ALIGNMENT;
    }
}
