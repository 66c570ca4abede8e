package io.filbert.store.alloc;

import io.filbert.memory.PageHeap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** A heap's range of a {@link Space}, and the shards' allocators in it. */
public final class MemoryTier implements Tier {
    public final PageHeap heap;

    /** Its first address. */
    public final long start;

    /** One for each shard, all added while the store is built. */
    public final List<Slabs> allocators = new ArrayList<>();

    /** Whether its free space has fallen below the low watermark, and not yet risen above the high one. */
    private volatile boolean draining;

    private final int firstPage;

    MemoryTier(PageHeap heap, long start) {
        this.heap = heap;
        this.start = start;
        firstPage = Math.toIntExact(start / heap.pageBytes());
    }

    @Override
    public String name() {
        return heap.isDram() ? "dram" : "pmem";
    }

    @Override
    public long capacityBytes() {
        return heap.capacityBytes();
    }

    @Override
    public long maxCapacityBytes() {
        return heap.maxCapacityBytes();
    }

    @Override
    public long unusedBytes() {
        return heap.capacityBytes() - heap.pagesInUse() * heap.pageBytes();
    }

    @Override
    public void resize(long capacityBytes) {
        heap.resize(capacityBytes);
    }

    @Override
    public Stats stats() {
        return new Stats(
                sum(Slabs::usedBytes),
                sum(slabs -> slabs.hits),
                sum(slabs -> slabs.promotions),
                sum(slabs -> slabs.demotions),
                sum(slabs -> slabs.writtenBytes));
    }

    /** Returns a page's number in the space, or {@link PageHeap#NO_PAGE}. */
    int take(int homeNode) {
        int page = heap.take(homeNode);
        if (page != PageHeap.NO_PAGE && start + (page + 1L) * heap.pageBytes() > Space.MAX_RECORD_ADDRESS) {
            heap.give(page);
            return PageHeap.NO_PAGE;
        }
        return page == PageHeap.NO_PAGE ? page : firstPage + page;
    }

    void give(int page) {
        heap.give(page - firstPage);
    }

    /** Free pages, and those that compaction could free. */
    public long freeBytes() {
        return heap.expectedFreeBytes() + sum(Slabs::spareBytes);
    }

    /** Whether entries should leave: from when less than the low mark is free until the high one is. */
    public boolean isDraining(long lowBytes, long highBytes) {
        boolean now = freeBytes() < (draining ? highBytes : lowBytes);
        if (now != draining) {
            draining = now;
        }
        return now;
    }

    public long sum(ToLongFunction<Slabs> figure) {
        long sum = 0;
        for (int i = 0; i < allocators.size(); i++) {
            sum += figure.applyAsLong(allocators.get(i));
        }
        return sum;
    }
}
