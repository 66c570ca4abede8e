package io.filbert.memory;

import java.nio.ByteBuffer;

/** Where a region's blocks come from. Guarded by the growth lock of its {@link RegionPages}. */
interface BlockSource extends AutoCloseable {
    /** The address of a new block, of which only the first {@code usedBytes} will be used, or {@link MemoryKind#NULL}. */
    long nextBlock(int usedBytes);

    /** A little-endian view of the block that {@link #nextBlock} has just given. */
    default ByteBuffer view(long address, int bytes) {
        return Pages.view(address, bytes);
    }

    /** Gives a part of a block back to the system. */
    default void discard(long address, int bytes) {
        Pages.discard(address, bytes);
    }

    /** Makes a discarded part safe to write again. Returns false if the system has no room for it. */
    default boolean refill(long address, int bytes) {
        return true;
    }

    @Override
    void close();
}
