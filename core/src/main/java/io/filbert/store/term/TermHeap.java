package io.filbert.store.term;

import static java.util.Objects.requireNonNull;

import io.filbert.store.alloc.SizeClasses;
import io.filbert.store.alloc.Slabs;
import io.filbert.store.alloc.Space;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One shard's memory for {@link TermTable term tables}, guarded by that shard's lock. Leaves of all tables share a few
 * slab classes in the index heap, so a small table costs one small slot.
 */
public final class TermHeap {
    static final int MIN_LEAF_BYTES = 64;

    private static final int MAX_LEAF_BYTES = 4096;
    private static final int FREEING_STEP_LEAVES = 1024;
    private static final int SWEEP_STEP_LEAVES = 64;

    final Space space;
    final Slabs slabs;
    final int maxLeafBytes;

    /** By the id that their leaves carry, so that compaction can find a leaf's table. */
    private final ArrayList<@Nullable TermTable> tables = new ArrayList<>();

    private final BitSet usedIds = new BitSet();
    private final Slabs.Follower follower = this::moved;

    /** Tables whose memory is yet to be freed. They count against the capacity, which bounds this queue. */
    private final ArrayDeque<TermTable> dropped = new ArrayDeque<>();

    private long droppedBytes;

    /** Each table at most once. */
    private final ArrayDeque<TermTable> sweeping = new ArrayDeque<>();

    /** About what those sweeps had to free when they were asked for. */
    private long sweptBytes;

    public TermHeap(Space space, SizeClasses sizes, int homeNode) {
        this.space = space;
        slabs = new Slabs(space, sizes, homeNode, null);
        maxLeafBytes = slabs.slotBytesFor(Math.min(MAX_LEAF_BYTES, slabs.maxSlotBytes()));
    }

    /** Returns an empty table for rows of so many longs. It has to be {@link #drop dropped} in the end. */
    public TermTable newTable(int width) {
        return add(usedIds.nextClearBit(0), width);
    }

    /** Whoever uses a table saves it. None is dropped or being swept by then. */
    public void save(TermTable table, ImageOutput out) throws IOException {
        out.writeInt(table.id);
        out.writeInt(table.width());
        table.save(out);
    }

    public TermTable load(ImageInput in) throws IOException {
        TermTable table = add(in.readInt(), in.readInt());
        table.load(in);
        return table;
    }

    /** Whether a table is yet to be freed or swept. */
    public boolean hasDeadRows() {
        return !dropped.isEmpty() || !sweeping.isEmpty();
    }

    /** Gives up a table at once. Upkeep frees its memory, unless that is a single leaf. */
    public void drop(TermTable table) {
        dropped.addFirst(table);
        droppedBytes += table.bytes();
        if (table.bytes() <= maxLeafBytes) {
            freeStep();
        }
    }

    /** Has upkeep remove the rows whose last long is not to be kept, which take about so many bytes. */
    public void sweep(TermTable table, LongPredicate keep, long bytes) {
        table.sweepsAgain = table.keep != null;
        if (table.keep == null) {
            sweeping.add(table);
        }
        table.keep = keep;
        sweptBytes += bytes;
    }

    /** After a refused write: leaves none of the pages that it has opened. */
    public void trim() {
        slabs.trim();
    }

    public boolean upkeep(boolean urgent) {
        if (!dropped.isEmpty()) {
            freeStep();
        } else if (!sweeping.isEmpty()) {
            TermTable table = sweeping.remove();
            if (!table.sweep(SWEEP_STEP_LEAVES)) {
                sweeping.add(table);
            }
            sweptBytes = sweeping.isEmpty() ? 0 : sweptBytes;
        } else {
            return slabs.compact(urgent, Slabs.STEP_BYTES, follower);
        }
        return true;
    }

    public long usedBytes() {
        return slabs.usedBytes();
    }

    public long reclaimableBytes() {
        return droppedBytes + sweptBytes + slabs.spareBytes();
    }

    private TermTable add(int id, int width) {
        usedIds.set(id);
        while (tables.size() <= id) {
            tables.add(null);
        }
        TermTable table = new TermTable(this, id, width);
        tables.set(id, table);
        return table;
    }

    private void freeStep() {
        TermTable table = dropped.getFirst();
        droppedBytes -= table.bytes();
        table.freeLastLeaves(FREEING_STEP_LEAVES);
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
