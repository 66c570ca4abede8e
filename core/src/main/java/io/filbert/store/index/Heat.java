package io.filbert.store.index;

/**
 * The bits of an index slot that tiers use. They lie in DRAM, so counting a read writes nothing to its record.
 *
 * <pre>
 * | tag: 16 | heat: 4 | 0 | leaving: 1 | was read: 1 | queued: 1 | record: 40 |
 * </pre>
 *
 * Heat counts an entry's uses, and is halved now and then. It is a frequency and not a recency because under a skewed
 * load LRU stays about five points of hit ratio below the best placement.
 */
public final class Heat {
    public static final int LEVELS = 16;

    /** It waits for promotion. */
    public static final long QUEUED = 1L << 40;

    public static final long WAS_READ = 1L << 41;

    /** It is being written to the disk. */
    public static final long LEAVING = 1L << 42;

    private static final int SHIFT = 44;
    private static final long MASK = (LEVELS - 1L) << SHIFT;

    /** In a {@link DiskSlot} the highest level is no heat. It marks an entry that has been counted as lost. */
    private static final int LOST = LEVELS - 1;

    private Heat() {}

    public static boolean isLost(long slot) {
        return DiskSlot.is(slot) && of(slot) == LOST;
    }

    public static long asLost(long diskSlot) {
        return with(diskSlot, LOST);
    }

    /** For a slot that has just been pointed at the disk. */
    static long asSound(long diskSlot) {
        return add(diskSlot, 0);
    }

    /** What a slot keeps when its record moves or is replaced. The heat has the same place in a {@link DiskSlot}. */
    static long lasting(long slot) {
        return isLost(slot) ? 0 : slot & (DiskSlot.is(slot) ? MASK : MASK | WAS_READ);
    }

    public static int of(long slot) {
        return (int) ((slot & MASK) >>> SHIFT);
    }

    public static long add(long slot, int uses) {
        return with(slot, Math.min(of(slot) + uses, DiskSlot.is(slot) ? LOST - 1 : LEVELS - 1));
    }

    public static long halve(long slot) {
        return isLost(slot) ? slot : with(slot, of(slot) >>> 1);
    }

    private static long with(long slot, int heat) {
        return (slot & ~MASK) | (long) heat << SHIFT;
    }
}
