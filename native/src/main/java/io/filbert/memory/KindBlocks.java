package io.filbert.memory;

import static io.filbert.memory.MemoryKind.NULL;

/**
 * Cuts a region's blocks from larger chunks of its kind. Chunks keep the number of mappings far below {@code
 * vm.max_map_count}, and spare each block the allocator's padding. They shrink to a single block as the kind fills, so
 * none of it is stranded.
 */
class KindBlocks implements BlockSource {
    private final MemoryKind kind;
    private final int blockBytes;
    private final long maxChunkBytes;
    private final long limitBytes;

    /** The part of the newest chunk that has not been cut yet. */
    private long next;

    private long end;

    KindBlocks(MemoryKind kind, long limitBytes, int blockBytes, long maxChunkBytes) {
        this.kind = kind;
        this.limitBytes = Units.roundUp(limitBytes, blockBytes);
        this.blockBytes = blockBytes;
        this.maxChunkBytes = maxChunkBytes;
    }

    @Override
    public final long nextBlock(int usedBytes) {
        if ((next == end && !addChunk()) || !place(next, usedBytes)) {
            return NULL;
        }
        next += blockBytes;
        return next - blockBytes;
    }

    /** Prepares a chunk, none of which has been written. */
    void prepareChunk(long address, long bytes) {}

    /** Prepares a block. If that fails, the same block is tried again later. */
    boolean place(long address, int usedBytes) {
        return true;
    }

    @Override
    public final void close() {
        kind.close();
    }

    private boolean addChunk() {
        long wanted = Math.min(maxChunkBytes, Long.highestOneBit(limitBytes - kind.usedBytes()));
        for (long bytes = wanted; bytes >= blockBytes; bytes /= 2) {
            long address = kind.malloc(bytes);
            if (address != NULL) {
                prepareChunk(address, bytes);
                next = address;
                end = address + bytes;
                return true;
            }
        }
        return false;
    }
}
