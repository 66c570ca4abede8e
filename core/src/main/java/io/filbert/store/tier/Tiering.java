package io.filbert.store.tier;

import static java.util.Objects.requireNonNull;

import io.filbert.store.Relocator;
import io.filbert.store.Store;
import io.filbert.store.alloc.MemoryTier;
import io.filbert.store.alloc.RecordSlabs;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.alloc.Tier;
import io.filbert.store.disk.DiskEntries;
import io.filbert.store.index.DiskSlot;
import io.filbert.store.index.Heat;
import io.filbert.store.index.Index;
import io.filbert.store.index.Segment;
import io.filbert.store.index.SlotCursor;
import io.filbert.store.index.Table;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.RecordWriter;
import io.filbert.store.tier.DramTier.Interleave;
import io.filbert.store.tier.DramTier.NewEntries;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides in which tier each of a shard's entries lies. Guarded by that shard's lock.
 *
 * <p>It follows multi-tier CacheLib, with exclusive tiers and batches moved in the background between two watermarks,
 * and Tair MDB, which keeps often-written keys in DRAM. Instead of their lists it uses the {@link Heat} in each index
 * slot, so an entry costs nothing more, and a {@link SlotCursor} that finds the cold ones.
 */
public final class Tiering implements SlotCursor.Visitor {
    /** A write that stays out of PMem saves more than a read does. */
    private static final int WRITE_HEAT = 2;

    /** One read is no reason to move an entry. */
    private static final int MIN_PROMOTION_HEAT = 2;

    /** Heat is halved after so many uses for each entry that the fastest tier holds. */
    private static final int USES_PER_HALVING = 24;

    /** Bounds the slots that aging visits for each use, when the fastest tier is tiny. */
    private static final int MAX_AGED_PER_USE = 4;

    // What a step may do; each is about 50 microseconds.
    private static final int STEP_BYTES = 64 << 10;
    private static final int STEP_SLOTS = 8192;

    /** How often a write tries to demote before it goes to the main tier. */
    private static final int MAX_DEMOTIONS_PER_WRITE = 4;

    /** Worth a step of their own. */
    private static final int PROMOTION_BATCH = 64;

    /** Null without a disk tier. */
    public final @Nullable Spill spill;

    private final Store store;
    private final @Nullable DiskEntries disk;
    private final RecordWriter writer;
    private final DramTier.Settings settings;
    private final RecordSlabs slabs;
    private final Index index;
    private final Relocator relocator;
    private final List<Table> tables = new ArrayList<>();
    private final SlotCursor agingCursor;
    private final Transfer demotion;
    private final Transfer evacuation;
    private final Promotions promotions;

    /** Of the keys' 65,536 lowest hash bits, those below this go to the fast tier. Negative unless interleaved. */
    private final int interleaveBelow;

    /** Whether there are two memory tiers, and entries move between them. */
    private final boolean ranks;

    /** Reads and writes that aging has not yet answered for. */
    private long uses;

    private long entries;

    /** Whether the fast tier had more than its high watermark free at the last step. */
    private boolean fastHasRoom = true;

    /** Likewise for the main tier, if there is a disk below it. */
    private boolean mainHasRoom = true;

    /** Where {@link #place} last sent an entry. */
    private Slabs placed;

    public Tiering(
            Store store,
            RecordSlabs slabs,
            Index index,
            EntryRecord record,
            RecordWriter writer,
            Relocator relocator,
            @Nullable DiskEntries disk) {
        this.store = store;
        this.slabs = slabs;
        this.index = index;
        this.writer = writer;
        this.relocator = relocator;
        this.disk = disk;
        settings = store.dramSettings;
        agingCursor = new SlotCursor(store.indexes, tables);
        demotion = new Transfer(slabs, slabs.fast, new SlotCursor(store.indexes, tables), record, writer);
        evacuation = new Transfer(slabs, slabs.main, new SlotCursor(store.indexes, tables), record, writer);
        spill = disk == null
                ? null
                : new Spill(store, slabs, new SlotCursor(store.indexes, tables), index, record, disk);
        promotions = new Promotions(index, record, writer, slabs);
        Interleave ratio = settings.interleave();
        interleaveBelow = ratio == null ? -1 : (ratio.dram() << Short.SIZE) / (ratio.dram() + ratio.other());
        ranks = slabs.hasTwoTiers() && ratio == null;
        placed = slabs.main;
    }

    public void add(Table table) {
        table.position = tables.size();
        tables.add(table);
        entries += table.size;
    }

    /** Makes the promotions that are queued, whose slots are marked meanwhile. */
    public void settle() {
        promotions.step(Integer.MAX_VALUE);
    }

    public void remove(Table table) {
        Table last = tables.remove(tables.size() - 1);
        if (last != table) {
            last.position = table.position;
            tables.set(table.position, last);
        }
        entries -= table.size;
    }

    public void noteRemoval() {
        entries--;
    }

    /** Counts a read of the entry that was found last. Returns true if that has come back from the disk. */
    public boolean noteRead(Table table, long hash) {
        long before = index.foundSlot();
        long slot = Heat.add(before, 1);
        uses++;
        if (DiskSlot.is(slot)) {
            slot = readFromDisk(table, hash, slot);
        } else {
            Slabs holder = slabs.at(Segment.record(slot));
            holder.hits++;
            slot |= Heat.WAS_READ;
            if (holder != slabs.fast && isHot(Heat.of(slot))) {
                slot = promotions.offer(table, hash, slot);
            }
        }
        if (slot != before) {
            index.setFoundSlot(slot);
        }
        return DiskSlot.is(before) && !DiskSlot.is(slot);
    }

    /** Counts a write, which has replaced the entry that was found last or added one. */
    public void noteWrite(boolean replaced) {
        if (replaced) {
            index.setFoundSlot(Heat.add(index.foundSlot(), WRITE_HEAT) & ~Heat.LEAVING);
        } else {
            entries++;
        }
        uses++;
    }

    /**
     * Where an entry should be written.
     *
     * @param present whether it replaces the one that was found last
     * @param copied whether it comes from another member
     */
    public Slabs place(long hash, boolean present, boolean copied) {
        boolean fast;
        if (interleaveBelow >= 0) {
            fast = (hash & 0xffff) < interleaveBelow;
        } else if (present) {
            long slot = index.foundSlot();
            fast = (!DiskSlot.is(slot) && slabs.at(Segment.record(slot)) == slabs.fast)
                    || isHot(Heat.of(slot) + WRITE_HEAT);
        } else {
            fast = !copied;
        }
        Slabs target = fast ? slabs.fast : slabs.main;
        if (placed != target) {
            placed = target;
        }
        return target;
    }

    /** Demotes an entry for a write that found no room where it was placed. Returns false if it should go elsewhere. */
    public boolean demoteForWrite(int failedTries) {
        return ranks
                && placed == slabs.fast
                && settings.newEntries() == NewEntries.DRAM
                && failedTries <= MAX_DEMOTIONS_PER_WRITE
                && demotion.step(1, STEP_SLOTS / MAX_DEMOTIONS_PER_WRITE);
    }

    /** The tier that {@link #place} did not choose. */
    public Slabs secondChoice() {
        return slabs.otherThan(placed);
    }

    /** Whether {@link #step} has a batch to do. It needs no lock. */
    boolean isPressed() {
        return promotions.count() >= PROMOTION_BATCH
                || uses >= usesPerAgingStep()
                || (ranks
                        && slabs.fast.tier.isDraining(
                                watermark(settings.lowFreePercent()), watermark(settings.highFreePercent())));
    }

    /** Does one bounded step of background movement, and returns true if there is more to do at once. */
    public boolean step() {
        boolean busy = ranks && balance();
        if (disk != null) {
            MemoryTier main = slabs.main.tier;
            mainHasRoom = main.freeBytes() > main.capacityBytes() / 8;
            busy |= main.unusedBytes() < main.capacityBytes() / 200 && slabs.main.compact(true, STEP_BYTES, relocator);
        }
        return age() || busy;
    }

    /** Moves some entries out of a tier that is to shrink. Returns false if it cannot. */
    public boolean vacate(Tier tier) {
        return slabs.hasTwoTiers()
                && (tier == slabs.fast.tier ? demotion : evacuation).step(Slabs.STEP_BYTES, STEP_SLOTS);
    }

    @Override
    public long visit(Table table, long place, long slot) {
        long aged = Heat.halve(slot);
        demotion.noteAged(aged);
        if (spill != null) {
            spill.noteAged(aged);
        }
        return aged;
    }

    /** Demotes and promotes between the memory tiers. */
    private boolean balance() {
        MemoryTier tier = slabs.fast.tier;
        long lowBytes = watermark(settings.lowFreePercent());
        long highBytes = watermark(settings.highFreePercent());
        boolean mayDemote = store.shrinking != slabs.main.tier && !demotion.holdsLittle();
        boolean demoted = mayDemote && tier.isDraining(lowBytes, highBytes) && demotion.step(STEP_BYTES, STEP_SLOTS);
        long freeBytes = tier.freeBytes();
        fastHasRoom = freeBytes > 2 * highBytes + watermark(1);
        if (demoted && freeBytes < lowBytes / 2) {
            // What is left is for writes.
            return true;
        }
        if (lowBytes == 0 && !fastHasRoom && mayDemote && promotions.count() > 0) {
            demotion.step(STEP_BYTES * Math.min(promotions.count(), PROMOTION_BATCH) / PROMOTION_BATCH / 2, STEP_SLOTS);
        }
        // Demotion frees slots, but an entry of another size needs a page.
        boolean compacted = tier.unusedBytes() < lowBytes / 4 && slabs.fast.compact(true, STEP_BYTES, relocator);
        return promotions.step(STEP_BYTES) || compacted || demoted;
    }

    private long watermark(int percent) {
        return slabs.fast.tier.capacityBytes() / 100 * percent;
    }

    /** Its bytes are at hand only now, so a hot entry returns at once, if there is a free slot. */
    private long readFromDisk(Table table, long hash, long slot) {
        DiskEntries entries = requireNonNull(disk);
        entries.hits++;
        if (Heat.of(slot) < MIN_PROMOTION_HEAT
                || (!mainHasRoom && Heat.of(slot) <= requireNonNull(spill).coldHeat + 1)) {
            return slot;
        }
        long bytesBefore = slabs.usedBytes();
        long address = writer.copyTo(place(hash, true, false), hash, table.partition);
        if (address == Space.NULL) {
            return slot;
        }
        table.bytes += slabs.usedBytes() - bytesBefore;
        entries.forget(table, slot);
        entries.promotions++;
        return Segment.withRecord(slot, address) | Heat.WAS_READ;
    }

    private boolean isHot(int heat) {
        return ranks && heat >= MIN_PROMOTION_HEAT && (fastHasRoom || heat > demotion.coldHeat + 1);
    }

    /** Moves the aging cursor on as far as the uses since the last call have earned. Returns true if it is behind. */
    private boolean age() {
        if (uses < usesPerAgingStep()) {
            return false;
        }
        // Heat has four bits, so more laps than that would change nothing.
        uses = Math.min(uses, 4 * usesPerLap()) - usesPerAgingStep();
        if (agingCursor.advance(slotsPerAgingStep(), this)) {
            demotion.endAgingLap();
            if (spill != null) {
                spill.endAgingLap();
            }
        }
        return true;
    }

    private long usesPerLap() {
        return Math.max(USES_PER_HALVING * slabs.fast.usedSlots(), entries / MAX_AGED_PER_USE) + 1;
    }

    private int slotsPerAgingStep() {
        return (int) Math.min(STEP_SLOTS, entries / 8 + 1);
    }

    private long usesPerAgingStep() {
        return 1 + usesPerLap() * slotsPerAgingStep() / (entries + 1);
    }
}
