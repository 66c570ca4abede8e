package io.filbert.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Gathers addresses and has the CPU fetch their cache lines, for which Java has no instruction. Unlike a load, a prefetch
 * holds up nothing after it, and a wrong address does no harm. One thread uses an instance.
 */
public final class CacheLines {
    public static final int LINE_BYTES = 64;

    private final ByteBuffer list;
    private final long listAddress;
    private int count;

    public CacheLines(int maxLines) {
        list = ByteBuffer.allocateDirect(maxLines * Long.BYTES).order(ByteOrder.nativeOrder());
        listAddress = addressOf(list);
    }

    /** The address of a direct buffer's first byte, or 0 without the {@link NativeLibrary}. */
    public static long addressOf(ByteBuffer buffer) {
        return NativeLibrary.isLoaded() ? Pages.addressOf(buffer) : 0;
    }

    public void add(long address) {
        list.putLong(count * Long.BYTES, address);
        count++;
    }

    /** Starts fetching the lines that were added, and forgets them. */
    public void prefetch() {
        if (NativeLibrary.isLoaded()) {
            Pages.prefetch(listAddress, count);
        }
        count = 0;
    }
}
