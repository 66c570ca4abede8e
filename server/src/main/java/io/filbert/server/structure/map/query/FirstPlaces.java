package io.filbert.server.structure.map.query;

import io.filbert.server.engine.call.Membership;
import io.filbert.server.engine.call.PartitionWalk.Place;
import io.filbert.store.Shard;
import io.filbert.store.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where a query on a whole map begins, worked out once for each view. Confined to one worker. */
final class FirstPlaces {
    private Membership.@Nullable Snapshot view;
    private Collection<List<Place>> groups = List.of();

    /** This member's group comes last, so that the others get their turns first and work at the same time. */
    static Collection<List<Place>> byOwner(List<Place> places, Membership.Snapshot members) {
        Map<UUID, List<Place>> byOwner = new LinkedHashMap<>();
        places.forEach(place -> byOwner.computeIfAbsent(
                        members.view().owners().get(place.partition()).id(), owner -> new ArrayList<>())
                .add(place));
        List<Place> own = byOwner.remove(members.self().id());
        if (own != null) {
            byOwner.put(members.self().id(), own);
        }
        return byOwner.values();
    }

    /** Within a group, the partitions of a shard stand together. The lists must not be changed. */
    @SuppressWarnings("ReferenceEquality") // Comparing two views would cost as much as grouping.
    Collection<List<Place>> of(Membership.Snapshot current, Store store) {
        if (view != current) {
            view = current;
            List<Place> all = IntStream.range(0, store.partitionCount())
                    .mapToObj(partition -> new Place(partition, Shard.START))
                    .sorted(Comparator.comparingInt(
                            place -> store.shardOf(place.partition()).number()))
                    .toList();
            groups = byOwner(all, current);
        }
        return groups;
    }
}
