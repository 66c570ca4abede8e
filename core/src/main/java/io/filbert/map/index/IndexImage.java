package io.filbert.map.index;

import io.filbert.map.GridMap;
import io.filbert.map.Maps;
import io.filbert.store.Shard;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.Arrays;

/** Saves and loads a map's secondary indexes, whose rows stay where they are. An index is named by its place in the map. */
public final class IndexImage {
    private IndexImage() {}

    /** The indexes that the map no longer has are dropped by now. */
    public static void save(Maps maps, GridMap map, ImageOutput out) throws IOException {
        for (Indexer indexer : map.indexers) {
            for (Shard shard : maps.store().shards()) {
                maps.shardOf(shard).indexes().rowsOf(map, indexer).save(out);
            }
            for (int partition = 0; partition < maps.store().partitionCount(); partition++) {
                PartitionIndex part = Arrays.stream(map.indexesIn(partition))
                        .filter(index -> index.indexer.equals(indexer))
                        .findAny()
                        .orElse(null);
                out.writeBoolean(part != null);
                if (part != null) {
                    part.save(out);
                }
            }
        }
    }

    /** The map has the indexers of the saved one, in the same order. */
    public static void load(Maps maps, GridMap map, ImageInput in) throws IOException {
        for (Indexer indexer : map.indexers) {
            for (Shard shard : maps.store().shards()) {
                maps.shardOf(shard).indexes().rowsOf(map, indexer).load(in);
            }
            for (int partition = 0; partition < maps.store().partitionCount(); partition++) {
                if (in.readBoolean()) {
                    ShardIndex rows = maps.shardOf(partition).indexes().rowsOf(map, indexer);
                    PartitionIndex[] parts = map.indexesIn(partition);
                    parts = Arrays.copyOf(parts, parts.length + 1);
                    parts[parts.length - 1] = new PartitionIndex(rows, partition, in);
                    map.setIndexes(partition, parts);
                }
            }
        }
    }
}
