package io.filbert.store.index;

import io.filbert.store.disk.log.Log;

/**
 * The layout of the index slot of an entry on disk. It is all the DRAM that the entry costs.
 *
 * <pre>
 * | tag: 16 | heat: 4 | 1 | bits 16 to 29 of the hash: 14 | page: 29 |
 * </pre>
 *
 * With a segment's prefix and the tag, that gives the top 30 bits of the hash: the <em>fingerprint</em>. So a segment
 * splits without reading keys, down to a depth of 14, and an absent key is taken for a present one about once in a
 * billion for each entry of its partition. Pages of 4 KiB reach 2 TiB.
 */
public final class DiskSlot {
    static final int MAX_DEPTH = 14;

    private static final long FLAG = 1L << 43;
    private static final int FINGERPRINT_SHIFT = Long.SIZE - Segment.TAG_BITS - MAX_DEPTH;
    private static final int HASH_MASK = (1 << MAX_DEPTH) - 1;

    private DiskSlot() {}

    /** Takes a slot or a {@link Segment#reference}, as do the methods below. */
    public static boolean is(long slot) {
        return (slot & FLAG) != 0;
    }

    static long reference(long slot) {
        return slot & (2 * FLAG - 1);
    }

    public static long reference(int fingerprint, int page) {
        return FLAG | (long) (fingerprint & HASH_MASK) << Log.PAGE_BITS | page;
    }

    public static int page(long slot) {
        return (int) slot & ((1 << Log.PAGE_BITS) - 1);
    }

    /** {@code place} has at least the top 16 bits of the hash. */
    public static int fingerprint(long place, long slot) {
        return (fingerprintOf(place) & ~HASH_MASK) | ((int) (slot >>> Log.PAGE_BITS) & HASH_MASK);
    }

    /** Whether a slot with the hash's tag also has its further bits. */
    static boolean matches(long slot, long hash) {
        return fingerprint(hash, slot) == fingerprintOf(hash);
    }

    public static int fingerprintOf(long hash) {
        return (int) (hash >>> FINGERPRINT_SHIFT);
    }

    /** As much of a hash as any segment needs. */
    public static long hashOf(int fingerprint) {
        return (long) fingerprint << FINGERPRINT_SHIFT;
    }
}
