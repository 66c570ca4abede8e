package io.filbert.server.config;

import io.filbert.map.Eviction;
import io.filbert.map.MergePolicy;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one {@code map} block.
 *
 * @param splitBrainProtection null when the block names none, or one that is switched off
 * @param timeToLive zero for forever, like {@code maxIdle}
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
        Eviction eviction) {

    /** The most backups of both kinds together. */
    public static final int MAX_BACKUP_COUNT = 6;

    /** What a map gets when no block applies to it. */
    public static final MapConfig DEFAULT = new MapConfig(
            1, 0, null, MergePolicy.PUT_IF_ABSENT, true, Duration.ZERO, Duration.ZERO, false, Eviction.NONE);
}
