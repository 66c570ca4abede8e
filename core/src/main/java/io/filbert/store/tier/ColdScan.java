package io.filbert.store.tier;

import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.Heat;
import io.filbert.store.index.Segment;
import io.filbert.store.index.SlotCursor;
import io.filbert.store.index.Table;

/** Finds the cold entries of one shard in one memory tier, for a subclass to take elsewhere. */
abstract class ColdScan implements SlotCursor.Visitor {
    final Slabs source;

    /** Entries of this heat or less are cold. */
    int coldHeat;

    private final RecordSlabs slabs;
    private final SlotCursor cursor;
    private final HeatHistogram own = new HeatHistogram();

    /** Of the cursor that ages entries, which goes on while nothing has to leave. */
    private final HeatHistogram ofAging = new HeatHistogram();

    private boolean tookAny;
    private int emptyLaps;

    ColdScan(RecordSlabs slabs, Slabs source, SlotCursor cursor) {
        this.slabs = slabs;
        this.source = source;
        this.cursor = cursor;
    }

    /** Returns the slot's new content, or the same if the entry stays. */
    abstract long take(Table table, long place, long slot);

    @Override
    public final long visit(Table table, long place, long slot) {
        if (!holds(slot)) {
            return slot;
        }
        own.count(Heat.of(slot));
        long after = Heat.of(slot) <= coldHeat && wantsMore() ? take(table, place, slot) : slot;
        tookAny |= after != slot;
        return after;
    }

    /** Looks at about so many slots. Returns false if the tier has nothing that can be taken. */
    final boolean advance(int maxSlots) {
        if (source.usedSlots() == 0) {
            return false;
        }
        if (cursor.advance(maxSlots, this)) {
            int counted = own.close();
            emptyLaps = tookAny ? 0 : emptyLaps + 1;
            tookAny = false;
            // The coldest may all be such as cannot go.
            coldHeat = emptyLaps == 2 ? Heat.LEVELS - 1 : counted;
            if (emptyLaps > 2) {
                emptyLaps = 0;
                return false;
            }
        }
        return true;
    }

    /** Whether the other shards hold far more of the tier, so that what is cold here may well be hot there. */
    final boolean holdsLittle() {
        return source.usedBytes() * source.tier.allocators.size() * 2 < source.tier.sum(Slabs::usedBytes);
    }

    final void noteAged(long slot) {
        if (holds(slot)) {
            ofAging.count(Heat.of(slot));
        }
    }

    final void endAgingLap() {
        coldHeat = ofAging.close();
    }

    private boolean holds(long slot) {
        return !DiskSlot.is(slot) && (slot & Heat.LEAVING) == 0 && slabs.at(Segment.record(slot)) == source;
    }
}
