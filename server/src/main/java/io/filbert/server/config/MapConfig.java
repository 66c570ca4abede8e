package io.filbert.server.config;

import io.filbert.catalog.Durability;
import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one {@code map} block.
 *
 * @param splitBrainProtection null when the block names none, or one that is switched off
 * @param timeToLive zero for forever, like {@code maxIdle}
 * @param extractors the class of each custom attribute
 * @param objectFormat whether values behave as objects, though they are stored as bytes like all others
 */
public record MapConfig(
        int backupCount,
        int asyncBackupCount,
        @Nullable SplitBrainProtection splitBrainProtection,
        MergePolicy mergePolicy,
        boolean statisticsEnabled,
        Duration timeToLive,
        Duration maxIdle,
        boolean perEntryStats,
        Eviction eviction,
        List<IndexConfig> indexes,
        Map<String, String> extractors,
        boolean objectFormat,
        Durability durability,
        @Nullable MapStoreConfig mapStore,
        List<MemberListenerConfig> listeners) {

    /** What a map gets when no block applies to it. */
    public static final MapConfig DEFAULT = new MapConfig(
            1,
            0,
            null,
            MergePolicy.PUT_IF_ABSENT,
            true,
            Duration.ZERO,
            Duration.ZERO,
            false,
            Eviction.NONE,
            List.of(),
            Map.of(),
            false,
            Durability.SYNCED,
            null,
            List.of());

    public MapConfig {
        indexes = List.copyOf(indexes);
        listeners = List.copyOf(listeners);
        extractors = Collections.unmodifiableMap(new TreeMap<>(extractors));
    }

    /** The part that the blocks of all structures have. */
    public BlockConfig common() {
        return new BlockConfig(
                backupCount, asyncBackupCount, splitBrainProtection, statisticsEnabled, durability, Map.of());
    }
}
