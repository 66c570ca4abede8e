package io.filbert.store.index;

import static java.util.Objects.requireNonNull;

import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.record.EntryRecord;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Frees the memory of one shard's dropped tables, a step at a time. Guarded by that shard's lock. */
public final class TableReclaimer {
    // What one step may do: a few tenths of a millisecond.
    private static final int STEP_RECORDS = 1024;
    private static final int STEP_BYTES = 4 << 20;

    /** What is yet to be freed. May be read without the lock. */
    public long bytes;

    private final Space indexes;
    private final SegmentHeap segments;
    private final RecordSlabs slabs;
    private final EntryRecord record;
    private final @Nullable DiskEntries disk;

    /** They count against the capacity, which bounds this queue. */
    private final ArrayDeque<Table> dropped = new ArrayDeque<>();

    public TableReclaimer(
            Space indexes, SegmentHeap segments, RecordSlabs slabs, EntryRecord record, @Nullable DiskEntries disk) {
        this.indexes = indexes;
        this.segments = segments;
        this.slabs = slabs;
        this.record = record;
        this.disk = disk;
    }

    public void add(Table table) {
        dropped.addFirst(table);
        bytes += table.bytes;
        if (table.size <= 1) {
            // Tables that come and go with a single key must not pile up between two rounds of upkeep.
            step();
        }
    }

    /** Returns false if there was nothing to do. */
    public boolean step() {
        if (dropped.isEmpty()) {
            return false;
        }
        long bytesBefore = heldBytes();
        if (freeSome(dropped.getFirst())) {
            dropped.removeFirst();
        }
        bytes += heldBytes() - bytesBefore;
        return true;
    }

    /** Frees some records of a table, or one segment. Returns true when none is left. */
    private boolean freeSome(Table table) {
        long handle = table.directory[table.freedUpTo];
        ByteBuffer buffer = indexes.buffer(Segment.address(handle));
        int base = indexes.offset(Segment.address(handle));
        long stopAtBytes = slabs.usedBytes() - STEP_BYTES;
        int freed = 0;
        for (int position = 0; position < Segment.capacity(handle); position++) {
            long slot = Segment.get(buffer, base, handle, position);
            if (slot != 0) {
                if (freed++ == STEP_RECORDS || slabs.usedBytes() < stopAtBytes) {
                    return false;
                }
                if (DiskSlot.is(slot)) {
                    requireNonNull(disk).forget(table, slot);
                } else {
                    record.load(Segment.record(slot)).free();
                }
                Segment.set(buffer, base, handle, position, 0);
            }
        }
        table.freedUpTo += 1 << (table.depth() - Segment.depth(handle));
        segments.free(handle);
        return table.freedUpTo == table.directory.length;
    }

    private long heldBytes() {
        return slabs.usedBytes() + segments.usedBytes() + (disk == null ? 0 : disk.weightBytes);
    }
}
