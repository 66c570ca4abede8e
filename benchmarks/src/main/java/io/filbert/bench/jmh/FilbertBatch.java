package io.filbert.bench.jmh;

import static io.filbert.bench.jmh.FilbertEntries.PREFIX_BYTES;
import static java.util.Objects.requireNonNull;

import io.filbert.store.Prefetcher;
import io.filbert.store.Shard;
import io.filbert.store.ShardOrder;
import io.filbert.store.Store;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Uses a store as a member uses it for pipelined requests: prefetched together, and then each under its shard's lock. */
final class FilbertBatch {
    static final int SIZE = 64;

    private final Store store;
    private final Keyspace keyspace;
    private final ByteBuffer in;
    private final ByteBuffer out;
    private final Prefetcher prefetcher;
    private final ShardOrder order;
    private final Value value = new Value();
    private final Key[] keys = new Key[SIZE];
    private final ByteBuffer[] keyBytes = new ByteBuffer[SIZE];

    FilbertBatch(Store store, Keyspace keyspace, ByteBuffer in, ByteBuffer out) {
        this.store = store;
        this.keyspace = keyspace;
        this.in = in;
        this.out = out;
        prefetcher = new Prefetcher(store, SIZE);
        order = new ShardOrder(store, SIZE);
        Arrays.setAll(keys, i -> new Key());
        Arrays.setAll(keyBytes, i -> FilbertEntries.serialized(Entries.KEY_BYTES));
    }

    /** Call i, on a random entry, is a put if bit i is set, and else a get. */
    void run(SplittableRandom random, int entries, long puts) {
        order.clear();
        for (int i = 0; i < SIZE; i++) {
            keys[i].wrap(store, keyBytes[i].putLong(PREFIX_BYTES, random.nextInt(entries)), 0, keyBytes[i].capacity());
            prefetcher.add(keyspace, keys[i]);
            order.add(keys[i].partition());
        }
        prefetcher.run();
        for (int i = order.first(); i != ShardOrder.END; i = order.after(i)) {
            if (!call(keys[i], keyBytes[i].getLong(PREFIX_BYTES), (puts >>> i & 1) != 0)) {
                throw new IllegalStateException("the store is full, or has a wrong value");
            }
        }
    }

    private boolean call(Key key, long number, boolean put) {
        Shard shard = store.shardOf(key.partition());
        synchronized (shard) {
            if (put) {
                value.wrap(in.putLong(PREFIX_BYTES, number), 0, in.capacity());
                return shard.put(keyspace, key, value, Shard.NEXT_VERSION, EntryMeta.NONE) >= 0;
            }
            requireNonNull(shard.find(keyspace, key)).copyValue(out, 0);
        }
        return out.getLong(PREFIX_BYTES) == number;
    }
}
