package io.filbert.store.alloc;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A page cut into equal slots. One bit per slot says whether it is taken; that bitmap always lies in DRAM, so taking or
 * freeing a slot never writes to PMem.
 */
public final class Page {
    /** What a page's description costs on the Java heap; the capacity pays for it. */
    public static final int JAVA_HEAP_BYTES = 80;

    public static final int NO_BIN = -1;

    final long address;
    public final SlabClass owner;
    public final long bitmapAddress;

    public int usedSlots;

    /** Its place in the owner's rings of partly used pages. */
    public int bin = NO_BIN;

    public @Nullable Page next;

    public @Nullable Page previous;

    private final ByteBuffer bitmap;
    private final int bitmapOffset;

    /** Where the search for a free slot starts. */
    private int nextSlot;

    Page(long address, SlabClass owner, Space bitmapSpace, long bitmapAddress) {
        this.address = address;
        this.owner = owner;
        this.bitmapAddress = bitmapAddress;
        bitmap = bitmapSpace.buffer(bitmapAddress);
        bitmapOffset = bitmapSpace.offset(bitmapAddress);
    }

    /** Frees all slots of a new page. */
    void format() {
        for (int at = 0; at < SizeClasses.bitmapBytes(owner.slotsPerPage); at += Long.BYTES) {
            bitmap.putLong(bitmapOffset + at, 0);
        }
    }

    /** Takes a slot of a page that is not full. */
    long take() {
        int slot = find(nextSlot, -1L);
        if (slot >= owner.slotsPerPage) {
            slot = find(0, -1L);
        }
        flip(slot);
        nextSlot = slot + 1;
        usedSlots++;
        return addressOf(slot);
    }

    /** With {@code reuseSoon} the slot is the next to be taken, while it is still in the cache. */
    void release(long slotAddress, boolean reuseSoon) {
        int slot = (int) (slotAddress - address) / owner.slotBytes;
        if ((flip(slot) & (1L << slot)) == 0) {
            throw new AssertionError("slot at " + slotAddress + " freed twice");
        }
        if (reuseSoon) {
            nextSlot = slot;
        }
        usedSlots--;
    }

    /** The first taken slot at or after the given one, or a number past the last slot. */
    public int nextTaken(int fromSlot) {
        return find(fromSlot, 0L);
    }

    public long addressOf(int slot) {
        return address + (long) slot * owner.slotBytes;
    }

    private int find(int fromSlot, long invert) {
        long mask = -1L << fromSlot;
        for (int base = fromSlot & -Long.SIZE; base < owner.slotsPerPage; base += Long.SIZE, mask = -1L) {
            long candidates = (bitmap.getLong(bitmapOffset + base / Byte.SIZE) ^ invert) & mask;
            if (candidates != 0) {
                return base + Long.numberOfTrailingZeros(candidates);
            }
        }
        return owner.slotsPerPage;
    }

    /** Returns the word as it was. */
    private long flip(int slot) {
        int at = bitmapOffset + slot / Long.SIZE * Long.BYTES;
        long word = bitmap.getLong(at);
        bitmap.putLong(at, word ^ (1L << slot));
        return word;
    }
}
