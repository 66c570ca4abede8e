package io.filbert.server;

import io.filbert.map.MapRefusedException;
import io.filbert.map.MapSettings;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.IndexConfig;
import io.filbert.server.config.MapBlocks;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.SplitBrainProtection;
import java.util.function.Function;

/** Gives a new map the settings of its block in the configuration. */
record MapSettingsByName(MapBlocks blocks) implements Function<String, MapSettings> {
    @Override
    public MapSettings apply(String name) {
        MapConfig block;
        try {
            block = blocks.current().forName(name);
        } catch (ConfigException e) {
            throw new MapRefusedException(String.valueOf(e.getMessage()));
        }
        return new MapSettings(
                block.backupCount(),
                block.asyncBackupCount(),
                minimumMembers(block, false),
                minimumMembers(block, true),
                block.mergePolicy(),
                block.timeToLive().toMillis(),
                block.maxIdle().toMillis(),
                block.perEntryStats(),
                block.eviction(),
                block.indexes().stream().map(IndexConfig::toSpec).toList());
    }

    private static int minimumMembers(MapConfig block, boolean write) {
        SplitBrainProtection protection = block.splitBrainProtection();
        return protection == null || protection.allows(write, 0) ? 0 : protection.minimumClusterSize();
    }
}
