package io.filbert.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The unchecked calls of pages.c. They need {@link Bridge#load}. An address of 0 means that there was no room. */
final class Pages {
    private Pages() {}

    /** A direct, little-endian view. */
    static ByteBuffer view(long address, int bytes) {
        return wrap(address, bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Unless it is {@code usable}, the range only holds a place in the address space. */
    static native long map(long bytes, long alignment, boolean usable);

    static native void unmap(long address, long bytes);

    static native long malloc(long bytes);

    static native void free(long address);

    static native void copy(long from, long to, long bytes);

    static native void adviseHuge(long address, long bytes, boolean huge);

    /** Writes to every page, which makes the kernel place it. */
    static native void touch(long address, long bytes);

    /** Gives the whole pages of a private range back to the kernel. The next write places them anew. */
    static native void discard(long address, long bytes);

    /** Asks for new pages of the range to lie on the node while it has room, and tells whether the kernel agreed. */
    static native boolean prefer(long address, long bytes, int node);

    /** The node on which the kernel says that the page lies, or -1. */
    static native int nodeOf(long address);

    /** Starts fetching the cache line of each address in a list. */
    static native void prefetch(long list, int count);

    static native long addressOf(ByteBuffer direct);

    private static native ByteBuffer wrap(long address, int bytes);
}
