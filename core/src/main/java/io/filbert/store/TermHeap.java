package io.filbert.store;

import java.nio.ByteBuffer;
import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * One shard's memory for {@link TermTable term tables}, guarded by that shard's lock. Leaves of all tables share a few
 * slab classes in the index heap, so a small table costs one small slot.
 */
public final class TermHeap {
    static final int MIN_LEAF_BYTES = 64;

    private static final int MAX_LEAF_BYTES = 2048;
    private static final int DEMOLITION_STEP_LEAVES = 1024;
    private static final int MAX_EXPECTED = 64;
    private static final int CACHE_LINE_BYTES = 64;

    final Space space;
    final Slabs slabs;
    final int maxLeafBytes;

    /** By the id that their leaves carry, so that compaction can find a leaf's table. */
    private final ArrayList<@Nullable TermTable> tables = new ArrayList<>();

    private final BitSet usedIds = new BitSet();
    private final Slabs.Mover mover = this::moved;

    /** Tables whose memory is yet to be freed. They count against the capacity, which bounds this queue. */
    private final ArrayDeque<TermTable> dropped = new ArrayDeque<>();

    private long droppedBytes;

    private final long[] expected = new long[MAX_EXPECTED];
    private int expectedCount;

    /** Receives loads that are made only to warm the cache, so that the compiler keeps them. */
    int touched;

    TermHeap(Space space, SizeClasses sizes, int homeNode) {
        this.space = space;
        slabs = new Slabs(space, sizes, homeNode, null);
        maxLeafBytes = slabs.slotBytesFor(Math.min(MAX_LEAF_BYTES, slabs.maxSlotBytes()));
    }

    /** Returns an empty table for rows of so many longs. It has to be {@link #drop dropped} in the end. */
    public TermTable newTable(int width) {
        int id = usedIds.nextClearBit(0);
        usedIds.set(id);
        TermTable table = new TermTable(this, id, width);
        if (id == tables.size()) {
            tables.add(table);
        } else {
            tables.set(id, table);
        }
        return table;
    }

    /** Gives up a table at once. Upkeep frees its memory, unless that is a single leaf. */
    public void drop(TermTable table) {
        dropped.addFirst(table);
        droppedBytes += table.bytes();
        if (table.bytes() <= maxLeafBytes) {
            demolishStep();
        }
    }

    /** After a refused write: leaves none of the pages that it has opened. */
    public void trim() {
        slabs.trim();
    }

    /** Loads what the searches of several tables will need, so that their cache misses overlap. */
    public void touchExpected() {
        int sum = 0;
        for (int i = 0; i < expectedCount; i++) {
            ByteBuffer buffer = space.buffer(expected[i]);
            int at = space.offset(expected[i]);
            sum += buffer.get(Math.max(0, at - CACHE_LINE_BYTES))
                    + buffer.get(at)
                    + buffer.get(Math.min(buffer.limit() - 1, at + CACHE_LINE_BYTES));
        }
        touched = sum;
        expectedCount = 0;
    }

    void expect(long address) {
        expected[expectedCount++] = address;
        if (expectedCount == MAX_EXPECTED) {
            touchExpected();
        }
    }

    boolean upkeep(boolean urgent) {
        if (dropped.isEmpty()) {
            return slabs.compact(urgent, Slabs.STEP_BYTES, mover);
        }
        demolishStep();
        return true;
    }

    long usedBytes() {
        return slabs.usedBytes();
    }

    long reclaimableBytes() {
        return droppedBytes + slabs.spareBytes();
    }

    private void demolishStep() {
        TermTable table = dropped.getFirst();
        droppedBytes -= table.bytes();
        table.freeLastLeaves(DEMOLITION_STEP_LEAVES);
        droppedBytes += table.bytes();
        if (table.isEmpty()) {
            dropped.removeFirst();
            tables.set(table.id, null);
            usedIds.clear(table.id);
        }
    }

    private void moved(long from, long to) {
        requireNonNull(tables.get(space.buffer(to).getInt(space.offset(to)))).relocate(from, to);
    }
}
