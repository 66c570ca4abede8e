package io.filbert.memory;

import static io.filbert.memory.Units.HUGE_PAGE_BYTES;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A private file that this process has locked, and maps in chunks as it grows. Touching a part that is not allocated can
 * kill the process with SIGBUS. Not thread-safe.
 */
final class MappedFile implements AutoCloseable {
    /** Address space only. Large chunks keep the number of mappings far below {@code vm.max_map_count}. */
    private static final long CHUNK_BYTES = 1L << 30;

    private static final int EPERM = 1;
    private static final int EWOULDBLOCK = 11;

    final Path path;
    private final int numaNode;
    private final List<Long> chunks = new ArrayList<>();
    private int descriptor;

    /** Creates the file if it is missing. Its pages in memory will prefer the node, unless that is any. */
    MappedFile(Path path, int numaNode) {
        Bridge.load();
        this.path = path;
        this.numaNode = numaNode;
        descriptor = open(Bridge.text(path.toString()));
        if (descriptor == -EWOULDBLOCK || descriptor == -EPERM) {
            throw new MemoryException(
                    path + (descriptor == -EPERM ? " belongs to another user" : " is in use by another member"));
        }
        check(descriptor, "opened");
    }

    long length() {
        return path.toFile().length();
    }

    /** Where a byte of the file lies in the process. A huge page's worth is aligned alike in both. */
    long addressOf(long offset) {
        while (chunks.size() <= offset / CHUNK_BYTES) {
            chunks.add(mapChunk(chunks.size() * CHUNK_BYTES));
        }
        return chunks.get((int) (offset / CHUNK_BYTES)) + offset % CHUNK_BYTES;
    }

    long offsetOf(long address) {
        int chunk = 0;
        while (Long.compareUnsigned(address - chunks.get(chunk), CHUNK_BYTES) >= 0) {
            chunk++;
        }
        return chunk * CHUNK_BYTES + address - chunks.get(chunk);
    }

    /** Returns false if the file system has no room. */
    boolean allocate(long offset, long bytes) {
        return allocate(descriptor, offset, bytes) == 0;
    }

    /**
     * Allocates a huge page's worth, as one page where the kernel can. A tmpfs rarely gives huge pages by itself, and
     * random reads from small ones take half as long again.
     */
    boolean allocateHuge(long offset) {
        long address = addressOf(offset);
        // The kernel fills the holes while it collapses the range, which spares it copying 512 small pages.
        if (!allocate(offset + HUGE_PAGE_BYTES - 1, 1)) {
            return false;
        }
        collapse(address, HUGE_PAGE_BYTES);
        return allocate(offset, HUGE_PAGE_BYTES);
    }

    /** Frees a range, if the file system can. */
    void punch(long offset, long bytes) {
        punch(descriptor, offset, bytes);
    }

    void truncate(long bytes) {
        check(truncate(descriptor, bytes), "shortened");
    }

    void sync() {
        check(sync(descriptor), "synced");
    }

    /** Closing again does nothing. */
    @Override
    public void close() {
        chunks.forEach(address -> Pages.unmap(address, CHUNK_BYTES));
        chunks.clear();
        if (descriptor >= 0) {
            close(descriptor);
            descriptor = -1;
        }
    }

    private long mapChunk(long offset) {
        long address = Pages.map(CHUNK_BYTES, HUGE_PAGE_BYTES, false);
        if (address == MemoryKind.NULL) {
            throw new MemoryException(path + " cannot be mapped, since the process has no address space left");
        }
        check(mapOver(descriptor, offset, address, CHUNK_BYTES), "mapped");
        Pages.adviseHuge(address, CHUNK_BYTES, true);
        if (numaNode != PageHeap.ANY_NODE) {
            Pages.prefer(address, CHUNK_BYTES, numaNode);
        }
        return address;
    }

    private void check(int result, String action) {
        if (result < 0) {
            throw new MemoryException(path + " cannot be " + action + ": " + describe(-result));
        }
    }

    private static native int open(byte[] path);

    private static native void close(int descriptor);

    private static native int mapOver(int descriptor, long offset, long address, long bytes);

    private static native int allocate(int descriptor, long offset, long bytes);

    private static native int punch(int descriptor, long offset, long bytes);

    private static native int truncate(int descriptor, long bytes);

    private static native int sync(int descriptor);

    private static native void collapse(long address, long bytes);

    private static native String describe(int error);
}
