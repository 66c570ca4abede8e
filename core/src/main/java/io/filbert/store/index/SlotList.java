package io.filbert.store.index;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A bounded list of index slots, each named by its table, its hash and its {@link Segment#reference}. */
public final class SlotList {
    public final long[] hashes;
    public final long[] references;
    public int count;

    private final @Nullable Table[] tables;

    public SlotList(int capacity) {
        tables = new Table[capacity];
        hashes = new long[capacity];
        references = new long[capacity];
    }

    public int room() {
        return tables.length - count;
    }

    public void add(Table table, long hash, long reference) {
        tables[count] = table;
        hashes[count] = hash;
        references[count++] = reference;
    }

    public Table table(int item) {
        return requireNonNull(tables[item]);
    }

    /** Makes an item the slot that the index has found last, if it still exists and has the mark, which may be none. */
    public boolean find(int item, Index index, long mark) {
        return !table(item).isDropped()
                && index.findRecord(table(item), hashes[item], references[item])
                && (index.foundSlot() & mark) == mark;
    }

    public void truncate(int newCount) {
        Arrays.fill(tables, newCount, count, null);
        count = newCount;
    }
}
