package io.filbert.store;

/** Finds the cold entries of one shard in one memory tier, for a subclass to take elsewhere. */
abstract class Outflow implements Hand.Visitor {
    final Slabs source;

    /** Entries of this heat or less are cold. */
    int coldHeat;

    private final RecordSlabs slabs;
    private final Hand hand;
    private final Census own = new Census();

    /** Of the hand that ages entries, which goes on while nothing has to leave. */
    private final Census ofAging = new Census();

    private boolean tookAny;
    private int emptyLaps;

    Outflow(RecordSlabs slabs, Slabs source, Hand hand) {
        this.slabs = slabs;
        this.source = source;
        this.hand = hand;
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
        if (hand.advance(maxSlots, this)) {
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
