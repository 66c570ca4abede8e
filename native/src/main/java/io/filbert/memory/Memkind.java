package io.filbert.memory;

import static io.filbert.memory.Bridge.text;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The unchecked calls of memkind.c. They need {@link #load}. A kind or an address of 0 stands for failure. */
final class Memkind {
    /** The smallest {@code max_size} that a PMEM kind accepts. */
    static final long MIN_PMEM_BYTES = 16L * Units.MIB;

    /** memkind's own way of naming the KMEM nodes. */
    static final String KMEM_NODES_VARIABLE = "MEMKIND_DAX_KMEM_NODES";

    private static final String LIBRARY_PROPERTY = "filbert.memkind.library";

    private static boolean loaded;

    private Memkind() {}

    static synchronized void load() {
        if (loaded) {
            return;
        }
        Bridge.load();
        // Without hog, PMEM kinds corrupt their heap and are slow to destroy. It is read when the library loads.
        setEnvironment(text("MEMKIND_HOG_MEMORY"), text("1"));
        // With more arenas, what one thread frees is lost to most others.
        setEnvironment(text("MEMKIND_ARENA_NUM_PER_KIND"), text("1"));
        // By itself memkind finds only nodes made by daxctl, and misses CXL memory that firmware brought online.
        CpuSet kmemNodes = KmemKind.nodeIds(Topology.detect());
        if (!kmemNodes.isEmpty()) {
            setEnvironment(text(KMEM_NODES_VARIABLE), text(kmemNodes.toString()));
        }
        String error = open(text(System.getProperty(LIBRARY_PROPERTY, "libmemkind.so.0")));
        if (error != null) {
            throw new MemoryException("Persistent memory needs libmemkind 1.11 or later, which cannot be loaded ("
                    + error + "); on Debian and Ubuntu, install libmemkind0");
        }
        loaded = true;
    }

    static long createPmem(Path directory, long maxBytes) {
        return createPmem(text(directory.toString()), maxBytes);
    }

    private static native long createPmem(byte[] directory, long maxBytes);

    static boolean isDax(Path directory) {
        return checkDaxPath(text(directory.toString())) == 0;
    }

    /** {@code MEMKIND_DAX_KMEM_ALL}, if it is available. */
    static native long kmemKind();

    static native void destroy(long kind);

    static native long malloc(long kind, long bytes);

    static native long mallocAligned(long kind, long bytes, long alignment);

    static native long realloc(long kind, long address, long bytes);

    static native void free(long kind, long address);

    /** Crashes on an address that memkind did not give out. */
    static native long detectKind(long address);

    private static native void setEnvironment(byte[] name, byte[] value);

    /** Gives the reason if it fails. */
    private static native @Nullable String open(byte[] library);

    private static native int checkDaxPath(byte[] directory);
}
