package io.filbert.memory;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One heap over several regions of memory, under one budget and one strategy. Public API. Thread-safe.
 *
 * <p>The design follows "Using Memkind in Hazelcast" (PMDK blog): a strategy names the preferred region, and the others
 * take its overflow. Unlike there, memkind is not asked for each record. Blocks are taken as needed and kept until the
 * heap closes, and their pages circulate through a free list per region, because memkind reuses freed memory poorly and
 * forgets on which node it lies.
 *
 * <p>If the first capacity is no multiple of the block, one block is short.
 */
public final class UnifiedHeap implements PageHeap, AutoCloseable {
    /** How long a region whose memory ran out is left alone, so that refusals cost no system calls. */
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Tables are sized for this much growth, and the page size suits a capacity only within such a factor. */
    private static final int MAX_GROWTH = 8;

    /** Stands in for blocks that do not exist, so that a stray read throws. */
    private static final ByteBuffer NO_BLOCK = ByteBuffer.allocateDirect(0);

    /**
     * A region's figures.
     *
     * @param capacityBytes the most it can hold, as known when the heap opened; regions share the heap's capacity
     * @param reservedBytes its blocks
     * @param usedBytes its pages that are taken
     * @param overflows the pages that came from another region because this one was preferred and had no room
     */
    public record RegionStats(Region region, long capacityBytes, long reservedBytes, long usedBytes, long overflows) {}

    private final int pageBytes;
    private final int blockBytes;
    private final int pagesPerBlock;
    private final long maxCapacityBytes;
    private volatile long capacityBytes;

    /** What blocks may add up to: the highest capacity so far. Guarded by this. */
    private long reservableBytes;

    private final List<Region> regions;
    final RegionPages[] regionPages;
    private final int[] socketOfRegion;
    private final RegionChooser chooser;

    private final AtomicLong unreservedBytes;
    private final AtomicInteger blockCount = new AtomicInteger();
    private final AtomicLong pagesInUse = new AtomicLong();

    /** An entry of these three is written once, before any page of its block is given out. */
    private final ByteBuffer[] blocks;

    private final long[] blockAddresses;
    private final byte[] regionOfBlock;

    private volatile boolean closed;

    /** The blocks that may no longer become huge pages. Guarded by this. */
    private int smallPagedBlocks;

    private UnifiedHeap(
            HeapSpec spec,
            int pageBytes,
            Topology topology,
            List<RegionPlan> plans,
            @Nullable HeapFiles files,
            @Nullable HeapImage image) {
        this.pageBytes = pageBytes;
        blockBytes = spec.blockBytes();
        pagesPerBlock = blockBytes / pageBytes;
        capacityBytes = Units.roundDown(spec.capacityBytes(), pageBytes);
        // A file has no short block.
        reservableBytes = files == null
                ? capacityBytes
                : Math.max(
                        Units.roundUp(capacityBytes, blockBytes),
                        image == null ? 0 : (long) image.regionOfBlock().length * blockBytes);
        unreservedBytes = new AtomicLong(reservableBytes);
        long roomBytes = plans.stream().mapToLong(RegionPlan::maxBytes).sum();
        long mostBytes = Math.min(Math.min(MAX_GROWTH * capacityBytes, roomBytes), (1L << 30) * pageBytes);
        // The store's addresses depend on it.
        maxCapacityBytes = image != null && capacityBytes <= image.maxCapacityBytes()
                ? image.maxCapacityBytes()
                : Math.max(capacityBytes, Units.roundDown(mostBytes, pageBytes));
        blocks = new ByteBuffer[(int) (Units.roundUp(maxCapacityBytes, blockBytes) / blockBytes) + 1];
        blockAddresses = new long[blocks.length];
        Arrays.fill(blocks, NO_BLOCK);
        regionOfBlock = new byte[blocks.length];
        regions = plans.stream().map(RegionPlan::region).toList();
        socketOfRegion = regions.stream()
                .mapToInt(region -> topology.nearestCpuNode(region.numaNode()))
                .toArray();
        chooser = new RegionChooser(spec.strategy(), regions, topology);
        regionPages = openAll(plans, files, blockBytes);
    }

    /**
     * Opens a heap, which takes no memory yet.
     *
     * @param pageBytes a power of two from 1 KiB to 1 MiB
     * @param warnings gets a line for each thing that works but is probably not meant
     * @throws MemoryException if this machine cannot provide the heap
     */
    public static UnifiedHeap open(HeapSpec spec, int pageBytes, Consumer<String> warnings) {
        return open(spec, pageBytes, Topology.detect(), warnings);
    }

    static UnifiedHeap open(HeapSpec spec, int pageBytes, Topology topology, Consumer<String> warnings) {
        return open(spec, pageBytes, topology, null, null, warnings);
    }

    /** See {@link KeptHeap#open} for the files and the image. */
    static UnifiedHeap open(
            HeapSpec spec,
            int pageBytes,
            Topology topology,
            @Nullable HeapFiles files,
            @Nullable HeapImage image,
            Consumer<String> warnings) {
        if (Integer.bitCount(pageBytes) != 1 || pageBytes < Units.KIB || pageBytes > Units.MIB) {
            throw new IllegalArgumentException("A page must be a power of two from 1 KiB to 1 MiB, not " + pageBytes);
        }
        List<RegionPlan> plans = RegionPlan.of(spec, files, topology, warnings);
        long pages = spec.capacityBytes() / pageBytes;
        if (pages < 1 || pages > Integer.MAX_VALUE) {
            throw new MemoryException("A capacity of " + Units.format(spec.capacityBytes()) + " is too "
                    + (pages < 1 ? "small" : "large") + " for pages of " + Units.format(pageBytes));
        }
        return new UnifiedHeap(spec, pageBytes, topology, plans, files, image);
    }

    /** Gives the refusals and warnings of {@link #open} without opening anything, and the regions it would have. */
    public static List<Region> check(HeapSpec spec, Consumer<String> warnings) {
        return RegionPlan.of(spec, null, Topology.detect(), warnings).stream()
                .map(RegionPlan::region)
                .toList();
    }

    @Override
    public int pageBytes() {
        return pageBytes;
    }

    @Override
    public int blockBytes() {
        return blockBytes;
    }

    /** The capacity asked for, rounded down to whole pages. */
    @Override
    public long capacityBytes() {
        return capacityBytes;
    }

    @Override
    public long maxCapacityBytes() {
        return maxCapacityBytes;
    }

    @Override
    public synchronized void resize(long newCapacityBytes) {
        requireOpen();
        if (newCapacityBytes < pageBytes || newCapacityBytes > maxCapacityBytes) {
            throw new IllegalArgumentException("The capacity must be from a page to " + Units.format(maxCapacityBytes));
        }
        if (newCapacityBytes > reservableBytes) {
            long moreBytes = Units.roundUp(newCapacityBytes - reservableBytes, blockBytes);
            reservableBytes += moreBytes;
            for (RegionPages region : regionPages) {
                region.allowMore(moreBytes);
            }
            unreservedBytes.addAndGet(moreBytes);
        }
        capacityBytes = Units.roundDown(newCapacityBytes, pageBytes);
        if (isDram() || regionPages[0].file != null) {
            discardExcess();
        }
    }

    @Override
    public boolean isDram() {
        return regions.get(0).kind().equals("dram");
    }

    @Override
    public int take(int homeNode) {
        for (long used = pagesInUse.get(); used * pageBytes < capacityBytes; used = pagesInUse.get()) {
            if (pagesInUse.compareAndSet(used, used + 1)) {
                int page = takeInOrder(chooser.next(homeNode));
                if (page == NO_PAGE) {
                    pagesInUse.decrementAndGet();
                }
                return page;
            }
        }
        return NO_PAGE;
    }

    private int takeInOrder(int[] order) {
        for (int region : order) {
            int page = regionPages[region].take();
            if (page == NO_PAGE) {
                page = growAndTake(region);
            }
            if (page != NO_PAGE) {
                if (region != order[0]) {
                    regionPages[order[0]].overflows.increment();
                }
                return page;
            }
        }
        return NO_PAGE;
    }

    @Override
    public void give(int page) {
        requireOpen();
        int block = page / pagesPerBlock;
        if (page < 0 || block >= blocks.length || page % pagesPerBlock >= blocks[block].capacity() / pageBytes) {
            throw new IllegalArgumentException("Page " + page + " was never taken");
        }
        regionPages[regionOf(block)].give(page);
        pagesInUse.decrementAndGet();
    }

    @Override
    public long pagesInUse() {
        return pagesInUse.get();
    }

    @Override
    public long expectedFreeBytes() {
        long bytes = 0;
        for (RegionPages region : regionPages) {
            bytes += Math.min(capacityBytes, Math.max(region.expectedBytes, region.reservedBytes));
        }
        return Math.max(0, Math.min(bytes, capacityBytes) - pagesInUse() * pageBytes);
    }

    @Override
    public long readyBytes() {
        if (isDram()) {
            return expectedFreeBytes();
        }
        long bytes = 0;
        for (RegionPages region : regionPages) {
            bytes += region.reservedBytes;
        }
        return Math.max(0, Math.min(bytes, capacityBytes) - pagesInUse() * pageBytes);
    }

    @Override
    public boolean growAhead() {
        if (isDram() || readyBytes() >= capacityBytes - pagesInUse() * pageBytes) {
            return false;
        }
        return IntStream.range(0, regionPages.length)
                .mapToObj(position -> Map.entry(position, freeBytesOf(regionPages[position])))
                .sorted(Map.Entry.comparingByValue())
                .anyMatch(emptiest -> growAhead(emptiest.getKey()));
    }

    @Override
    public ByteBuffer block(int block) {
        return blocks[block];
    }

    @Override
    public List<Region> regions() {
        return regions;
    }

    @Override
    public int regionOf(int block) {
        return regionOfBlock[block] & 0xFF;
    }

    /**
     * The node whose CPUs reach a region locally, or {@link #ANY_NODE}. For a KMEM region that is not the region's own
     * node, which has no CPUs.
     */
    @Override
    public int socketOf(int region) {
        return socketOfRegion[region];
    }

    /** The figures of the region at that position in {@link #regions}. */
    public RegionStats stats(int region) {
        RegionPages pages = regionPages[region];
        long usedBytes = (long) pages.usedPages() * pageBytes;
        long reservedBytes = residentBytes(pages);
        long roomBytes = Math.min(capacityBytes, Math.max(reservedBytes, pages.roomBytes));
        return new RegionStats(regions.get(region), roomBytes, reservedBytes, usedBytes, pages.overflows.sum());
    }

    /**
     * Frees all memory. Stop the threads that use it first: later accesses through a block's view throw, but one that
     * races with this call can crash the JVM.
     */
    @Override
    public synchronized void close() {
        closed = true;
        for (RegionPages region : regionPages) {
            synchronized (region.growthLock) {
                region.forgetFreePages();
            }
        }
        for (ByteBuffer block : blocks) {
            block.limit(0);
        }
        for (RegionPages region : regionPages) {
            region.close();
        }
    }

    /** Takes up the next block in a region's file. */
    void attachBlock(int position, BitSet freePages, BitSet discardedPages) {
        RegionPages region = regionPages[position];
        int block = addBlock(position, requireNonNull(region.file).existingBlock(), blockBytes);
        unreservedBytes.addAndGet(-blockBytes);
        pagesInUse.addAndGet(region.attach(block * pagesPerBlock, pagesPerBlock, freePages, discardedPages));
    }

    byte[] regionOfEachBlock() {
        return Arrays.copyOf(regionOfBlock, blockCount.get());
    }

    private long residentBytes(RegionPages region) {
        return region.reservedBytes - (long) region.discardedPages() * pageBytes;
    }

    /** Gives free pages back to the kernel until the heap holds no more than its capacity. */
    synchronized void discardExcess() {
        long excessBytes =
                Arrays.stream(regionPages).mapToLong(this::residentBytes).sum() - capacityBytes;
        // The kernel would fill the holes to make huge pages again. All blocks get the advice, so mappings stay few.
        boolean mayBeHuge = excessBytes > 0 && NativeLibrary.isLoaded();
        for (; mayBeHuge && smallPagedBlocks < blockCount.get(); smallPagedBlocks++) {
            Pages.adviseHuge(blockAddresses[smallPagedBlocks], blocks[smallPagedBlocks].capacity(), false);
        }
        for (RegionPages region : regionPages) {
            for (int page; excessBytes > 0 && (page = region.takeToDiscard()) != NO_PAGE; excessBytes -= pageBytes) {
                synchronized (region.growthLock) {
                    region.source().discard(addressOf(page), pageBytes);
                    region.giveDiscarded(page);
                }
            }
        }
    }

    private long freeBytesOf(RegionPages region) {
        return region.reservedBytes - (long) region.usedPages() * pageBytes;
    }

    private boolean growAhead(int position) {
        int page = takeFromNewBlock(position);
        if (page != NO_PAGE) {
            regionPages[position].give(page);
        }
        return page != NO_PAGE;
    }

    private int growAndTake(int position) {
        RegionPages region = regionPages[position];
        synchronized (region.growthLock) {
            // Another thread may have added a block while this one waited.
            int page = region.take();
            page = page != NO_PAGE ? page : takeDiscarded(region);
            return page != NO_PAGE ? page : takeFromNewBlock(position);
        }
    }

    private int takeDiscarded(RegionPages region) {
        int page = region.takeDiscarded();
        if (page != NO_PAGE && !region.source().refill(addressOf(page), pageBytes)) {
            region.untakeDiscarded(page);
            return NO_PAGE;
        }
        return page;
    }

    private long addressOf(int page) {
        return blockAddresses[page / pagesPerBlock] + (long) page % pagesPerBlock * pageBytes;
    }

    private int takeFromNewBlock(int position) {
        RegionPages region = regionPages[position];
        synchronized (region.growthLock) {
            requireOpen();
            int bytes = reserveBlock(region);
            if (bytes == 0) {
                return NO_PAGE;
            }
            long address = region.nextBlock(bytes);
            if (address == MemoryKind.NULL) {
                unreservedBytes.addAndGet(bytes);
                region.expectedBytes = region.reservedBytes;
                region.retryAtNanos = System.nanoTime() + RETRY_NANOS;
                return NO_PAGE;
            }
            int block = addBlock(position, address, bytes);
            region.addAndTakeFirst(block * pagesPerBlock, bytes / pageBytes);
            return block * pagesPerBlock;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // It runs under the growth lock, or before the heap is shared.
    private int addBlock(int position, long address, int bytes) {
        RegionPages region = regionPages[position];
        int block = blockCount.getAndIncrement();
        blockAddresses[block] = address;
        ByteBuffer view = region.source().view(address, bytes);
        regionOfBlock[block] = (byte) position;
        // A reader that races with this store must not see a half-built view.
        VarHandle.releaseFence();
        blocks[block] = view;
        region.reservedBytes += bytes;
        region.expectedBytes = region.plannedBytes();
        return block;
    }

    /** Takes a block's worth from the budget, or what is left of it. Gives 0 if the region may not grow now. */
    private int reserveBlock(RegionPages region) {
        while (true) {
            long left = unreservedBytes.get();
            int bytes = (int) Math.min(left, blockBytes);
            if (bytes == 0
                    || region.reservedBytes + (region.file == null ? bytes : 1) > region.limitBytes
                    || System.nanoTime() - region.retryAtNanos < 0) {
                return 0;
            }
            if (unreservedBytes.compareAndSet(left, left - bytes)) {
                return bytes;
            }
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The heap is closed");
        }
    }

    private static RegionPages[] openAll(List<RegionPlan> plans, @Nullable HeapFiles files, int blockBytes) {
        List<RegionPages> opened = new ArrayList<>();
        try {
            for (RegionPlan plan : plans) {
                Region region = plan.region();
                int node = region.kind().equals("dram") ? region.numaNode() : ANY_NODE;
                opened.add(new RegionPages(
                        plan, files == null ? null : new FileBlocks(files.of(region), blockBytes, node)));
            }
        } catch (RuntimeException e) {
            opened.forEach(RegionPages::close);
            throw e;
        }
        return opened.toArray(RegionPages[]::new);
    }
}
