package io.filbert.store.tier;

import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.index.Heat;
import io.filbert.store.index.Index;
import io.filbert.store.index.Segment;
import io.filbert.store.index.SlotList;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.RecordWriter;

/** The entries of one shard that reads have found hot in the main tier. It is bounded: one left out is queued by its next read. */
final class Promotions {
    private static final int MAX_QUEUED = 1024;
    private static final int ENTRY_WORK = 512;

    private final Index index;
    private final EntryRecord record;
    private final RecordWriter writer;
    private final RecordSlabs slabs;
    private final SlotList queued = new SlotList(MAX_QUEUED);

    Promotions(Index index, EntryRecord record, RecordWriter writer, RecordSlabs slabs) {
        this.index = index;
        this.record = record;
        this.writer = writer;
        this.slabs = slabs;
    }

    /** Returns the slot's new content. */
    long offer(Table table, long hash, long slot) {
        if ((slot & Heat.QUEUED) != 0 || queued.room() == 0) {
            return slot;
        }
        queued.add(table, hash, Segment.record(slot));
        return slot | Heat.QUEUED;
    }

    /** May be read without the lock. */
    int count() {
        return queued.count;
    }

    /** Moves about so many bytes. Returns true if more are queued. */
    boolean step(int maxBytes) {
        int left = queued.count;
        for (int work = 0; left > 0 && work < maxBytes; work += ENTRY_WORK) {
            // Without the mark, the entry was replaced or moved meanwhile.
            if (queued.find(--left, index, Heat.QUEUED)) {
                work += record.load(queued.references[left]).valueLength();
                long address = writer.moveTo(slabs.fast);
                index.replaceFound(address == Space.NULL ? queued.references[left] : address);
                slabs.main.promotions += address == Space.NULL ? 0 : 1;
            }
        }
        queued.truncate(left);
        return left > 0;
    }
}
