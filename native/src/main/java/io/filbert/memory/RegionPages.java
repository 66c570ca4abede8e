package io.filbert.memory;

import static io.filbert.memory.PageHeap.NO_PAGE;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One region's share of a heap. Its monitor guards the free lists and is only ever held briefly. Adding a block, which
 * may fault pages in or extend a file, happens under {@link #growthLock} instead.
 */
final class RegionPages {
    final LongAdder overflows = new LongAdder();
    final Object growthLock = new Object();

    // Written under the growth lock. The first two are the plan's, plus whatever the capacity has grown by.
    volatile long limitBytes;
    volatile long roomBytes;
    volatile long reservedBytes;

    /** What it is likely to hold in the end, which is what it has once its source has refused. Under the growth lock. */
    volatile long expectedBytes;

    /** The {@link System#nanoTime} before which a source that had no room is left alone. Under the growth lock. */
    long retryAtNanos = System.nanoTime();

    /** Null unless the heap outlives its process. */
    final @Nullable FileBlocks file;

    private final RegionPlan plan;

    /** A kind's size is fixed, so growth beyond the first capacity takes another source. Under the growth lock. */
    private final List<BlockSource> sources = new ArrayList<>();

    private long unopenedBytes;

    private final PageSet free = new PageSet();

    /** Free pages that the kernel has back. They are taken last, so that the heap holds no more than it must. */
    private final PageSet discarded = new PageSet();

    private volatile int usedPages;

    /** {@code file} takes the place of the plan's sources. */
    RegionPages(RegionPlan plan, @Nullable FileBlocks file) {
        this.plan = plan;
        this.file = file;
        limitBytes = plan.limitBytes();
        roomBytes = plan.roomBytes();
        sources.add(file != null ? file : plan.opener().apply(limitBytes));
        expectedBytes = plannedBytes();
    }

    /** memkind pads the blocks of a PMEM kind by a few percent. */
    long plannedBytes() {
        return roomBytes - (file == null && plan.region().kind().equals("pmem") ? roomBytes / 20 : 0);
    }

    int usedPages() {
        return usedPages;
    }

    synchronized int discardedPages() {
        return discarded.size();
    }

    /** Raises the limit, as far as the region has room. */
    void allowMore(long bytes) {
        synchronized (growthLock) {
            long moreBytes = Math.max(0, Math.min(bytes, Units.roundDown(plan.maxBytes() - limitBytes, Units.MIB)));
            limitBytes += moreBytes;
            roomBytes += moreBytes;
            unopenedBytes += file == null ? moreBytes : 0;
            expectedBytes = plannedBytes();
        }
    }

    /** The newest one. Called under the growth lock. */
    BlockSource source() {
        return sources.get(sources.size() - 1);
    }

    /** See {@link BlockSource#nextBlock}. Called under the growth lock. */
    long nextBlock(int usedBytes) {
        long address = source().nextBlock(usedBytes);
        if (address != MemoryKind.NULL || unopenedBytes == 0) {
            return address;
        }
        try {
            sources.add(plan.opener().apply(limitBytes - reservedBytes));
        } catch (MemoryException noMoreKinds) {
            return MemoryKind.NULL;
        }
        unopenedBytes = 0;
        return nextBlock(usedBytes);
    }

    int take() {
        return takeFrom(free);
    }

    /** The caller has it refilled, or else calls {@link #untakeDiscarded}. */
    int takeDiscarded() {
        return takeFrom(discarded);
    }

    synchronized void untakeDiscarded(int page) {
        discarded.add(page);
        usedPages--;
    }

    synchronized void give(int page) {
        if (free.contains(page) || discarded.contains(page)) {
            throw new IllegalArgumentException("Page " + page + " is free already");
        }
        free.add(page);
        usedPages--;
    }

    synchronized int takeToDiscard() {
        return free.takeLowest();
    }

    synchronized void giveDiscarded(int page) {
        discarded.add(page);
    }

    /** Adds the pages of a new block, all but the first of them free. */
    synchronized void addAndTakeFirst(int firstPage, int pages) {
        for (int i = 1; i < pages; i++) {
            free.add(firstPage + i);
        }
        usedPages++;
    }

    /** Adds the pages of a block that an earlier process has left, and returns how many of them are taken. */
    synchronized int attach(int firstPage, int pages, BitSet freePages, BitSet discardedPages) {
        int before = usedPages;
        for (int page = firstPage; page < firstPage + pages; page++) {
            if (freePages.get(page) || discardedPages.get(page)) {
                (freePages.get(page) ? free : discarded).add(page);
            } else {
                usedPages++;
            }
        }
        return usedPages - before;
    }

    synchronized void addFreePagesTo(BitSet freePages, BitSet discardedPages) {
        freePages.or(free.toBitSet());
        discardedPages.or(discarded.toBitSet());
    }

    synchronized void forgetFreePages() {
        free.clear();
        discarded.clear();
    }

    void close() {
        sources.forEach(BlockSource::close);
    }

    private synchronized int takeFrom(PageSet pages) {
        int page = pages.takeLowest();
        if (page != NO_PAGE) {
            usedPages++;
        }
        return page;
    }
}
