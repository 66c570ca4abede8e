package io.filbert.server.config;

import org.jspecify.annotations.Nullable;

/**
 * The settings of one {@code map} block.
 *
 * @param splitBrainProtection null when the block names none, or one that is switched off
 */
public record MapConfig(
        int backupCount,
        int asyncBackupCount,
        @Nullable SplitBrainProtection splitBrainProtection,
        MergePolicy mergePolicy,
        boolean statisticsEnabled) {

    /** The most backups of both kinds together. */
    public static final int MAX_BACKUP_COUNT = 6;

    /** What a map gets when no block applies to it. */
    public static final MapConfig DEFAULT = new MapConfig(1, 0, null, MergePolicy.PUT_IF_ABSENT, true);

    /** What becomes of the smaller side's entries when a split heals. */
    public enum MergePolicy {
        PUT_IF_ABSENT("PutIfAbsentMergePolicy"),
        PASS_THROUGH("PassThroughMergePolicy"),
        DISCARD("DiscardMergePolicy");

        final String className;

        MergePolicy(String className) {
            this.className = className;
        }
    }
}
