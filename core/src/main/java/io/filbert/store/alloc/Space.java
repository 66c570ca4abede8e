package io.filbert.store.alloc;

import io.filbert.memory.CacheLines;
import io.filbert.memory.PageHeap;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The address space of one heap, or of a fast and a main one: turns an address into a buffer and a position. Shared by
 * all shards.
 *
 * <pre>
 * | [fast heap] | main heap | [windows] |        each heap as large as it can ever grow
 * </pre>
 */
public final class Space {
    /** The address of nothing. */
    public static final long NULL = -1;

    /** Index slots and chains name a record by its address in words, in 40 bits. */
    static final long MAX_RECORD_ADDRESS = ((1L << 40) - 1) * SizeClasses.ALIGNMENT;

    /** The main heap. Without a fast one, its page numbers are the space's. */
    public final PageHeap heap;

    public final MemoryTier main;

    /** The same as {@link #main} if there is one heap. */
    public final MemoryTier fast;

    public final int pageBytes;

    /** Filled on first use, by any thread. */
    public final @Nullable ByteBuffer[] blocks;

    /** All the allocators, in the order in which they were made. */
    final List<Slabs> slabs = new ArrayList<>();

    /** Where the blocks lie in the process, or 0. Only for prefetching. */
    private final long[] blockAddresses;

    private final int pageShift;
    private final int blockShift;
    private final int blockMask;

    /** Slab pages by number. Each element belongs to the shard that holds the page. */
    private final @Nullable Page[] pages;

    public Space(PageHeap heap, @Nullable PageHeap fastHeap, int windows) {
        this.heap = heap;
        pageBytes = heap.pageBytes();
        pageShift = Integer.numberOfTrailingZeros(pageBytes);
        int blockBytes = Math.min(heap.blockBytes(), (fastHeap == null ? heap : fastHeap).blockBytes());
        blockShift = Integer.numberOfTrailingZeros(blockBytes);
        blockMask = blockBytes - 1;
        main = new MemoryTier(heap, fastHeap == null ? 0 : extentOf(fastHeap));
        fast = fastHeap == null ? main : new MemoryTier(fastHeap, 0);
        long end = main.start + extentOf(heap);
        pages = new Page[Math.toIntExact(end >>> pageShift)];
        blocks = new ByteBuffer[(int) (end >>> blockShift) + windows];
        blockAddresses = new long[blocks.length];
    }

    /** A window stands for one buffer of any size, which holds one record. */
    public long windowAddress(int window) {
        return (long) (blocks.length - 1 - window) << blockShift;
    }

    public void setWindow(long address, ByteBuffer buffer) {
        blocks[(int) (address >>> blockShift)] = buffer;
    }

    public ByteBuffer buffer(long address) {
        ByteBuffer block = blocks[(int) (address >>> blockShift)];
        return block != null ? block : firstUse(address & ~blockMask);
    }

    public int offset(long address) {
        return (int) address & blockMask;
    }

    /** What {@link CacheLines} needs for an address. Meaningless if its block was never used. */
    public long inProcess(long address) {
        return blockAddresses[(int) (address >>> blockShift)] + offset(address);
    }

    /** Starts loading the cache lines of a small record. The result means nothing. */
    public int touch(long address) {
        ByteBuffer buffer = buffer(address);
        int offset = offset(address);
        int last = buffer.limit() - 1;
        return buffer.get(offset)
                + buffer.get(Math.min(offset + CacheLines.LINE_BYTES, last))
                + buffer.get(Math.min(offset + 2 * CacheLines.LINE_BYTES - 1, last));
    }

    /** The main heap's regions come first, and then the fast one's. */
    int regionOf(long address) {
        MemoryTier tier = address < main.start ? fast : main;
        int region = tier.heap.regionOf((int) ((address - tier.start) / tier.heap.blockBytes()));
        return tier == main ? region : heap.regions().size() + region;
    }

    /** For each region, the node whose CPUs reach it locally. */
    int[] regionSockets() {
        return (fast == main ? Stream.of(heap) : Stream.of(heap, fast.heap))
                .flatMapToInt(one -> IntStream.range(0, one.regions().size()).map(one::socketOf))
                .toArray();
    }

    public long addressOfPage(int number) {
        return (long) number << pageShift;
    }

    public int pageNumber(long address) {
        return (int) (address >>> pageShift);
    }

    /** Null unless the page is cut into slots. */
    public @Nullable Page page(int number) {
        return pages[number];
    }

    public Page pageAt(long address) {
        Page page = page(pageNumber(address));
        if (page == null) {
            throw new AssertionError("no slab page at " + address);
        }
        return page;
    }

    int pageCount() {
        return pages.length;
    }

    void setPage(int number, @Nullable Page page) {
        pages[number] = page;
    }

    public long freeBytes() {
        return main.unusedBytes();
    }

    public void copy(long from, long to, int bytes) {
        buffer(to).put(offset(to), buffer(from), offset(from), bytes);
    }

    private ByteBuffer firstUse(long blockStart) {
        MemoryTier tier = blockStart < main.start ? fast : main;
        int heapBlockBytes = tier.heap.blockBytes();
        ByteBuffer block = tier.heap.block((int) ((blockStart - tier.start) / heapBlockBytes));
        int from = (int) ((blockStart - tier.start) % heapBlockBytes);
        if (from >= block.limit()) {
            // Only the prefetcher asks for a block that does not exist.
            return Bytes.NONE;
        }
        if (from > 0) {
            block = block.slice(from, block.limit() - from).order(ByteOrder.LITTLE_ENDIAN);
            VarHandle.releaseFence();
        }
        blockAddresses[(int) (blockStart >>> blockShift)] = CacheLines.addressOf(block);
        blocks[(int) (blockStart >>> blockShift)] = block;
        return block;
    }

    private static long extentOf(PageHeap heap) {
        return (heap.maxCapacityBytes() / heap.blockBytes() + 2) * heap.blockBytes();
    }
}
