package io.filbert.map;

import io.filbert.store.Shard;
import io.filbert.store.TermHeap;
import io.filbert.store.TermTable;
import java.util.Arrays;

/** One index in one partition: a table for each signature in use. Guarded by the partition's shard. */
public final class PartitionIndex {
    final Indexer indexer;

    /** The scan cursor below which all entries are in the index, and no others; {@link Shard#END} if that is all. */
    long builtUpTo;

    private final TermHeap heap;
    private long[] signatures = {};
    private TermTable[] tables = {};

    PartitionIndex(Indexer indexer, TermHeap heap, boolean partitionIsEmpty) {
        this.indexer = indexer;
        this.heap = heap;
        builtUpTo = partitionIsEmpty ? Shard.END : Shard.START;
    }

    public boolean isBuilt() {
        return builtUpTo == Shard.END;
    }

    public int tableCount() {
        return tables.length;
    }

    public long signature(int table) {
        return signatures[table];
    }

    public TermTable table(int table) {
        return tables[table];
    }

    boolean covers(long cursor) {
        return isBuilt() || cursor < builtUpTo;
    }

    long bytes() {
        return Arrays.stream(tables).mapToLong(TermTable::bytes).sum();
    }

    /** Adds one item of a list. Returns false, with nothing changed, if there is no room. */
    boolean add(long[] words, int item) {
        int table = tableOf(words[item + Terms.SIGNATURE]);
        if (table == tables.length) {
            signatures = Arrays.copyOf(signatures, table + 1);
            signatures[table] = words[item + Terms.SIGNATURE];
            tables = Arrays.copyOf(tables, table + 1);
            tables[table] = heap.newTable((int) words[item + Terms.WIDTH]);
        }
        boolean added = tables[table].add(words, item + Terms.ROW);
        dropIfEmpty(table);
        return added;
    }

    void remove(long[] words, int item) {
        int table = tableOf(words[item + Terms.SIGNATURE]);
        if (table < tables.length && tables[table].remove(words, item + Terms.ROW)) {
            dropIfEmpty(table);
        }
    }

    boolean contains(long[] words, int item) {
        int table = tableOf(words[item + Terms.SIGNATURE]);
        return table < tables.length && tables[table].contains(words, item + Terms.ROW);
    }

    boolean hasUnreadable() {
        return tableOf(Terms.UNREADABLE) < tables.length;
    }

    /** Gives up all rows. The index is then not built. */
    void discard() {
        Arrays.stream(tables).forEach(heap::drop);
        signatures = new long[0];
        tables = new TermTable[0];
        builtUpTo = Shard.START;
    }

    private int tableOf(long signature) {
        int table = 0;
        while (table < signatures.length && signatures[table] != signature) {
            table++;
        }
        return table;
    }

    private void dropIfEmpty(int table) {
        if (tables[table].isEmpty()) {
            heap.drop(tables[table]);
            int last = tables.length - 1;
            signatures[table] = signatures[last];
            tables[table] = tables[last];
            signatures = Arrays.copyOf(signatures, last);
            tables = Arrays.copyOf(tables, last);
        }
    }
}
