package io.filbert.server.structure.collection;

import static java.util.Objects.requireNonNull;

import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.term.TermHeap;
import io.filbert.store.term.TermTable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Sorted rows of longs in native memory, for one partition of an object and under its lock. Without rows it takes none. */
public final class Rows {
    private final TermHeap heap;
    private final int width;
    private @Nullable TermTable table;

    public Rows(Shard shard, int width) {
        heap = shard.terms();
        this.width = width;
    }

    public boolean isEmpty() {
        return table == null;
    }

    public long size() {
        return table == null ? 0 : table.size();
    }

    public long bytes() {
        return table == null ? 0 : table.bytes();
    }

    /** Returns false if there is no room. */
    public boolean add(long... row) {
        if (table == null) {
            table = heap.newTable(width);
        }
        if (table.add(row, 0)) {
            return true;
        }
        clearIfEmpty();
        heap.trim();
        return false;
    }

    public boolean contains(long... row) {
        return table != null && table.contains(row, 0);
    }

    /** Returns whether it was there. */
    public boolean remove(long... row) {
        boolean removed = table != null && table.remove(row, 0);
        clearIfEmpty();
        return removed;
    }

    /** How many rows are smaller. */
    public long rank(long... row) {
        return table == null ? 0 : table.rank(row);
    }

    /** The row that has so many before it. */
    public long[] select(long rank) {
        long[] row = new long[width];
        requireNonNull(table).select(rank, row);
        return row;
    }

    /** Replaces a row by the first that is not smaller. Returns false if there is none. */
    public boolean ceiling(long[] row) {
        return table != null && table.ceiling(row);
    }

    public void clear() {
        if (table != null) {
            heap.drop(table);
            table = null;
        }
    }

    /** The rows stay where they are. */
    public void save(ImageOutput out) throws IOException {
        out.writeBoolean(table != null);
        if (table != null) {
            heap.save(table, out);
        }
    }

    public void load(ImageInput in) throws IOException {
        table = in.readBoolean() ? heap.load(in) : null;
    }

    private void clearIfEmpty() {
        if (table != null && table.isEmpty()) {
            clear();
        }
    }
}
