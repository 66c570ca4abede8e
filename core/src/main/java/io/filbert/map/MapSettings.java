package io.filbert.map;

import io.filbert.map.eviction.Eviction;
import io.filbert.map.index.IndexSpec;
import io.filbert.object.ReplicaSettings;
import java.util.List;
import java.util.Set;

/**
 * How one map is kept. When a map gets other settings, its entries keep the lifetimes that they have.
 *
 * <p>The backup counts are the newest. Those in force in a partition are {@link GridMap#replication}.
 *
 * @param minMembersToRead with {@code minMembersToWrite}, the map's split-brain protection; 0 for none
 * @param ttlMillis with {@code maxIdleMillis}, what an entry gets unless its write says otherwise; 0 for forever
 * @param perEntryStats whether entries keep their times and hits even if the merge policy does not need them
 * @param customAttributes the names that extractors stand for, which decide how an index reads an entry
 */
public record MapSettings(
        int syncBackups,
        int asyncBackups,
        int minMembersToRead,
        int minMembersToWrite,
        MergePolicy mergePolicy,
        long ttlMillis,
        long maxIdleMillis,
        boolean perEntryStats,
        Eviction eviction,
        List<IndexSpec> indexes,
        Set<String> customAttributes)
        implements ReplicaSettings {
    public MapSettings {
        indexes = indexes.stream().distinct().toList();
        customAttributes = Set.copyOf(customAttributes);
    }

    public int totalBackups() {
        return syncBackups + asyncBackups;
    }

    boolean keepsStatistics() {
        return perEntryStats || mergePolicy.needsStatistics();
    }

    /** Whether an entry can be just key, value and version. */
    boolean isPlain() {
        return ttlMillis == 0 && maxIdleMillis == 0 && !keepsStatistics() && !eviction.isOn();
    }
}
