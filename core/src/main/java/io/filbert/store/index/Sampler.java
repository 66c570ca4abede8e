package io.filbert.store.index;

import static java.util.Objects.requireNonNull;

import io.filbert.store.alloc.Space;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.SlotWords;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Shows a few index slots of a table at a time, without reading a record. Guarded by its shard's lock.
 *
 * <p>Each table has a cursor that goes round its slots. They are in the order of their hashes, so neighbours are as
 * unrelated as random picks, while no entry is shown twice in a round and the reads are sequential.
 */
public final class Sampler {
    /** Sees sampled entries, and may only call {@link #find} meanwhile. */
    public interface Visitor {
        /** {@code place} and {@code address} together name the entry for {@link #find} and {@code Shard.discard}. */
        void visit(int usage, long place, long address);
    }

    private final Space space;
    private final Index index;
    private final EntryRecord record;
    private final @Nullable DiskEntries disk;

    public Sampler(Space space, Index index, EntryRecord record, @Nullable DiskEntries disk) {
        this.index = index;
        this.disk = disk;
        this.space = space;
        this.record = record;
    }

    /** Shows the next entries of a partition, at most all of them, and returns their number. */
    public int sample(Keyspace keyspace, int partition, int count, Visitor visitor) {
        Table table = keyspace.tables[partition];
        if (table == null) {
            return 0;
        }
        int wanted = (int) Math.min(count, table.size);
        for (int left = wanted; left > 0; ) {
            left = sampleSegment(table, left, visitor);
        }
        return wanted;
    }

    public static boolean isOnDisk(long address) {
        return DiskSlot.is(address);
    }

    /** What a sampled entry's slot keeps; null if the entry is gone, and at times if it has only moved. */
    public @Nullable SlotWords wordsOf(Keyspace keyspace, int partition, long place, long address) {
        Table table = keyspace.tables[partition];
        return table != null && index.findRecord(table, place, address) ? index.foundWords() : null;
    }

    /** Likewise the entry itself. For one on disk, it may throw {@code OnDisk} or {@code DiskFault}. */
    public @Nullable EntryRecord find(Keyspace keyspace, int partition, long place, long address) {
        if (wordsOf(keyspace, partition, place, address) == null) {
            return null;
        }
        return isOnDisk(address)
                ? requireNonNull(disk).load(requireNonNull(keyspace.tables[partition]), place, address)
                : record.load(address);
    }

    /** Moves the cursor on within its segment, and returns how many entries are still to be shown. */
    private int sampleSegment(Table table, int count, Visitor visitor) {
        long handle = Table.segmentFor(table.directory, table.sampleCursor);
        ByteBuffer buffer = space.buffer(Segment.address(handle));
        int base = space.offset(Segment.address(handle));
        int depth = Segment.depth(handle);
        long segmentStart = Segment.firstHash(handle, table.sampleCursor);
        SlotWords words = record.words();
        int left = count;
        int position = Segment.seek(buffer, base, handle, Segment.tagOfHash(table.sampleCursor, depth));
        for (; position < Segment.capacity(handle); position++) {
            long slot = Segment.get(buffer, base, handle, position);
            if (slot != 0) {
                long place = Segment.place(segmentStart, handle, slot);
                // Stopping within one tag could leave the cursor where it was.
                if (left <= 0 && place != table.sampleCursor) {
                    table.sampleCursor = place;
                    return 0;
                }
                table.sampleCursor = place;
                Segment.show(handle, position, words);
                visitor.visit(words.usage(), place, Segment.reference(slot));
                left--;
            }
        }
        table.sampleCursor = Segment.nextHash(handle, segmentStart);
        return left;
    }
}
