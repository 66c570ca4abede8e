package io.filbert.bench.jmh;

import static java.util.Objects.requireNonNull;

import io.filbert.memory.PageHeap;
import io.filbert.memory.UnifiedHeap;
import io.filbert.protocol.Data;
import io.filbert.protocol.TypeId;
import io.filbert.store.Geometry;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import io.filbert.store.tier.DramTier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Filbert's store, laid out as a member would (with eight workers, unless told), and entered under the shard's monitor. */
final class FilbertEntries implements Entries {
    private static final long CAPACITY_BYTES = 4L << 30;
    private static final int PARTITIONS = 271;
    private static final int WORKERS = 8;

    /** A serialized byte array is a header and a length, and then its bytes. */
    static final int PREFIX_BYTES = Data.HEADER_BYTES + Integer.BYTES;

    private final UnifiedHeap records;
    private final UnifiedHeap indexes;
    private final UnifiedHeap fast;
    private final Store store;
    private final Keyspace keyspace;
    private final Key key = new Key();
    private final Value value = new Value();
    private final ByteBuffer keyBytes = serialized(KEY_BYTES);
    private final ByteBuffer in;
    private final ByteBuffer out;

    FilbertEntries(Kind kind, String directory, int valueBytes) {
        this(kind, directory, valueBytes, WORKERS, CAPACITY_BYTES, null);
    }

    private FilbertEntries(
            Kind kind,
            String directory,
            int valueBytes,
            int workers,
            long dramBytes,
            DramTier.@Nullable Settings tiers) {
        Geometry geometry = Geometry.of(dramBytes, workers, 1, PARTITIONS);
        records = kind.openHeap(directory, CAPACITY_BYTES, geometry.pageBytes());
        indexes = records.isDram() ? records : Kind.DRAM.openHeap(directory, CAPACITY_BYTES, geometry.pageBytes());
        int[] homeNodes = new int[geometry.shardCount()];
        Arrays.fill(homeNodes, PageHeap.ANY_NODE);
        fast = Kind.DRAM.openHeap(directory, dramBytes, geometry.pageBytes());
        store = new Store(
                records, indexes, tiers == null ? null : new DramTier(fast, tiers), null, PARTITIONS, homeNodes, 1);
        keyspace = requireNonNull(store.addKeyspace());
        in = serialized(valueBytes);
        out = serialized(valueBytes);
    }

    private FilbertEntries(FilbertEntries original) {
        records = original.records;
        indexes = original.indexes;
        fast = original.fast;
        store = original.store;
        keyspace = original.keyspace;
        in = serialized(original.in.capacity() - PREFIX_BYTES);
        out = serialized(original.out.capacity() - PREFIX_BYTES);
    }

    static FilbertEntries forWorkers(int workers, int valueBytes) {
        return new FilbertEntries(Kind.DRAM, ".", valueBytes, workers, CAPACITY_BYTES, null);
    }

    static FilbertEntries tiered(String directory, int valueBytes, long dramBytes, DramTier.Settings settings) {
        return new FilbertEntries(Kind.PMEM, directory, valueBytes, WORKERS, dramBytes, settings);
    }

    /** The same entries, through a key and buffers of its own. Only the original is closed. */
    FilbertEntries forAnotherThread() {
        return new FilbertEntries(this);
    }

    FilbertBatch newBatch() {
        return new FilbertBatch(store, keyspace, in, out);
    }

    Store store() {
        return store;
    }

    @Override
    public long get(long number) {
        Shard shard = shardOf(number);
        synchronized (shard) {
            requireNonNull(shard.find(keyspace, key)).copyValue(out, 0);
        }
        return out.getLong(PREFIX_BYTES);
    }

    @Override
    public void put(long number) {
        Shard shard = shardOf(number);
        value.wrap(in.putLong(PREFIX_BYTES, number), 0, in.capacity());
        synchronized (shard) {
            if (shard.put(keyspace, key, value, Shard.NEXT_VERSION, EntryMeta.NONE) < 0) {
                throw new IllegalStateException("the store is full");
            }
        }
    }

    @Override
    public void close() {
        records.close();
        indexes.close();
        fast.close();
    }

    private Shard shardOf(long number) {
        key.wrap(store, keyBytes.putLong(PREFIX_BYTES, number), 0, keyBytes.capacity());
        return store.shardOf(key.partition());
    }

    /** Direct, as a worker's network buffers are. */
    static ByteBuffer serialized(int bytes) {
        return ByteBuffer.allocateDirect(PREFIX_BYTES + bytes)
                .putInt(Data.TYPE_OFFSET, TypeId.BYTE_ARRAY)
                .putInt(Data.HEADER_BYTES, bytes)
                .order(ByteOrder.LITTLE_ENDIAN);
    }
}
