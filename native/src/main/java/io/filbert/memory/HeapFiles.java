package io.filbert.memory;

import io.filbert.memory.PageHeap.Region;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Names the files of a heap that outlives its process, one for each region.
 *
 * @param directory holds the regions of DRAM; each mount holds its own
 * @param name tells the heap from others in the same places
 */
public record HeapFiles(Path directory, String name) {
    public static final String SUFFIX = ".heap";

    public Path of(Region region) {
        return region.kind().equals("dram")
                ? directory.resolve(name + "-" + region.name() + SUFFIX)
                : on(Path.of(region.name()));
    }

    /** The file on a mount. */
    public Path on(Path mount) {
        return mount.resolve(name + SUFFIX);
    }

    /** Deletes a heap's file, if it exists. Throws {@link MemoryException} if a heap is using it. */
    public static void delete(Path file) throws IOException {
        if (Files.exists(file)) {
            try (MappedFile locked = new MappedFile(file, PageHeap.ANY_NODE)) {
                Files.delete(locked.path);
            }
        }
    }

    /** Whether the files in a directory are memory themselves, rather than a disk's pages in the kernel's cache. */
    public static boolean isMemory(Path directory) {
        try {
            return Files.getFileStore(directory).type().equals("tmpfs")
                    || (MemoryKind.isMemkindAvailable() && Memkind.isDax(directory));
        } catch (IOException unknownMount) {
            return true;
        }
    }
}
