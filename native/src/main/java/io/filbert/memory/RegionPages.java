package io.filbert.memory;

import static io.filbert.memory.PageHeap.NO_PAGE;

import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;

/**
 * One region's share of a heap. Its monitor guards the free list and is only ever held briefly. Adding a block, which
 * may fault pages in or extend a file, happens under {@link #growthLock} instead.
 */
final class RegionPages {
    final RegionPlan plan;
    final BlockSource source;
    final LongAdder overflows = new LongAdder();
    final Object growthLock = new Object();

    /** Written under the growth lock. */
    volatile long reservedBytes;

    /** What it is likely to hold in the end, which is what it has once its source has refused. Under the growth lock. */
    volatile long expectedBytes;

    /** The {@link System#nanoTime} before which a source that had no room is left alone. Under the growth lock. */
    long retryAtNanos = System.nanoTime();

    /** A bit per page of the heap, set for this region's free pages. The lowest goes first, to keep data compact. */
    private long[] free = new long[1];

    /** No word before this one has a bit set. */
    private int firstWord;

    private int freePages;
    private volatile int usedPages;

    RegionPages(RegionPlan plan) {
        this.plan = plan;
        source = plan.opener().get();
        expectedBytes = plannedBytes();
    }

    /** memkind pads the blocks of a PMEM kind by a few percent. */
    long plannedBytes() {
        return plan.roomBytes() - (plan.region().kind().equals("pmem") ? plan.roomBytes() / 20 : 0);
    }

    int usedPages() {
        return usedPages;
    }

    synchronized int take() {
        if (freePages == 0) {
            return NO_PAGE;
        }
        while (free[firstWord] == 0) {
            firstWord++;
        }
        long word = free[firstWord];
        free[firstWord] = word & (word - 1);
        freePages--;
        usedPages++;
        return firstWord * Long.SIZE + Long.numberOfTrailingZeros(word);
    }

    synchronized void give(int page) {
        if ((free[page / Long.SIZE] & (1L << page)) != 0) {
            throw new IllegalArgumentException("Page " + page + " is free already");
        }
        markFree(page);
        usedPages--;
    }

    /** Adds the pages of a new block, all but the first of them free. */
    synchronized void addAndTakeFirst(int firstPage, int pages) {
        int lastWord = (firstPage + pages - 1) / Long.SIZE;
        if (lastWord >= free.length) {
            free = Arrays.copyOf(free, Math.max(lastWord + 1, 2 * free.length));
        }
        for (int i = 1; i < pages; i++) {
            markFree(firstPage + i);
        }
        usedPages++;
    }

    synchronized void forgetFreePages() {
        freePages = 0;
    }

    private void markFree(int page) {
        int word = page / Long.SIZE;
        free[word] |= 1L << page;
        firstWord = freePages == 0 ? word : Math.min(firstWord, word);
        freePages++;
    }
}
