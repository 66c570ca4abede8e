package io.filbert.bench.jmh;

import io.filbert.memory.MemoryKind;
import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Each call works on the next of a ring of live allocations, so that the allocator is never empty. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init")
public class AllocatorBenchmark {
    private static final long CAPACITY_BYTES = 1L << 30;
    private static final int LIVE = 1024;
    private static final int ALLOCATION_BYTES = 4096;
    private static final int PAGE_BYTES = 64 << 10;

    @Param
    public Kind kind;

    @Param(".")
    public String directory;

    private final long[] addresses = new long[LIVE];
    private final int[] pages = new int[LIVE];
    private MemoryKind memory;
    private UnifiedHeap heap;
    private long calls;

    @Setup
    public void open() {
        memory = kind.open(directory, CAPACITY_BYTES);
        heap = kind.openHeap(directory, CAPACITY_BYTES, PAGE_BYTES);
        Arrays.setAll(addresses, unused -> allocated(memory.malloc(ALLOCATION_BYTES)));
        Arrays.setAll(pages, unused -> takePage());
    }

    @TearDown
    public void close() {
        memory.close();
        heap.close();
    }

    @Benchmark
    public void freeAndMalloc() {
        int slot = nextSlot();
        memory.free(addresses[slot]);
        addresses[slot] = allocated(memory.malloc(ALLOCATION_BYTES));
    }

    /** One pass over the ring doubles each allocation, and the next halves it again. */
    @Benchmark
    public void realloc() {
        int bytes = (calls & LIVE) == 0 ? 2 * ALLOCATION_BYTES : ALLOCATION_BYTES;
        int slot = nextSlot();
        addresses[slot] = allocated(memory.realloc(addresses[slot], bytes));
    }

    @Benchmark
    public MemoryKind detect() {
        return MemoryKind.detect(addresses[nextSlot()]);
    }

    @Benchmark
    public void giveAndTake() {
        int slot = nextSlot();
        heap.give(pages[slot]);
        pages[slot] = takePage();
    }

    private int nextSlot() {
        return (int) (calls++ & (LIVE - 1));
    }

    private int takePage() {
        int page = heap.take(PageHeap.ANY_NODE);
        if (page == PageHeap.NO_PAGE) {
            throw new IllegalStateException("the heap is full");
        }
        return page;
    }

    private static long allocated(long address) {
        if (address == MemoryKind.NULL) {
            throw new IllegalStateException("the kind is full");
        }
        return address;
    }
}
