package io.filbert.store;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Loads the index slots and records of a batch of keys into the cache before the batch is executed, so that their
 * misses overlap instead of following one another. Each stage is a short loop of independent loads.
 *
 * <p>It takes no lock and may see any mix of old and new state. That is harmless: blocks stay mapped, every position
 * is checked, and what it finds is only a hint. One thread uses an instance.
 */
public final class Prefetcher {
    private static final long NO_TABLE = 0;

    private final Store store;
    private final Space indexes;
    private final Space records;
    private final @Nullable Keyspace[] keyspaces;
    private final @Nullable Key[] keys;
    private final int[] partitions;
    private final long[] hashes;
    private final long[] handles;
    private final long[] addresses;
    private int count;

    /** Receives the loads, so that the compiler keeps them. */
    long touched;

    public Prefetcher(Store store, int maxKeys) {
        this.store = store;
        indexes = store.indexes;
        records = store.records;
        keyspaces = new Keyspace[maxKeys];
        keys = new Key[maxKeys];
        partitions = new int[maxKeys];
        hashes = new long[maxKeys];
        handles = new long[maxKeys];
        addresses = new long[maxKeys];
    }

    /** {@link #run} leaves in the key where its slot is. */
    public void add(Keyspace keyspace, Key key) {
        add(keyspace, key, key.partition, key.hash(store.hashSeed()));
    }

    /** Adds the entry that lies at a scan's cursor. */
    public void add(Keyspace keyspace, int partition, long cursor) {
        add(keyspace, null, partition, cursor << (Long.SIZE - Table.MAX_DEPTH - Segment.TAG_BITS));
    }

    /** Touches what the added keys need, and forgets them. */
    public void run() {
        try {
            if (count > 1) {
                findSegments();
                touchSlots();
                touchRecords(findRecords());
            }
        } catch (RuntimeException tornRead) {
            // A segment was moved and its page reused under us, so a slot named no block. The batch just runs cold.
            touched++;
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

    private void touchSlots() {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            long handle = handles[i];
            if (handle != NO_TABLE) {
                long segment = Segment.address(handle);
                int tag = Segment.tagOfHash(hashes[i], Segment.depth(handle));
                sum += Segment.touch(indexes.buffer(segment), indexes.offset(segment), handle, tag);
            }
        }
        touched = sum;
    }

    private int findRecords() {
        int found = 0;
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
                addresses[found++] = Segment.record(slot);
                Key key = keys[i];
                if (key != null) {
                    key.seenAt = position;
                }
            }
        }
        return found;
    }

    private void touchRecords(int found) {
        long sum = 0;
        for (int i = 0; i < found; i++) {
            sum += records.touch(addresses[i]);
        }
        touched = sum;
    }
}
