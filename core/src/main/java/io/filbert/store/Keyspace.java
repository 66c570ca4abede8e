package io.filbert.store;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A set of keys apart from all others, with one table for each partition that holds any. */
public final class Keyspace {
    private static final int RETIRED = -1;

    final int id;

    /** Each element is guarded by its partition's shard. */
    final @Nullable Table[] tables;

    private final AtomicInteger tableCount = new AtomicInteger();

    Keyspace(int id, int partitionCount) {
        this.id = id;
        tables = new Table[partitionCount];
    }

    /** From 1 to {@link Store#MAX_KEYSPACES}; used again after the keyspace is retired. */
    public int id() {
        return id;
    }

    public int partitionCount() {
        return tables.length;
    }

    /** A retired keyspace is empty and takes no more entries. */
    public boolean isRetired() {
        return tableCount.get() == RETIRED;
    }

    /** Exact under the partition's lock, and otherwise a recent figure. */
    public long size(int partition) {
        Table table = tables[partition];
        return table == null ? 0 : table.size;
    }

    /** The bytes of records and index. Exact under the partition's lock, and otherwise a recent figure. */
    public long bytes(int partition) {
        Table table = tables[partition];
        return table == null ? 0 : table.bytes;
    }

    /** Keeps it from being retired until {@link #unpin}. Returns false if it is retired already. */
    public boolean pin() {
        return countTable();
    }

    public void unpin() {
        tableCount.decrementAndGet();
    }

    boolean retireIfEmpty() {
        return tableCount.compareAndSet(0, RETIRED);
    }

    /** Counts a table that is about to be added. Returns false if the keyspace is retired. */
    boolean countTable() {
        return tableCount.getAndUpdate(count -> count == RETIRED ? RETIRED : count + 1) != RETIRED;
    }

    void removeTable(int partition) {
        tables[partition] = null;
        tableCount.decrementAndGet();
    }
}
