package io.filbert.store;

import java.util.Arrays;

/**
 * The index of one keyspace in one partition: a directory from hash prefixes to {@link Segment segments} (extendible
 * hashing). Guarded by the partition's shard. The directory lies on the Java heap, at eight bytes for some hundreds of
 * entries.
 */
final class Table {
    static final int MAX_DEPTH = 24;

    /** Segment handles; the length is a power of two. Replaced as a whole when it grows, for readers without a lock. */
    long[] directory = new long[1];

    long size;

    /** The bytes of its records and segments. */
    long bytes;

    /** While a dropped table is being freed: the directory position reached. */
    int freedUpTo;

    static long segmentFor(long[] directory, long hash) {
        return directory[(int) (((hash >>> Integer.SIZE) * directory.length) >>> Integer.SIZE)];
    }

    int depth() {
        return Integer.numberOfTrailingZeros(directory.length);
    }

    /** Points all the directory entries that begin with the prefix at the segment. */
    void install(int prefix, long handle) {
        if (Segment.depth(handle) > depth()) {
            long[] doubled = new long[directory.length * 2];
            for (int i = 0; i < doubled.length; i++) {
                doubled[i] = directory[i / 2];
            }
            directory = doubled;
        }
        int spareBits = depth() - Segment.depth(handle);
        Arrays.fill(directory, prefix << spareBits, (prefix + 1) << spareBits, handle);
    }

    /** Points the entries of a segment at its new address. */
    void relocate(int prefixFromTop, long address) {
        int position = (int) ((Integer.toUnsignedLong(prefixFromTop) * directory.length) >>> Integer.SIZE);
        long old = directory[position];
        int depth = Segment.depth(old);
        install(position >>> (depth() - depth), Segment.handle(address, Segment.capacity(old), depth));
    }
}
