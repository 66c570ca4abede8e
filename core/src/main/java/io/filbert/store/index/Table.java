package io.filbert.store.index;

import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.Arrays;

/**
 * The index of one keyspace in one partition: a directory from hash prefixes to {@link Segment segments} (extendible
 * hashing). Guarded by the partition's shard. The directory lies on the Java heap, at eight bytes for some hundreds of
 * entries.
 */
public final class Table {
    public static final int MAX_DEPTH = 24;

    private static final long[] NO_DEADLINES = {};

    public final Keyspace keyspace;
    public final int partition;

    /** Its place in the list that its shard's {@link SlotCursor cursors} go round. */
    public int position;

    /** Segment handles; the length is a power of two. Replaced as a whole when it grows, for readers without a lock. */
    public long[] directory = new long[1];

    public long size;

    /** The bytes of its records and segments. */
    public long bytes;

    /** While a dropped table is being freed: the directory position reached. */
    public int freedUpTo;

    /** Beside the directory, no later than any deadline among those hashes. Empty until an entry has had one. */
    long[] deadlines = NO_DEADLINES;

    long earliestDeadline = ExpirySweep.NOT_DUE;
    int sweptUpTo;

    /** The hash from which the {@link Sampler} goes on. */
    long sampleCursor;

    public Table(Keyspace keyspace, int partition) {
        this.keyspace = keyspace;
        this.partition = partition;
    }

    public boolean isDropped() {
        return keyspace.tables[partition] != this;
    }

    public void save(ImageOutput out) throws IOException {
        out.writeLongs(directory);
        out.writeLongs(deadlines);
        out.writeLong(size);
        out.writeLong(bytes);
        out.writeLong(earliestDeadline);
    }

    public void load(ImageInput in) throws IOException {
        directory = in.readLongs();
        deadlines = in.readLongs();
        size = in.readLong();
        bytes = in.readLong();
        earliestDeadline = in.readLong();
    }

    public static long segmentFor(long[] directory, long hash) {
        return directory[positionOf(hash, directory.length)];
    }

    static int positionOf(long hash, int directoryLength) {
        return (int) (((hash >>> Integer.SIZE) * directoryLength) >>> Integer.SIZE);
    }

    public int depth() {
        return Integer.numberOfTrailingZeros(directory.length);
    }

    /** Points all the directory entries that begin with the prefix at the segment. */
    void install(int prefix, long handle) {
        if (Segment.depth(handle) > depth()) {
            directory = doubled(directory);
            deadlines = doubled(deadlines);
            sweptUpTo *= 2;
        }
        int spareBits = depth() - Segment.depth(handle);
        Arrays.fill(directory, prefix << spareBits, (prefix + 1) << spareBits, handle);
    }

    /** Points the entries of a segment at its new address. */
    void relocate(int prefixFromTop, long address) {
        int position = positionOf((long) prefixFromTop << Integer.SIZE, directory.length);
        long old = directory[position];
        install(position >>> (depth() - Segment.depth(old)), Segment.withAddress(old, address));
    }

    private static long[] doubled(long[] values) {
        long[] doubled = values.length == 0 ? values : new long[values.length * 2];
        Arrays.setAll(doubled, i -> values[i / 2]);
        return doubled;
    }
}
