package io.filbert.server.catalog;

import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.Protection;
import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.CacheConfig;
import io.filbert.server.config.IndexConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.MemberListenerConfig;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.config.SplitBrainProtection.ProtectOn;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a block into the catalog's settings, and back. */
public final class BlockCodec {
    /** What only maps understand. Members compare its bytes, so a new field must be zero or empty unless a file sets it. */
    record Details(
            MergePolicy mergePolicy,
            boolean statisticsEnabled,
            long timeToLiveMillis,
            long maxIdleMillis,
            boolean perEntryStats,
            Eviction eviction,
            List<IndexConfig> indexes,
            Map<String, String> extractors,
            boolean objectFormat,
            @Nullable MapStoreConfig mapStore,
            List<MemberListenerConfig> listeners) {}

    /** Likewise for the other structures. */
    record PlainDetails(
            boolean statisticsEnabled,
            Map<String, Integer> numbers,
            @Nullable CacheConfig cache) {}

    private BlockCodec() {}

    public static ObjectSettings encode(BlockConfig block) {
        return encode(
                block,
                Encoder.encode(
                        PlainDetails.class,
                        new PlainDetails(block.statisticsEnabled(), block.numbers(), block.cache())));
    }

    /** For any structure but maps. */
    public static BlockConfig decodePlain(ObjectSettings settings) {
        PlainDetails details = Decoder.decode(PlainDetails.class, settings.details());
        Protection rule = settings.protection();
        return new BlockConfig(
                settings.syncBackups(),
                settings.asyncBackups(),
                rule == null ? null : decode(rule),
                details.statisticsEnabled,
                settings.durability(),
                details.numbers,
                details.cache);
    }

    public static ObjectSettings encode(MapConfig block) {
        Details details = new Details(
                block.mergePolicy(),
                block.statisticsEnabled(),
                block.timeToLive().toMillis(),
                block.maxIdle().toMillis(),
                block.perEntryStats(),
                block.eviction(),
                block.indexes(),
                block.extractors(),
                block.objectFormat(),
                block.mapStore(),
                block.listeners());
        return encode(block.common(), Encoder.encode(Details.class, details));
    }

    private static ObjectSettings encode(BlockConfig block, byte[] details) {
        SplitBrainProtection rule = block.splitBrainProtection();
        return new ObjectSettings(
                block.backupCount(),
                block.asyncBackupCount(),
                rule == null ? null : encode(rule),
                ByteBuffer.wrap(details),
                block.durability());
    }

    public static MapConfig decode(ObjectSettings settings) {
        Details details = Decoder.decode(Details.class, settings.details());
        Protection rule = settings.protection();
        return new MapConfig(
                settings.syncBackups(),
                settings.asyncBackups(),
                rule == null ? null : decode(rule),
                details.mergePolicy,
                details.statisticsEnabled,
                Duration.ofMillis(details.timeToLiveMillis),
                Duration.ofMillis(details.maxIdleMillis),
                details.perEntryStats,
                details.eviction,
                details.indexes,
                details.extractors,
                details.objectFormat,
                settings.durability(),
                details.mapStore,
                details.listeners);
    }

    public static Protection encode(SplitBrainProtection rule) {
        return new Protection(
                rule.name(),
                rule.protectOn() == ProtectOn.WRITE ? 0 : rule.minimumClusterSize(),
                rule.protectOn() == ProtectOn.READ ? 0 : rule.minimumClusterSize());
    }

    public static SplitBrainProtection decode(Protection rule) {
        int toRead = rule.minMembersToRead();
        int toWrite = rule.minMembersToWrite();
        return new SplitBrainProtection(
                rule.name(),
                Math.max(toRead, toWrite),
                toRead == 0 ? ProtectOn.WRITE : toWrite == 0 ? ProtectOn.READ : ProtectOn.READ_WRITE);
    }
}
