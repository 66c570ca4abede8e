package io.filbert.store.alloc;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * One shard's pages of one slot size. Pages with a free slot are kept in rings by how full they are, so that the
 * fullest (to allocate from) and the emptiest (to compact) are both found at once.
 */
public final class SlabClass {
    private static final int BINS = 8;

    public final int slotBytes;
    public final int slotsPerPage;

    public int pageCount;
    public long freeSlots;

    /** The remainder of {@link #freeSlots} by {@link #slotsPerPage}, kept so as not to divide. */
    private int oddSlots;

    private final @Nullable Page[] bins = new Page[BINS];

    /** Bit b is set when ring b has a page. */
    private int occupiedBins;

    SlabClass(int slotBytes, int slotsPerPage) {
        this.slotBytes = slotBytes;
        this.slotsPerPage = slotsPerPage;
    }

    /** Adds at most a page's worth, and returns by how many whole pages the free slots have changed. */
    int addFreeSlots(int slots) {
        freeSlots += slots;
        oddSlots += slots;
        int pages = oddSlots >= slotsPerPage ? 1 : oddSlots < 0 ? -1 : 0;
        oddSlots -= pages * slotsPerPage;
        return pages;
    }

    @Nullable
    Page fullest() {
        return occupiedBins == 0 ? null : bins[Integer.SIZE - 1 - Integer.numberOfLeadingZeros(occupiedBins)];
    }

    @Nullable
    Page emptiest() {
        return occupiedBins == 0 ? null : bins[Integer.numberOfTrailingZeros(occupiedBins)];
    }

    /** Moves a page to the ring that suits its use now; full pages are in none. */
    void file(Page page, boolean first) {
        int bin = page.usedSlots == slotsPerPage ? Page.NO_BIN : page.usedSlots * BINS / slotsPerPage;
        if (bin == page.bin) {
            return;
        }
        unlink(page);
        if (bin == Page.NO_BIN) {
            return;
        }
        Page head = bins[bin];
        if (head == null) {
            page.next = page;
            page.previous = page;
        } else {
            Page last = requireNonNull(head.previous);
            page.next = head;
            page.previous = last;
            last.next = page;
            head.previous = page;
        }
        if (head == null || first) {
            bins[bin] = page;
        }
        page.bin = bin;
        occupiedBins |= 1 << bin;
    }

    void unlink(Page page) {
        if (page.bin == Page.NO_BIN) {
            return;
        }
        Page next = requireNonNull(page.next);
        if (next == page) {
            bins[page.bin] = null;
            occupiedBins &= ~(1 << page.bin);
        } else {
            next.previous = page.previous;
            requireNonNull(page.previous).next = next;
            if (bins[page.bin] == page) {
                bins[page.bin] = next;
            }
        }
        page.bin = Page.NO_BIN;
        page.next = null;
        page.previous = null;
    }
}
