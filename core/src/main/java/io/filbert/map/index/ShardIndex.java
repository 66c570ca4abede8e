package io.filbert.map.index;

import io.filbert.map.GridMap;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import io.filbert.store.term.TermHeap;
import io.filbert.store.term.TermTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The rows of one index in one shard, which guards it: a table for each signature in use.
 *
 * <p>Tables for each partition were turned down, since a lookup would then search hundreds of them. The price is that a
 * partition's rows cannot be dropped at once. They are swept out later, and until then only name wrong candidates.
 */
public final class ShardIndex {
    public static final int ANY_PARTITION = -1;

    final Indexer indexer;

    /** The partitions that have entries which are not in it yet. */
    final BitSet unbuilt = new BitSet();

    /** Counts the partitions that have left rows behind, so that their next rows can be told from those. */
    int generation;

    private final GridMap map;
    private final TermHeap heap;
    private long[] signatures = {};
    private TermTable[] tables = {};
    private long liveRows;

    ShardIndex(GridMap map, Indexer indexer, TermHeap heap) {
        this.map = map;
        this.indexer = indexer;
        this.heap = heap;
    }

    /** Whether it lacks some of a partition's entries. */
    public boolean isBuilding(int partition) {
        return partition == ANY_PARTITION ? !unbuilt.isEmpty() : unbuilt.get(partition);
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
        liveRows += added ? 1 : 0;
        dropUnused();
        return added;
    }

    boolean remove(long[] words, int item) {
        int table = tableOf(words[item + Terms.SIGNATURE]);
        boolean removed = table < tables.length && tables[table].remove(words, item + Terms.ROW);
        liveRows -= removed ? 1 : 0;
        dropUnused();
        return removed;
    }

    boolean contains(long[] words, int item) {
        int table = tableOf(words[item + Terms.SIGNATURE]);
        return table < tables.length && tables[table].contains(words, item + Terms.ROW);
    }

    boolean hasUnreadable() {
        return tableOf(Terms.UNREADABLE) < tables.length;
    }

    /** The part of its memory that so many rows stand for. */
    long bytesOf(long rows) {
        long bytes = Arrays.stream(tables).mapToLong(TermTable::bytes).sum();
        return rows == 0 ? 0 : (long) ((double) bytes * (double) rows / (double) liveRows);
    }

    /** Gives up the rows of a partition that no longer has its part of this index. */
    void abandon(long rows) {
        long bytes = bytesOf(rows);
        generation++;
        liveRows -= rows;
        dropUnused();
        for (TermTable table : tables) {
            heap.sweep(table, this::isLive, bytes / tables.length);
        }
    }

    void save(ImageOutput out) throws IOException {
        out.writeInt(generation);
        out.writeLong(liveRows);
        out.writeLongs(signatures);
        for (TermTable table : tables) {
            heap.save(table, out);
        }
    }

    void load(ImageInput in) throws IOException {
        generation = in.readInt();
        liveRows = in.readLong();
        signatures = in.readLongs();
        tables = new TermTable[signatures.length];
        for (int table = 0; table < tables.length; table++) {
            tables[table] = heap.load(in);
        }
    }

    private boolean isLive(long lastWord) {
        for (PartitionIndex index : map.indexesIn(Terms.partitionOf(lastWord))) {
            if (index.indexer.equals(indexer)) {
                return index.tag == (lastWord & ~Terms.CURSOR_MASK);
            }
        }
        return false;
    }

    private int tableOf(long signature) {
        int table = 0;
        while (table < signatures.length && signatures[table] != signature) {
            table++;
        }
        return table;
    }

    private void dropUnused() {
        for (int table = tables.length - 1; table >= 0; table--) {
            if (liveRows <= 0 || tables[table].isEmpty()) {
                heap.drop(tables[table]);
                int last = tables.length - 1;
                signatures[table] = signatures[last];
                tables[table] = tables[last];
                signatures = Arrays.copyOf(signatures, last);
                tables = Arrays.copyOf(tables, last);
            }
        }
    }
}
