package io.filbert.store.disk.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Where a log's bytes lie. Positions, lengths and the buffers' addresses are multiples of a page. Thread-safe. */
public interface Device {
    int PAGE_BYTES = 4096;

    /** Fills the buffer from its position to its limit. */
    void read(long position, ByteBuffer target) throws IOException;

    void write(long position, ByteBuffer source) throws IOException;

    void truncate(long bytes) throws IOException;

    /** A little-endian buffer that suits direct I/O. */
    static ByteBuffer newBuffer(int bytes) {
        return ByteBuffer.allocateDirect((pagesFor(bytes) + 1) * PAGE_BYTES)
                .alignedSlice(PAGE_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    static int pagesFor(int bytes) {
        return (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
    }
}
