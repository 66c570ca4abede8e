package io.filbert.server.catalog;

import io.filbert.catalog.Agreement;
import io.filbert.catalog.Configuration;
import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectSettings;
import io.filbert.catalog.ObjectType;
import io.filbert.map.Maps;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.MemberListenerConfig;
import io.filbert.server.config.Secret;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.config.file.MapBlocks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says how the members' files differ from the settings in force. Updated on the control thread, and read on any. */
public final class PendingSettings {
    private static final Logger LOG = LoggerFactory.getLogger(PendingSettings.class);
    private static final int MAX_SHOWN_PER_MEMBER = 20;
    private static final String ABSENT = "absent";

    /** One key, or one whole block, in one member's file. */
    public record Difference(String member, String key, String inFile, String inForce) {}

    private Configuration inForce;
    private volatile List<Difference> differences = List.of();

    public PendingSettings(Configuration own) {
        inForce = own;
    }

    /** At most {@value #MAX_SHOWN_PER_MEMBER} for each member. */
    public List<Difference> differences() {
        return differences;
    }

    /** {@code hasServed} is false for a member that is joining, to which the settings in force are no change. */
    public void update(Agreement agreement, boolean hasServed) {
        Configuration now = agreement.inForce().configuration();
        if (hasServed && !now.equals(inForce)) {
            LOG.info("New settings are in force: {}", describe(compare("", now, inForce), "was"));
        }
        inForce = now;
        List<Difference> all = new ArrayList<>();
        agreement.pending().forEach((member, file) -> {
            List<Difference> own = compare(member, file, now);
            if (!differences.containsAll(own)) {
                LOG.warn(
                        "The file of member {} has settings that are pending until every member's file has them: {}",
                        member,
                        describe(own, "in force:"));
            }
            all.addAll(own);
        });
        differences = List.copyOf(all);
    }

    private static String describe(List<Difference> differences, String otherLabel) {
        return differences.stream()
                .map(each -> each.key() + " is " + each.inFile() + " (" + otherLabel + " " + each.inForce() + ")")
                .map(MapBlocks::quote)
                .collect(Collectors.joining(", "));
    }

    private static List<Difference> compare(String member, Configuration file, Configuration inForce) {
        Map<String, Map<String, Object>> wanted = blocksOf(file);
        Map<String, Map<String, Object>> present = blocksOf(inForce);
        List<Difference> differences = new ArrayList<>();
        for (String block : union(wanted.keySet(), present.keySet())) {
            Map<String, Object> own = wanted.get(block);
            Map<String, Object> other = present.get(block);
            if (own == null || other == null) {
                differences.add(new Difference(
                        member, block, own == null ? ABSENT : "present", other == null ? ABSENT : "present"));
                continue;
            }
            for (String key : union(own.keySet(), other.keySet())) {
                if (!Objects.equals(own.get(key), other.get(key))) {
                    differences.add(new Difference(
                            member,
                            block + "." + key,
                            Objects.toString(own.get(key), ABSENT),
                            Objects.toString(other.get(key), ABSENT)));
                }
            }
        }
        return differences.stream().limit(MAX_SHOWN_PER_MEMBER).toList();
    }

    /** By the path of each block in a file, its keys. */
    private static Map<String, Map<String, Object>> blocksOf(Configuration configuration) {
        Map<String, Map<String, Object>> blocks = new TreeMap<>();
        configuration
                .defaults()
                .forEach((type, settings) -> blocks.put("built-in " + type.label(), keysOf(type, settings)));
        configuration
                .blocks()
                .forEach((name, settings) ->
                        blocks.put(name.type().label() + "." + name.name(), keysOf(name.type(), settings)));
        configuration.rules().forEach((name, protection) -> {
            SplitBrainProtection rule = BlockCodec.decode(protection);
            blocks.put(
                    "split-brain-protection." + name,
                    Map.of("minimum-cluster-size", rule.minimumClusterSize(), "protect-on", rule.protectOn()));
        });
        return blocks;
    }

    /** Settings by their keys in a file. */
    public static Map<String, Object> keysOf(ObjectType type, ObjectSettings settings) {
        return type.equals(Maps.TYPE) ? keysOf(BlockCodec.decode(settings)) : keysOf(BlockCodec.decodePlain(settings));
    }

    private static Map<String, Object> keysOf(BlockConfig block) {
        Map<String, Object> keys = new TreeMap<>(block.numbers());
        if (block.cache() != null) {
            keys.putAll(block.cache().keys());
        }
        keys.put("backup-count", block.backupCount());
        keys.put("async-backup-count", block.asyncBackupCount());
        SplitBrainProtection rule = block.splitBrainProtection();
        keys.put("split-brain-protection-ref", rule == null ? ABSENT : rule.name());
        keys.put("statistics-enabled", block.statisticsEnabled());
        keys.put("data-persistence.enabled", block.durability() != Durability.NONE);
        keys.put("data-persistence.fsync", block.durability() != Durability.WRITTEN);
        return keys;
    }

    private static Map<String, Object> keysOf(MapConfig block) {
        Map<String, Object> keys = keysOf(block.common());
        keys.put("merge-policy", block.mergePolicy().className());
        keys.put("time-to-live-seconds", block.timeToLive().toSeconds());
        keys.put("max-idle-seconds", block.maxIdle().toSeconds());
        keys.put("per-entry-stats-enabled", block.perEntryStats());
        keys.put("eviction.eviction-policy", block.eviction().policy());
        keys.put("eviction.max-size-policy", block.eviction().limit());
        keys.put("eviction.size", block.eviction().size());
        keys.put(
                "indexes",
                block.indexes().stream()
                        .map(index -> (index.sorted() ? "SORTED " : "HASH ") + index.attributes())
                        .toList());
        keys.put("attributes", block.extractors());
        keys.put("in-memory-format", block.objectFormat() ? "OBJECT" : "BINARY");
        keys.put(
                "entry-listeners",
                block.listeners().stream().map(MemberListenerConfig::describe).toList());
        MapStoreConfig store = block.mapStore();
        if (store != null) {
            // These go to readers who cannot see the file, so nothing is shown that might hold a password.
            keys.put(
                    "map-store." + store.origin().key(),
                    store.origin().isClass() ? store.source() : new Secret(store.source()));
            keys.put("map-store.write-delay-seconds", store.writeDelaySeconds());
            keys.put("map-store.write-batch-size", store.writeBatchSize());
            keys.put("map-store.write-coalescing", store.writeCoalescing());
            keys.put("map-store.initial-mode", store.eager() ? "EAGER" : "LAZY");
            store.properties().forEach((name, value) -> keys.put("map-store.properties." + name, new Secret(value)));
        }
        return keys;
    }

    private static Set<String> union(Set<String> some, Set<String> others) {
        Set<String> all = new TreeSet<>(some);
        all.addAll(others);
        return all;
    }
}
