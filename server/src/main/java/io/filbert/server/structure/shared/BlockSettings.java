package io.filbert.server.structure.shared;

import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.Protection;
import io.filbert.object.ReplicaSettings;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;

/** The settings in force of an object whose structure has a plain {@link BlockConfig}. */
public record BlockSettings(
        int syncBackups, int asyncBackups, int minMembersToRead, int minMembersToWrite, BlockConfig block)
        implements ReplicaSettings {
    public static BlockSettings decode(ObjectSettings settings) {
        Protection rule = settings.protection();
        return new BlockSettings(
                settings.syncBackups(),
                settings.asyncBackups(),
                rule == null ? 0 : rule.minMembersToRead(),
                rule == null ? 0 : rule.minMembersToWrite(),
                BlockCodec.decodePlain(settings));
    }
}
