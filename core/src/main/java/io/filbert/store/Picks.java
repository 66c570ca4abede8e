package io.filbert.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A bounded list of index slots, each named by its table, its hash and its {@link Segment#reference}. */
final class Picks {
    final long[] hashes;
    final long[] references;
    int count;

    private final @Nullable Table[] tables;

    Picks(int capacity) {
        tables = new Table[capacity];
        hashes = new long[capacity];
        references = new long[capacity];
    }

    int room() {
        return tables.length - count;
    }

    void add(Table table, long hash, long reference) {
        tables[count] = table;
        hashes[count] = hash;
        references[count++] = reference;
    }

    Table table(int pick) {
        return requireNonNull(tables[pick]);
    }

    /** Makes a pick the slot that the index has found last, if it still exists and has the mark, which may be none. */
    boolean find(int pick, Index index, long mark) {
        return !table(pick).isDropped()
                && index.findRecord(table(pick), hashes[pick], references[pick])
                && (index.foundSlot() & mark) == mark;
    }

    void truncate(int newCount) {
        Arrays.fill(tables, newCount, count, null);
        count = newCount;
    }
}
