package io.filbert.store.tier;

import static java.util.Objects.requireNonNull;

import io.filbert.store.Store;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.disk.log.WriteBatch;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.Heat;
import io.filbert.store.index.Index;
import io.filbert.store.index.Segment;
import io.filbert.store.index.SlotCursor;
import io.filbert.store.index.SlotList;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryRecord;
import org.jspecify.annotations.Nullable;

/**
 * Takes one shard's cold entries from its lowest memory tier to the disk. Guarded by that shard's lock, which is not held
 * while a batch is written: an entry is marked as it is copied, and leaves memory afterwards if it still has the mark.
 */
public final class Spill extends ColdScan {
    private static final int STEP_SLOTS = 8192;
    private static final int STEP_BYTES = 64 << 10;
    private static final int MAX_REFUSED = 128;

    /** Whether the shard had nothing to give when it was last asked. Read without the lock. */
    public volatile boolean stuck;

    private final Store store;
    private final Index index;
    private final EntryRecord record;
    private final DiskEntries disk;
    private final SlotList refused = new SlotList(MAX_REFUSED);

    /** During {@link #gather}. */
    private @Nullable DiskWriter writer;

    private int stopAtBytes;

    Spill(Store store, RecordSlabs slabs, SlotCursor cursor, Index index, EntryRecord record, DiskEntries disk) {
        super(slabs, slabs.main, cursor);
        this.store = store;
        this.index = index;
        this.record = record;
        this.disk = disk;
    }

    /** Adds some cold entries to the writer's batch, and drops those not admitted. Returns false if there are none. */
    boolean gather(DiskWriter forWriter, int maxBytes) {
        writer = forWriter;
        stopAtBytes = forWriter.batch.length() + Math.min(maxBytes, STEP_BYTES);
        boolean found = advance(STEP_SLOTS);
        for (int i = 0; i < refused.count; i++) {
            if (refused.find(i, index, Heat.LEAVING)) {
                // Should it have to stay, as a locked entry does, it is written the next time.
                index.setFoundSlot((index.foundSlot() & ~Heat.LEAVING) | Heat.WAS_READ);
                index.foundWords();
                int bytes = record.load(refused.references[i]).flatBytes();
                forWriter.droppedBytes +=
                        forWriter.maps.drop(refused.table(i).keyspace, refused.table(i).partition, record) ? bytes : 0;
            }
        }
        refused.truncate(0);
        return found;
    }

    /** Points the slot of a gathered entry at the disk. Returns false if the entry has changed since, or has no page. */
    boolean commit(SlotList slots, int item, int page) {
        if (!slots.find(item, index, Heat.LEAVING)) {
            return false;
        }
        if (page == WriteBatch.NO_PAGE) {
            index.setFoundSlot(index.foundSlot() & ~Heat.LEAVING);
            return false;
        }
        long bytesBefore = source.usedBytes();
        record.load(slots.references[item]).free();
        slots.table(item).bytes += source.usedBytes() - bytesBefore;
        source.demotions++;
        point(slots, item, page);
        return true;
    }

    /** Like {@link #commit}, for an entry that cleaning has copied. */
    boolean follow(SlotList slots, int item, int page) {
        if (page == WriteBatch.NO_PAGE || !slots.find(item, index, 0)) {
            return false;
        }
        disk.forget(slots.table(item), slots.references[item]);
        point(slots, item, page);
        return true;
    }

    boolean isLive(Table table, long hash, long reference) {
        return index.findRecord(table, hash, reference);
    }

    @Override
    public boolean wantsMore() {
        DiskWriter current = requireNonNull(writer);
        return current.batch.length() < stopAtBytes && current.slots.room() > 0 && refused.room() > 0;
    }

    @Override
    long take(Table table, long place, long slot) {
        DiskWriter current = requireNonNull(writer);
        long address = Segment.record(slot);
        int bytes = record.load(address).flatBytes();
        long hash = record.keyHash(store.hashSeed());
        if (bytes > disk.tier.log.maxRecordBytes()) {
            return slot;
        }
        if (current.maps.mayDrop(table.keyspace, table.partition)
                && ((disk.tier.isFailing() && !current.writing)
                        || !current.admission.admits(hash, bytes, (slot & Heat.WAS_READ) != 0))) {
            refused.add(table, hash, address);
        } else if (current.writing) {
            int offset = current.batch.add(DiskSlot.fingerprintOf(hash), table.partition, bytes);
            record.copyFlat(current.batch.buffer(), offset);
            current.slots.add(table, hash, address);
        } else {
            return slot;
        }
        return slot | Heat.LEAVING;
    }

    private void point(SlotList slots, int item, int page) {
        long reference = DiskSlot.reference(DiskSlot.fingerprintOf(slots.hashes[item]), page);
        index.setFoundSlot(Segment.withReference(index.foundSlot(), reference));
        disk.add(slots.table(item), reference);
    }
}
