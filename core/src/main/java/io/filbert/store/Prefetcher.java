package io.filbert.store;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.CacheLines;
import io.filbert.store.alloc.Space;
import io.filbert.store.index.Keyspace;
import io.filbert.store.index.Segment;
import io.filbert.store.index.Table;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Loads the index slots and records of a batch of keys into the cache before the batch is executed, so that their
 * misses overlap instead of following one another.
 *
 * <p>It takes no lock and may see any mix of old and new state. That is harmless: blocks stay mapped, every position
 * is checked, and what it finds is only a hint. One thread uses an instance.
 */
public final class Prefetcher {
    private static final long NO_TABLE = 0;
    private static final int RECORD_LINES = 3;

    private final Store store;
    private final Space indexes;
    private final Space records;
    private final @Nullable Keyspace[] keyspaces;
    private final @Nullable Key[] keys;
    private final int[] partitions;
    private final long[] hashes;
    private final long[] handles;
    private final CacheLines lines;
    private int count;

    public Prefetcher(Store store, int maxKeys) {
        this.store = store;
        indexes = store.indexes;
        records = store.records;
        keyspaces = new Keyspace[maxKeys];
        keys = new Key[maxKeys];
        partitions = new int[maxKeys];
        hashes = new long[maxKeys];
        handles = new long[maxKeys];
        lines = new CacheLines(RECORD_LINES * maxKeys);
    }

    /** {@link #run} leaves in the key where its slot is. */
    public void add(Keyspace keyspace, Key key) {
        add(keyspace, key, key.partition, key.hash(store.hashSeed()));
    }

    /** Adds the entry that lies at a scan's cursor. */
    public void add(Keyspace keyspace, int partition, long cursor) {
        add(keyspace, null, partition, cursor << (Long.SIZE - Table.MAX_DEPTH - Segment.TAG_BITS));
    }

    /** Prefetches what the added keys need, and forgets them. */
    public void run() {
        try {
            if (count > 1) {
                findSegments();
                listSlots();
                lines.prefetch();
                listRecords();
                lines.prefetch();
            }
        } catch (RuntimeException tornRead) {
            // A segment was moved and its page reused under us, so a slot named no block. The batch just runs cold.
            lines.prefetch();
        }
        count = 0;
    }

    private void add(Keyspace keyspace, @Nullable Key key, int partition, long hash) {
        // Storing a reference costs a collector barrier, and both are often the same as in the last batch.
        if (keyspaces[count] != keyspace) {
            keyspaces[count] = keyspace;
        }
        if (keys[count] != key) {
            keys[count] = key;
        }
        partitions[count] = partition;
        hashes[count++] = hash;
    }

    private void findSegments() {
        for (int i = 0; i < count; i++) {
            Table table = requireNonNull(keyspaces[i]).tables[partitions[i]];
            long[] directory = table == null ? null : table.directory;
            handles[i] = directory == null ? NO_TABLE : Table.segmentFor(directory, hashes[i]);
        }
    }

    private void listSlots() {
        for (int i = 0; i < count; i++) {
            long handle = handles[i];
            if (handle != NO_TABLE) {
                int home = Segment.home(Segment.tagOfHash(hashes[i], Segment.depth(handle)), handle);
                long segment = indexes.inProcess(Segment.address(handle));
                lines.add(segment + Segment.offset(handle, home));
                lines.add(segment + Segment.offset(handle, home + Segment.USUAL_RUN));
            }
        }
    }

    private void listRecords() {
        for (int i = 0; i < count; i++) {
            long handle = handles[i];
            if (handle == NO_TABLE) {
                continue;
            }
            ByteBuffer buffer = indexes.buffer(Segment.address(handle));
            int base = indexes.offset(Segment.address(handle));
            int tag = Segment.tagOfHash(hashes[i], Segment.depth(handle));
            int position = Segment.seek(buffer, base, handle, tag);
            long slot = position < Segment.capacity(handle) ? Segment.get(buffer, base, handle, position) : 0;
            if (Segment.isRecord(slot, tag)) {
                long record = records.inProcess(Segment.record(slot));
                lines.add(record);
                lines.add(record + CacheLines.LINE_BYTES);
                lines.add(record + 2 * CacheLines.LINE_BYTES - 1);
                Key key = keys[i];
                if (key != null) {
                    key.seenAt = position;
                }
            }
        }
    }
}
