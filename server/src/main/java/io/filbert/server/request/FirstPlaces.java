package io.filbert.server.request;

import io.filbert.cluster.table.ClusterView;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where a query on a whole map begins, worked out once for each view. Confined to one worker. */
final class FirstPlaces {
    private @Nullable ClusterView view;
    private Collection<List<PartitionCursor>> groups = List.of();

    static Collection<List<PartitionCursor>> byOwner(List<PartitionCursor> places, ClusterView view) {
        Map<UUID, List<PartitionCursor>> byOwner = new HashMap<>();
        places.forEach(place -> byOwner.computeIfAbsent(
                        view.owners().get(place.partition()).id(), owner -> new ArrayList<>())
                .add(place));
        return byOwner.values();
    }

    /** Within a group, the partitions of a shard stand together. The lists must not be changed. */
    @SuppressWarnings("ReferenceEquality") // Comparing two views would cost as much as grouping.
    Collection<List<PartitionCursor>> of(ClusterView current, Store store) {
        if (view != current) {
            view = current;
            List<PartitionCursor> all = IntStream.range(0, store.partitionCount())
                    .mapToObj(partition -> new PartitionCursor(partition, Shard.START))
                    .sorted(Comparator.comparingInt(
                            place -> store.shardOf(place.partition()).number()))
                    .toList();
            groups = byOwner(all, current);
        }
        return groups;
    }
}
