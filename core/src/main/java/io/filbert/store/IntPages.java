package io.filbert.store;

import io.filbert.memory.PageHeap;
import io.filbert.store.alloc.Space;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An array of ints in pages of the index heap, so within the capacity and off the Java heap. It only grows, which is
 * what lets any thread use it without a lock. Racing writes may be lost, so it suits estimates.
 */
public final class IntPages {
    private final Space space;
    private final int intsPerPageShift;
    private volatile int[] pages = new int[0];

    public IntPages(Store store) {
        space = store.indexes;
        store.estimates.add(this);
        intsPerPageShift = Integer.numberOfTrailingZeros(space.pageBytes / Integer.BYTES);
    }

    public long length() {
        return (long) pages.length << intsPerPageShift;
    }

    /** Adds pages of zeros until it has this length, or the heap has no more. */
    public synchronized void growTo(long length) {
        int count = pages.length;
        int[] grown = Arrays.copyOf(pages, Math.max(count, (int) ((length - 1) >> intsPerPageShift) + 1));
        for (; count < grown.length; count++) {
            grown[count] = space.heap.take(PageHeap.ANY_NODE);
            if (grown[count] == PageHeap.NO_PAGE) {
                break;
            }
            long address = space.addressOfPage(grown[count]);
            ByteBuffer buffer = space.buffer(address);
            for (int at = 0; at < space.pageBytes; at += Long.BYTES) {
                buffer.putLong(space.offset(address) + at, 0);
            }
        }
        pages = Arrays.copyOf(grown, count);
    }

    public int get(long index) {
        long address = addressOf(index);
        return space.buffer(address).getInt(space.offset(address));
    }

    public void set(long index, int value) {
        long address = addressOf(index);
        space.buffer(address).putInt(space.offset(address), value);
    }

    /** Nobody may use it any more. */
    synchronized void free() {
        Arrays.stream(pages).forEach(space.heap::give);
        pages = new int[0];
    }

    private long addressOf(long index) {
        long within = index & ((1L << intsPerPageShift) - 1);
        return space.addressOfPage(pages[(int) (index >>> intsPerPageShift)]) + within * Integer.BYTES;
    }
}
