package io.filbert.simulation;

import io.filbert.memory.PageHeap;
import io.filbert.protocol.HeapMessageWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** A store's pages, on the Java heap, so that a member which a run has ended needs no closing. */
final class SimHeap implements PageHeap {
    private static final int PAGE_BYTES = 4 << 10;
    private static final int BLOCK_BYTES = 64 << 10;
    private static final int CAPACITY_BYTES = 16 << 20;
    private static final byte DIRT = (byte) 0xa5;

    private final List<ByteBuffer> blocks = new ArrayList<>();
    private final BitSet taken = new BitSet();
    private int pagesInUse;

    @Override
    public int take(int homeNode) {
        int page = taken.nextClearBit(0);
        if (page >= CAPACITY_BYTES / PAGE_BYTES) {
            return NO_PAGE;
        }
        if (page * PAGE_BYTES / BLOCK_BYTES == blocks.size()) {
            byte[] block = new byte[BLOCK_BYTES];
            Arrays.fill(block, DIRT);
            blocks.add(HeapMessageWriter.littleEndian(block));
        }
        taken.set(page);
        pagesInUse++;
        return page;
    }

    @Override
    public void give(int page) {
        if (!taken.get(page)) {
            throw new AssertionError("Page " + page + " was given back twice");
        }
        taken.clear(page);
        pagesInUse--;
    }

    @Override
    public ByteBuffer block(int block) {
        return blocks.get(block);
    }

    @Override
    public int pageBytes() {
        return PAGE_BYTES;
    }

    @Override
    public int blockBytes() {
        return BLOCK_BYTES;
    }

    @Override
    public long capacityBytes() {
        return CAPACITY_BYTES;
    }

    @Override
    public long maxCapacityBytes() {
        return CAPACITY_BYTES;
    }

    @Override
    public void resize(long capacityBytes) {
        throw new UnsupportedOperationException("A simulated heap has one size");
    }

    @Override
    public long expectedFreeBytes() {
        return CAPACITY_BYTES - (long) pagesInUse * PAGE_BYTES;
    }

    @Override
    public long pagesInUse() {
        return pagesInUse;
    }

    @Override
    public boolean isDram() {
        return true;
    }

    @Override
    public List<Region> regions() {
        return List.of(new Region("dram", "dram", ANY_NODE));
    }

    @Override
    public int regionOf(int block) {
        return 0;
    }

    @Override
    public int socketOf(int region) {
        return ANY_NODE;
    }
}
