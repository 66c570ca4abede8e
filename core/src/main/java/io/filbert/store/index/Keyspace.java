package io.filbert.store.index;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** A set of keys apart from all others, with one table for each partition that holds any. */
public final class Keyspace {
    private static final int RETIRED = -1;
    private static final AtomicIntegerFieldUpdater<Keyspace> TABLE_COUNT =
            AtomicIntegerFieldUpdater.newUpdater(Keyspace.class, "tableCount");

    public final int id;

    /** Each element is guarded by its partition's shard. */
    public final @Nullable Table[] tables;

    /** A field and not an AtomicInteger, since every request reads it. */
    private volatile int tableCount;

    public Keyspace(int id, int partitionCount) {
        this.id = id;
        tables = new Table[partitionCount];
    }

    /** From 1 to {@code Store.MAX_KEYSPACES}; used again after the keyspace is retired. */
    public int id() {
        return id;
    }

    public int partitionCount() {
        return tables.length;
    }

    /** A retired keyspace is empty and takes no more entries. */
    public boolean isRetired() {
        return tableCount == RETIRED;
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
        TABLE_COUNT.decrementAndGet(this);
    }

    public boolean retireIfEmpty() {
        return TABLE_COUNT.compareAndSet(this, 0, RETIRED);
    }

    /** Counts a table that is about to be added. Returns false if the keyspace is retired. */
    public boolean countTable() {
        return TABLE_COUNT.getAndUpdate(this, count -> count == RETIRED ? RETIRED : count + 1) != RETIRED;
    }

    public void removeTable(int partition) {
        tables[partition] = null;
        TABLE_COUNT.decrementAndGet(this);
    }
}
