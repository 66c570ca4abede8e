package io.filbert.memory;

import static io.filbert.memory.Units.HUGE_PAGE_BYTES;

import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * A region's blocks in a named file, which outlives the process. Space is allocated before a block is given out.
 *
 * <pre>
 * | stamp: 8 | a hole, up to 2 MiB | block | block | ...
 * </pre>
 */
final class FileBlocks implements BlockSource {
    private final MappedFile file;
    private final int blockBytes;
    private final ByteBuffer stamp;
    private long end = HUGE_PAGE_BYTES;

    /** Changes nothing in a file that exists. */
    FileBlocks(Path path, int blockBytes, int numaNode) {
        this.blockBytes = blockBytes;
        file = new MappedFile(path, numaNode);
        try {
            if (!file.allocate(0, Long.BYTES)) {
                throw new MemoryException(path + " cannot be written, most likely since its file system is full");
            }
            stamp = Pages.view(file.addressOf(0), Long.BYTES);
        } catch (MemoryException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public long nextBlock(int usedBytes) {
        boolean allocated = end % HUGE_PAGE_BYTES == 0
                ? file.allocateHuge(end) || file.allocate(end, blockBytes)
                : file.allocate(end, blockBytes);
        return allocated ? existingBlock() : MemoryKind.NULL;
    }

    /** The next block, which an earlier process has allocated. */
    long existingBlock() {
        end += blockBytes;
        return file.addressOf(end - blockBytes);
    }

    /** Throws {@link ImageException} unless the file has all the blocks given out, and was last stamped with this. */
    void require(long expectedStamp) {
        if (stamp.getLong(0) != expectedStamp || (end > HUGE_PAGE_BYTES && file.length() < end)) {
            throw new ImageException(file.path + " is missing, cut short, or left by another run");
        }
    }

    /** Syncs the blocks, and then the stamp. */
    void stamp(long newStamp) {
        file.sync();
        stamp.putLong(0, newStamp);
        file.sync();
    }

    /** Frees what an earlier process has left beyond the blocks. */
    void trim() {
        long bytes = Units.roundUp(end, HUGE_PAGE_BYTES);
        if (file.length() > bytes) {
            file.truncate(bytes);
        }
    }

    @Override
    public void discard(long address, int bytes) {
        file.punch(file.offsetOf(address), bytes);
    }

    @Override
    public boolean refill(long address, int bytes) {
        return file.allocate(file.offsetOf(address), bytes);
    }

    @Override
    public void close() {
        stamp.limit(0);
        file.close();
    }
}
