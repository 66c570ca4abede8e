package io.filbert.store;

import io.filbert.memory.PageHeap;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The address space of one heap: turns an address into a buffer and a position. Shared by all shards. */
final class Space {
    /** The address of nothing. */
    static final long NULL = -1;

    final PageHeap heap;
    final int pageBytes;

    private final int pageShift;
    private final int blockShift;
    private final int blockMask;

    /** Slab pages by number. Each element belongs to the shard that holds the page. */
    private final @Nullable Page[] pages;

    Space(PageHeap heap) {
        this.heap = heap;
        pageBytes = heap.pageBytes();
        pageShift = Integer.numberOfTrailingZeros(pageBytes);
        blockShift = Integer.numberOfTrailingZeros(heap.blockBytes());
        blockMask = heap.blockBytes() - 1;
        // Each region may end in a block that is only partly used.
        long blocks = (heap.capacityBytes() >>> blockShift) + heap.regions().size() + 1;
        pages = new Page[Math.toIntExact(blocks << (blockShift - pageShift))];
    }

    ByteBuffer buffer(long address) {
        return heap.block((int) (address >>> blockShift));
    }

    int offset(long address) {
        return (int) address & blockMask;
    }

    int regionOf(long address) {
        return heap.regionOf((int) (address >>> blockShift));
    }

    long addressOfPage(int number) {
        return (long) number << pageShift;
    }

    int pageNumber(long address) {
        return (int) (address >>> pageShift);
    }

    /** Null unless the page is cut into slots. */
    @Nullable
    Page page(int number) {
        return pages[number];
    }

    Page pageAt(long address) {
        Page page = page(pageNumber(address));
        if (page == null) {
            throw new AssertionError("no slab page at " + address);
        }
        return page;
    }

    void setPage(int number, @Nullable Page page) {
        pages[number] = page;
    }

    long freeBytes() {
        return heap.capacityBytes() - heap.pagesInUse() * pageBytes;
    }

    void copy(long from, long to, int bytes) {
        buffer(to).put(offset(to), buffer(from), offset(from), bytes);
    }
}
