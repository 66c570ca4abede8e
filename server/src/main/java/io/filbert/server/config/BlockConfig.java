package io.filbert.server.config;

import io.filbert.catalog.Durability;
import io.filbert.cluster.port.Settings;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one block of a structure that stores objects.
 *
 * @param splitBrainProtection null when the block names none, or one that is switched off
 * @param numbers the structure's own, by key. Those with their default are left out, so that equal settings are equal
 * @param cache set in the block of a cache alone
 */
public record BlockConfig(
        int backupCount,
        int asyncBackupCount,
        @Nullable SplitBrainProtection splitBrainProtection,
        boolean statisticsEnabled,
        Durability durability,
        Map<String, Integer> numbers,
        @Nullable CacheConfig cache) {
    public static final int MAX_BACKUPS = Settings.MAX_BACKUPS;

    /** What an object gets when no block applies to it. */
    public static final BlockConfig DEFAULT = new BlockConfig(1, 0, null, true, Durability.SYNCED, Map.of());

    public BlockConfig {
        numbers = Collections.unmodifiableMap(new TreeMap<>(numbers));
    }

    public BlockConfig(
            int backupCount,
            int asyncBackupCount,
            @Nullable SplitBrainProtection splitBrainProtection,
            boolean statisticsEnabled,
            Durability durability,
            Map<String, Integer> numbers) {
        this(backupCount, asyncBackupCount, splitBrainProtection, statisticsEnabled, durability, numbers, null);
    }

    public BlockConfig withCache(CacheConfig given) {
        return new BlockConfig(
                backupCount, asyncBackupCount, splitBrainProtection, statisticsEnabled, durability, numbers, given);
    }

    public BlockConfig withStatistics(boolean enabled) {
        return new BlockConfig(
                backupCount, asyncBackupCount, splitBrainProtection, enabled, durability, numbers, cache);
    }

    public BlockConfig withDurability(Durability given) {
        return new BlockConfig(
                backupCount, asyncBackupCount, splitBrainProtection, statisticsEnabled, given, numbers, cache);
    }

    public int get(BlockType.NumberKey key) {
        return numbers.getOrDefault(key.name(), key.fallback());
    }

    public long get(BlockType.WideKey key) {
        return key.get(numbers);
    }
}
