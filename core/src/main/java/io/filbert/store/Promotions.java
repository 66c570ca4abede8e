package io.filbert.store;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The entries of one shard that reads have found hot in the main tier. It is bounded: one left out is queued by its next read. */
final class Promotions {
    private static final int MAX_QUEUED = 1024;
    private static final int ENTRY_WORK = 512;

    private final Index index;
    private final EntryRecord record;
    private final RecordSlabs slabs;
    private final @Nullable Table[] tables = new Table[MAX_QUEUED];
    private final long[] hashes = new long[MAX_QUEUED];
    private final long[] addresses = new long[MAX_QUEUED];
    private int count;

    Promotions(Index index, EntryRecord record, RecordSlabs slabs) {
        this.index = index;
        this.record = record;
        this.slabs = slabs;
    }

    /** Returns the slot's new content. */
    long offer(Table table, long hash, long slot) {
        if ((slot & Heat.QUEUED) != 0 || count == MAX_QUEUED) {
            return slot;
        }
        tables[count] = table;
        hashes[count] = hash;
        addresses[count++] = Segment.record(slot);
        return slot | Heat.QUEUED;
    }

    boolean hasQueued() {
        return count > 0;
    }

    /** Moves about so many bytes. Returns true if more are queued. */
    boolean step(int maxBytes) {
        for (int work = 0; count > 0 && work < maxBytes; work += ENTRY_WORK) {
            Table table = requireNonNull(tables[--count]);
            tables[count] = null;
            // Without the mark, the entry was replaced or moved meanwhile.
            if (table.isDropped()
                    || !index.findRecord(table, hashes[count], addresses[count])
                    || (index.foundSlot() & Heat.QUEUED) == 0) {
                continue;
            }
            work += record.load(addresses[count]).valueLength();
            long address = record.moveTo(slabs.fast);
            index.replaceFound(address == Space.NULL ? addresses[count] : address);
            slabs.main.promotions += address == Space.NULL ? 0 : 1;
        }
        return count > 0;
    }
}
