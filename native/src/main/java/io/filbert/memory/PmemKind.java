package io.filbert.memory;

import java.nio.file.Path;

/** A file-backed memkind kind. Its file is unlinked from the start, so not even SIGKILL leaves it behind. */
final class PmemKind extends MemoryKind {
    private final long handle;

    PmemKind(Path directory, long capacityBytes, int numaNode) {
        super("PMEM " + directory, capacityBytes, numaNode);
        Memkind.load();
        // memkind would round the limit up.
        long fileBytes = Math.max(Memkind.MIN_PMEM_BYTES, Units.roundDown(capacityBytes(), Units.HUGE_PAGE_BYTES));
        handle = Memkind.createPmem(directory, fileBytes);
        if (handle == 0) {
            throw new MemoryException("libmemkind cannot create a PMEM kind in " + directory);
        }
    }

    @Override
    long obtain(long bytes) {
        return Memkind.malloc(handle, bytes);
    }

    @Override
    long resize(long address, long oldBytes, long newBytes) {
        return Memkind.realloc(handle, address, newBytes);
    }

    @Override
    void release(long address, long bytes) {
        Memkind.free(handle, address);
    }

    @Override
    boolean isDetectedAt(long address) {
        return Memkind.detectKind(address) == handle;
    }

    @Override
    void destroy() {
        Memkind.destroy(handle);
    }
}
