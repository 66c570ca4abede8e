package io.filbert.store.alloc;

import io.filbert.memory.PageHeap;
import org.jspecify.annotations.Nullable;

/**
 * One shard's slab allocator, guarded by that shard's lock.
 *
 * <p>Compaction empties a sparse page into the free slots of its own class. It therefore needs no spare page, and works
 * on a heap that is completely full.
 */
public final class Slabs {
    /** Told of each slot that compaction has copied, so that whatever points at it can follow. */
    public interface Follower {
        void moved(long from, long to);
    }

    /** Unless memory is short, a class may keep this share of its slots free, and two pages' worth in any case. */
    private static final int IDLE_SLOTS_DIVISOR = 32;

    private static final int SLOT_MOVE_WORK = 256;

    /** What one step of compaction may move: a few tenths of a millisecond. */
    public static final int STEP_BYTES = 256 << 10;

    public final MemoryTier tier;

    // For the tier's statistics.
    public long hits;
    public long promotions;
    public long demotions;
    public long writtenBytes;

    final SlabClass[] classes;

    private final Space space;
    private final SizeClasses sizes;

    private final int homeNode;

    /** DRAM gains from reusing a slot that is still cached; PMem from spreading its writes. */
    private final boolean reuseSoon;

    /** Where bitmaps go when pages are not DRAM; otherwise each page holds its own, after the slots. */
    private final @Nullable Slabs bitmaps;

    private @Nullable Page evacuating;
    private int nextSlotToEvacuate;

    private long usedBytes;
    private long usedSlots;

    /** The whole pages that the free slots of each class add up to. */
    private int sparePages;

    public Slabs(Space space, SizeClasses sizes, int homeNode, @Nullable Slabs bitmaps) {
        this(space, space.main, sizes, homeNode, bitmaps);
    }

    Slabs(Space space, MemoryTier tier, SizeClasses sizes, int homeNode, @Nullable Slabs bitmaps) {
        this.space = space;
        this.tier = tier;
        this.sizes = sizes;
        this.homeNode = homeNode;
        this.bitmaps = bitmaps;
        reuseSoon = tier.heap.isDram();
        classes = new SlabClass[sizes.count()];
        for (int i = 0; i < classes.length; i++) {
            classes[i] = new SlabClass(sizes.slotBytes(i), sizes.slotsFor(sizes.slotBytes(i)));
        }
        space.slabs.add(this);
    }

    public long usedBytes() {
        return usedBytes;
    }

    public long usedSlots() {
        return usedSlots;
    }

    /** Whether a record may be overwritten where it lies. */
    public boolean rewritesInPlace() {
        return reuseSoon;
    }

    /** What compaction could free. */
    public long spareBytes() {
        return (long) sparePages * space.pageBytes;
    }

    public int maxSlotBytes() {
        return sizes.maxSlotBytes();
    }

    public int slotBytesFor(int bytes) {
        return sizes.slotBytes(sizes.classOf(bytes));
    }

    /** An upper bound on how many more of the largest slots can be had. */
    public long largestSlotsAvailable() {
        SlabClass largest = classes[classes.length - 1];
        return largest.freeSlots + Math.max(0, tier.unusedBytes()) / space.pageBytes * largest.slotsPerPage;
    }

    /** Returns the address of a slot, or {@link Space#NULL}. */
    public long allocate(int bytes) {
        SlabClass slabClass = classes[sizes.classOf(bytes)];
        Page page = slabClass.fullest();
        if (page == null) {
            page = addPage(slabClass);
        }
        return page == null ? Space.NULL : take(page);
    }

    public void free(long address) {
        Page page = space.pageAt(address);
        SlabClass slabClass = page.owner;
        page.release(address, reuseSoon);
        usedBytes -= slabClass.slotBytes;
        usedSlots--;
        sparePages += slabClass.addFreeSlots(1);
        // A class keeps its last page until the next compaction, or one key put and removed would format one each time.
        if (page.usedSlots == 0 && (slabClass.pageCount > 1 || page == evacuating)) {
            removePage(page);
        } else if (page != evacuating) {
            slabClass.file(page, reuseSoon);
        }
    }

    /**
     * Moves about {@code maxBytes} out of a sparse page. When {@code urgent}, any page that can be emptied qualifies.
     * Returns false if there was nothing to do.
     */
    public boolean compact(boolean urgent, int maxBytes, Follower follower) {
        Page page = evacuating != null ? evacuating : startEvacuation(urgent);
        if (page == null) {
            return bitmaps != null && bitmaps.dropEmptyPages();
        }
        SlabClass slabClass = page.owner;
        if (page.usedSlots == 0) {
            removePage(page);
        }
        for (int work = 0; work < maxBytes && page == evacuating; work += SLOT_MOVE_WORK + slabClass.slotBytes) {
            Page target = slabClass.fullest();
            if (target == null) {
                // Writes have taken the free slots meanwhile.
                evacuating = null;
                slabClass.file(page, true);
                break;
            }
            nextSlotToEvacuate = page.nextTaken(nextSlotToEvacuate);
            long from = page.addressOf(nextSlotToEvacuate);
            long to = take(target);
            space.copy(from, to, slabClass.slotBytes);
            follower.moved(from, to);
            free(from);
        }
        return true;
    }

    /** Gives back the empty pages that classes have kept. */
    public void trim() {
        for (int i = 0; i < classes.length && sparePages > 0; i++) {
            Page page = classes[i].emptiest();
            if (page != null && page.usedSlots == 0) {
                removePage(page);
            }
        }
        if (bitmaps != null) {
            bitmaps.dropEmptyPages();
        }
    }

    /** Takes up a page that an earlier process has left. */
    void attach(int number, SlabClass slabClass, int takenSlots, long bitmapAddress) {
        Page page = new Page(
                space.addressOfPage(number), slabClass, bitmaps == null ? space : bitmaps.space, bitmapAddress);
        page.usedSlots = takenSlots;
        space.setPage(number, page);
        slabClass.pageCount++;
        slabClass.file(page, false);
        sparePages += slabClass.addFreeSlots(slabClass.slotsPerPage - takenSlots);
        usedBytes += (long) takenSlots * slabClass.slotBytes;
        usedSlots += takenSlots;
    }

    private @Nullable Page startEvacuation(boolean urgent) {
        if (sparePages == 0) {
            return null;
        }
        for (SlabClass slabClass : classes) {
            Page page = slabClass.freeSlots >= slabClass.slotsPerPage ? slabClass.emptiest() : null;
            if (page == null) {
                continue;
            }
            long idleSlots = (long) slabClass.slotsPerPage * (2 + slabClass.pageCount / IDLE_SLOTS_DIVISOR);
            if (urgent || page.usedSlots == 0 || slabClass.freeSlots > idleSlots) {
                slabClass.unlink(page);
                evacuating = page;
                nextSlotToEvacuate = 0;
                return page;
            }
        }
        return null;
    }

    /** All the compaction that slots which cannot move allow. */
    private boolean dropEmptyPages() {
        int before = sparePages;
        trim();
        return sparePages != before;
    }

    private long take(Page page) {
        SlabClass slabClass = page.owner;
        long address = page.take();
        sparePages += slabClass.addFreeSlots(-1);
        slabClass.file(page, true);
        usedBytes += slabClass.slotBytes;
        usedSlots++;
        writtenBytes += slabClass.slotBytes;
        return address;
    }

    private @Nullable Page addPage(SlabClass slabClass) {
        int number = tier.take(homeNode);
        if (number == PageHeap.NO_PAGE) {
            return null;
        }
        long address = space.addressOfPage(number);
        int bitmapBytes = SizeClasses.bitmapBytes(slabClass.slotsPerPage);
        Page page;
        if (bitmaps == null) {
            page = new Page(address, slabClass, space, address + space.pageBytes - bitmapBytes);
        } else {
            // Powers of two, so that bitmaps keep few DRAM pages open.
            long bitmap = bitmaps.allocate(Integer.highestOneBit(2 * bitmapBytes - 1));
            if (bitmap == Space.NULL) {
                tier.give(number);
                return null;
            }
            page = new Page(address, slabClass, bitmaps.space, bitmap);
        }
        page.format();
        space.setPage(number, page);
        slabClass.pageCount++;
        sparePages += slabClass.addFreeSlots(slabClass.slotsPerPage);
        return page;
    }

    private void removePage(Page page) {
        SlabClass slabClass = page.owner;
        if (page == evacuating) {
            evacuating = null;
        }
        slabClass.unlink(page);
        slabClass.pageCount--;
        sparePages += slabClass.addFreeSlots(-slabClass.slotsPerPage);
        if (bitmaps != null) {
            bitmaps.free(page.bitmapAddress);
        }
        int number = space.pageNumber(page.address);
        space.setPage(number, null);
        tier.give(number);
    }
}
