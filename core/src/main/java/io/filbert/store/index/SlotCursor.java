package io.filbert.store.index;

import io.filbert.store.alloc.Space;
import java.nio.ByteBuffer;
import java.util.List;

/** Goes round the index slots of all of a shard's tables, without reading a record. Guarded by that shard's lock. */
public final class SlotCursor {
    /** Sees the slots in use. It may move records, but neither add nor remove a slot. */
    public interface Visitor {
        /**
         * Returns what the slot is to hold from now on.
         *
         * @param place the bits of the key's hash that the slot's position and tag tell
         */
        long visit(Table table, long place, long slot);

        default boolean wantsMore() {
            return true;
        }
    }

    /** What a table costs to reach, in slots. */
    private static final int TABLE_WORK = 16;

    private final Space space;
    private final List<Table> tables;
    private int tableIndex;
    private long hash;
    private int slotsLeft;

    public SlotCursor(Space space, List<Table> tables) {
        this.space = space;
        this.tables = tables;
    }

    /** Shows about so many slots, or fewer if the visitor has had enough. Returns true at the end of a lap. */
    public boolean advance(int maxSlots, Visitor visitor) {
        for (slotsLeft = maxSlots; slotsLeft > 0 && visitor.wantsMore(); slotsLeft -= TABLE_WORK) {
            if (tableIndex >= tables.size()) {
                tableIndex = 0;
                hash = 0;
                return true;
            }
            walkSegment(tables.get(tableIndex), visitor);
        }
        return false;
    }

    private void walkSegment(Table table, Visitor visitor) {
        long handle = Table.segmentFor(table.directory, hash);
        ByteBuffer buffer = space.buffer(Segment.address(handle));
        int base = space.offset(Segment.address(handle));
        int depth = Segment.depth(handle);
        long segmentStart = Segment.firstHash(handle, hash);
        int position = Segment.seek(buffer, base, handle, Segment.tagOfHash(hash, depth));
        long lastPlace = hash;
        for (int capacity = Segment.capacity(handle); position < capacity; position++) {
            long slot = Segment.get(buffer, base, handle, position);
            if (slot != 0) {
                long place = Segment.place(segmentStart, handle, slot);
                // Stopping within one tag could leave the cursor where it was.
                if (place != lastPlace && (slotsLeft <= 0 || !visitor.wantsMore())) {
                    hash = place;
                    return;
                }
                lastPlace = place;
                slotsLeft--;
                long changed = visitor.visit(table, place, slot);
                if (changed != slot) {
                    Segment.set(buffer, base, handle, position, changed);
                }
            }
        }
        hash = Segment.nextHash(handle, segmentStart);
        if (hash == 0) {
            tableIndex++;
        }
    }
}
