package io.filbert.store.tier;

import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.index.Segment;
import io.filbert.store.index.SlotCursor;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.RecordWriter;

/** Moves cold entries from one memory tier to the other. Its target takes slots in rising order within a page. */
final class Transfer extends ColdScan {
    private static final int ENTRY_WORK = 256;

    private final EntryRecord record;
    private final RecordWriter writer;
    private final Slabs target;
    private final boolean downwards;
    private int workLeft;
    private boolean blocked;

    Transfer(RecordSlabs slabs, Slabs source, SlotCursor cursor, EntryRecord record, RecordWriter writer) {
        super(slabs, source, cursor);
        this.record = record;
        this.writer = writer;
        target = slabs.otherThan(source);
        downwards = source == slabs.fast;
    }

    /**
     * Moves about so many bytes, or one entry, out of about so many slots. Returns false if going on is of no use now.
     */
    boolean step(int maxBytes, int maxSlots) {
        workLeft = maxBytes;
        blocked = false;
        return advance(maxSlots) && (!blocked || workLeft < maxBytes);
    }

    @Override
    public boolean wantsMore() {
        return workLeft > 0 && !blocked;
    }

    @Override
    long take(Table table, long place, long slot) {
        int bytes = record.load(Segment.record(slot)).valueLength();
        long address = writer.moveTo(target);
        if (address == Space.NULL) {
            blocked = true;
            return slot;
        }
        workLeft -= ENTRY_WORK + bytes;
        source.demotions += downwards ? 1 : 0;
        source.promotions += downwards ? 0 : 1;
        return Segment.withRecord(slot, address);
    }
}
