package io.filbert.server.sizing;

import static io.filbert.server.sizing.ProcessMemory.MIB;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PoolArenaMetric;
import io.netty.buffer.PooledByteBufAllocator;
import java.lang.reflect.Method;

/**
 * Sizes Netty's pools by the budget. Its defaults go by the CPUs alone: two arenas for each, of which every one keeps a
 * chunk of 4 MiB. With ample memory, the result is those defaults.
 */
public final class BufferPools {
    private static final int PAGE_BYTES = 8 << 10;

    // A chunk has 2^order pages.
    private static final int USUAL_ORDER = 9;
    private static final int SMALL_ORDER = 7;

    private static final long SMALL_TRANSIT_BYTES = 1024 * MIB;

    /** The arenas' partly used chunks may take about this fraction of the memory that they are in. */
    private static final int CHUNKS_PER_ARENA = 32;

    /** One buffer of each size that a thread caches. */
    private static final int CACHE_ROW_BYTES = 200 << 10;

    private static final int MIN_CACHE_ROWS = 8;
    private static final int MAX_CACHE_ROWS = 256;

    private BufferPools() {}

    public static ByteBufAllocator allocatorFor(MemoryBudget budget) {
        long transitBytes = budget.transitBytes();
        int order = transitBytes < SMALL_TRANSIT_BYTES ? SMALL_ORDER : USUAL_ORDER;
        long bytesPerArena = CHUNKS_PER_ARENA * ((long) PAGE_BYTES << order);
        int mostArenas = 2 * budget.workers();
        int cacheRows = clamp(transitBytes / 16 / budget.workers() / CACHE_ROW_BYTES, MIN_CACHE_ROWS, MAX_CACHE_ROWS);
        return new PooledByteBufAllocator(
                true,
                clamp(budget.process().heapBytes() / bytesPerArena, 1, mostArenas),
                clamp(transitBytes / bytesPerArena, 1, mostArenas),
                PAGE_BYTES,
                order,
                cacheRows,
                cacheRows / 4,
                false);
    }

    /**
     * Gives the chunks of an allocator from {@link #allocatorFor} back to the system. No thread may use its buffers any
     * more. Netty does this only in the finalizer of each arena, which an idle application may not run for hours.
     */
    public static void free(ByteBufAllocator allocator) {
        for (PoolArenaMetric arena :
                ((PooledByteBufAllocator) allocator).metric().directArenas()) {
            try {
                Method destroy = arena.getClass().getSuperclass().getDeclaredMethod("finalize");
                destroy.setAccessible(true);
                destroy.invoke(arena);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("Cannot free the network's buffers", e);
            }
        }
    }

    private static int clamp(long wanted, int least, int most) {
        return (int) Math.max(least, Math.min(wanted, most));
    }
}
