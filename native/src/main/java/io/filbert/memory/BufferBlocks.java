package io.filbert.memory;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Blocks of DRAM for a process without the {@link NativeLibrary}. Each is a direct buffer, and its "address" is its
 * number, from 1. They come from Netty, which knows how each JDK frees one without waiting for the collector.
 */
final class BufferBlocks implements BlockSource {
    private final ByteBufAllocator allocator =
            new UnpooledByteBufAllocator(/* preferDirect= */ true, /* disableLeakDetector= */ true);
    private final List<ByteBuf> blocks = new ArrayList<>();

    @Override
    public long nextBlock(int usedBytes) {
        try {
            blocks.add(allocator.directBuffer(usedBytes, usedBytes));
            return blocks.size();
        } catch (OutOfMemoryError refused) {
            return MemoryKind.NULL;
        }
    }

    @Override
    public ByteBuffer view(long address, int bytes) {
        return blocks.get((int) address - 1).nioBuffer(0, bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A buffer cannot give a part of itself back. */
    @Override
    public void discard(long address, int bytes) {}

    @Override
    public void close() {
        blocks.forEach(ByteBuf::release);
        blocks.clear();
    }
}
