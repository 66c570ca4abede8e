package io.filbert.store;

import io.filbert.store.alloc.SlabImage;
import io.filbert.store.alloc.Space;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Saves a store whose heaps outlive the process, and loads it into an empty one of the same layout. The work grows with
 * the pages and the index segments, not with the entries. No other thread uses the store meanwhile.
 */
public final class StoreImage {
    private StoreImage() {}

    /** Ends the work that is under way, which an image has no words for. Nothing may be stored afterwards. */
    public static void settle(Store store) {
        for (Shard shard : store.shards()) {
            synchronized (shard) {
                shard.settle();
            }
        }
        store.estimates.forEach(IntPages::free);
    }

    public static void save(Store store, ImageOutput out) throws IOException {
        for (Space space : spacesOf(store)) {
            SlabImage.save(space, out);
        }
        if (store.disk != null) {
            store.disk.log.save(out);
        }
        for (Shard shard : store.shards()) {
            synchronized (shard) {
                shard.save(
                        store.keyspaces()
                                .flatMap(keyspace -> Arrays.stream(keyspace.tables))
                                .filter(table -> table != null && store.shardOf(table.partition) == shard)
                                .map(Objects::requireNonNull)
                                .toList(),
                        out);
            }
        }
    }

    /** The store has the saved one's keyspaces. This writes nothing to the heaps. */
    public static void load(Store store, ImageInput in) throws IOException {
        for (Space space : spacesOf(store)) {
            SlabImage.load(space, in);
        }
        if (store.disk != null) {
            store.disk.log.load(in);
        }
        for (Shard shard : store.shards()) {
            synchronized (shard) {
                shard.load(in);
            }
        }
    }

    private static List<Space> spacesOf(Store store) {
        return store.sharesIndexHeap() ? List.of(store.records) : List.of(store.indexes, store.records);
    }
}
