package io.filbert.store;

import java.nio.ByteBuffer;

/**
 * Loads the index slots and records of a batch of keys into the cache before the batch is executed, so that their
 * misses overlap instead of following one another. Each stage is a short loop of independent loads.
 *
 * <p>It takes no lock and may see any mix of old and new state. That is harmless: blocks stay mapped, every position
 * is checked, and nothing that it reads is used. One thread uses an instance.
 */
public final class Prefetcher {
    private static final int CACHE_LINE_BYTES = 64;

    private final Store store;
    private final Space indexes;
    private final Space records;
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
        hashes = new long[maxKeys];
        handles = new long[maxKeys];
        addresses = new long[maxKeys];
    }

    public void add(Keyspace keyspace, Key key) {
        addHash(keyspace, key.partition, key.hash(store.hashSeed()));
    }

    /** Adds the entry that lies at a scan's cursor. */
    public void add(Keyspace keyspace, int partition, long cursor) {
        addHash(keyspace, partition, cursor << (Long.SIZE - Table.MAX_DEPTH - Segment.TAG_BITS));
    }

    private void addHash(Keyspace keyspace, int partition, long hash) {
        Table table = keyspace.tables[partition];
        long[] directory = table == null ? null : table.directory;
        if (directory != null) {
            hashes[count] = hash;
            handles[count] = Table.segmentFor(directory, hashes[count]);
            count++;
        }
    }

    /** Touches what the added keys need, and forgets them. */
    public void run() {
        try {
            if (count > 1) {
                touchSlots();
                touchRecords(findRecords());
            }
        } catch (RuntimeException tornRead) {
            // A segment was moved and its page reused under us, so a slot named no block. The batch just runs cold.
            touched++;
        }
        count = 0;
    }

    private void touchSlots() {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            long handle = handles[i];
            long segment = Segment.address(handle);
            int capacity = Segment.capacity(handle);
            int home = Segment.home(Segment.tagOfHash(hashes[i], Segment.depth(handle)), handle);
            ByteBuffer buffer = indexes.buffer(segment);
            int base = indexes.offset(segment);
            // A run often reaches into the next cache line.
            sum += Segment.get(buffer, base, handle, home)
                    + Segment.get(buffer, base, handle, Math.min(home + 6, capacity - 1));
        }
        touched = sum;
    }

    private int findRecords() {
        int found = 0;
        for (int i = 0; i < count; i++) {
            long handle = handles[i];
            ByteBuffer buffer = indexes.buffer(Segment.address(handle));
            int base = indexes.offset(Segment.address(handle));
            int capacity = Segment.capacity(handle);
            int tag = Segment.tagOfHash(hashes[i], Segment.depth(handle));
            int position = Segment.seek(buffer, base, handle, tag);
            long slot = position < capacity ? Segment.get(buffer, base, handle, position) : 0;
            if (slot != 0 && Segment.tag(slot) == tag && !DiskSlot.is(slot)) {
                addresses[found++] = Segment.record(slot);
            }
        }
        return found;
    }

    private void touchRecords(int found) {
        long sum = 0;
        for (int i = 0; i < found; i++) {
            ByteBuffer buffer = records.buffer(addresses[i]);
            int offset = records.offset(addresses[i]);
            int last = buffer.limit() - 1;
            sum += buffer.get(offset)
                    + buffer.get(Math.min(offset + CACHE_LINE_BYTES, last))
                    + buffer.get(Math.min(offset + 2 * CACHE_LINE_BYTES - 1, last));
        }
        touched = sum;
    }
}
