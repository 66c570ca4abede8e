package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.blocks;
import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Keys.noEffect;
import static io.filbert.server.config.keys.Keys.shorthand;
import static io.filbert.server.config.keys.Keys.unsupported;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.listOf;
import static io.filbert.server.config.keys.Values.oneOf;

import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.IndexConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MapConfigs;
import io.filbert.server.config.MemberListenerConfig;
import io.filbert.server.config.UserCodeConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys of a {@code map} block, and their meaning. */
final class MapKeys {

    // spotless:off
    private final BlockKeys common = new BlockKeys("map", BlockType.PLAIN);
    private final ConfigKey<MergePolicy> mergePolicy = shorthand("map/*/merge-policy/class-name", Values::mergePolicy);
    private final ConfigKey<Integer> ttlSeconds = key("map/*/time-to-live-seconds", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<Integer> maxIdleSeconds = key("map/*/max-idle-seconds", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<Eviction.Policy> evictionPolicy = key("map/*/eviction/eviction-policy", oneOf(List.of(Eviction.Policy.values())));
    private final ConfigKey<Eviction.Limit> maxSizePolicy = key("map/*/eviction/max-size-policy", oneOf(List.of(Eviction.Limit.values())));
    private final ConfigKey<Integer> evictionSize = key("map/*/eviction/size", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<Void> indexItems = blocks("map/*/indexes/-");
    private final ConfigKey<String> indexType = key("map/*/indexes/-/type", oneOf(List.of("SORTED", "HASH", "BITMAP")));
    private final ConfigKey<List<String>> indexAttributes = key("map/*/indexes/-/attributes", listOf(text -> text));
    private final ConfigKey<Void> extractorBlocks = blocks("map/*/attributes/*");
    private final ConfigKey<String> extractorClass = shorthand("map/*/attributes/*/extractor-class-name", Values::text);
    private final ConfigKey<String> format = key("map/*/in-memory-format", oneOf(List.of("BINARY", "OBJECT", "NATIVE")));
    private final ConfigKey<Boolean> perEntryStats = key("map/*/per-entry-stats-enabled", Values::flag);

    private final ConfigKey<Void> listenerItems = blocks("map/*/entry-listeners/-");
    private final ConfigKey<String> listenerClass = shorthand("map/*/entry-listeners/-/class-name", Values::text);
    private final ConfigKey<String> listenerObject = key("map/*/entry-listeners/-/implementation", Values::text);
    private final ConfigKey<Boolean> listenerValues = key("map/*/entry-listeners/-/include-value", Values::flag);
    private final ConfigKey<Boolean> listenerIsLocal = key("map/*/entry-listeners/-/local", Values::flag);
    private final MapStoreKeys store = new MapStoreKeys();

    MapKeys() {
        // Checked, and then of no consequence.
        key("map/*/indexes/-/name", Values::text);

        noEffect("map/*/indexes/-/", "bitmap-index-options btree-index", "");
        noEffect("map/*/", "cache-deserialized-values metadata-policy read-backup-data near-cache merkle-tree", "");
        noEffect("map/*/merge-policy/", "batch-size", "");
        unsupported("map/*/eviction/", "comparator-class-name", "use eviction-policy");
        unsupported("map/*/", "partition-lost-listeners partition-strategy", "remove it");
        unsupported("map/*/", "query-caches event-journal wan-replication-ref", "remove it");
        unsupported("map/*/", "tiered-store", "use native-memory.disk-tier");
        unsupported("map/*/", "partition-attributes user-code-namespace", "remove it");
    }
    // spotless:on

    MapConfigs read(Block root) {
        Map<String, MapConfig> maps = new LinkedHashMap<>();
        for (Block block : root.blocks(common.blocks)) {
            BlockConfig plain = common.read(block, root);
            MapConfig map = new MapConfig(
                    plain.backupCount(),
                    plain.asyncBackupCount(),
                    plain.splitBrainProtection(),
                    block.get(mergePolicy, MapConfig.DEFAULT.mergePolicy()),
                    plain.statisticsEnabled(),
                    Duration.ofSeconds(block.get(ttlSeconds, 0)),
                    Duration.ofSeconds(block.get(maxIdleSeconds, 0)),
                    block.get(perEntryStats, false),
                    evictionOf(block),
                    indexesOf(block),
                    extractorsOf(block, root),
                    block.get(format, "BINARY").equals("OBJECT"),
                    plain.durability(),
                    store.read(block, root),
                    listenersOf(block, root));
            maps.put(block.name, map);
        }
        return new MapConfigs(maps);
    }

    void write(MapConfigs maps, ConfigWriter out) {
        maps.blocks().forEach((name, map) -> write(name, map, out));
        if (!maps.blocks().containsKey("default")) {
            write("default", MapConfig.DEFAULT, out);
        }
    }

    private List<IndexConfig> indexesOf(Block map) {
        List<IndexConfig> indexes = new ArrayList<>();
        for (Block block : map.blocks(indexItems)) {
            IndexConfig index = new IndexConfig(
                    block.get(indexType, "SORTED").equals("SORTED"), block.get(indexAttributes, List.of()));
            try {
                index.toSpec();
                indexes.add(index);
            } catch (RequestException e) {
                block.error(indexAttributes, String.valueOf(e.getMessage()));
            }
        }
        return indexes;
    }

    private Map<String, String> extractorsOf(Block map, Block root) {
        Map<String, String> extractors = new LinkedHashMap<>();
        for (Block block : map.blocks(extractorBlocks)) {
            if (!Keys.USER_CODE.isOn(root)) {
                block.error("an extractor needs its class; set " + UserCodeConfig.DIRECTORY_KEY);
            } else if (!block.has(extractorClass)) {
                block.error("names no class; write it as " + block.name + ": {extractor-class-name: a.B}");
            } else if (!block.name.matches("[a-zA-Z0-9]\\w*") || block.name.equals("this")) {
                block.error("cannot be an attribute's name; use letters, digits and _");
            }
            extractors.put(block.name, block.get(extractorClass, ""));
        }
        return extractors;
    }

    private List<MemberListenerConfig> listenersOf(Block map, Block root) {
        List<MemberListenerConfig> listeners = new ArrayList<>();
        for (Block block : map.blocks(listenerItems)) {
            boolean isSerialized = block.has(listenerObject);
            if (!Keys.USER_CODE.isOn(root)) {
                block.error("a listener on the member needs its class; set " + UserCodeConfig.DIRECTORY_KEY);
            } else if (!isSerialized && !block.has(listenerClass)) {
                block.error("names no class; write it as {class-name: a.B}");
            }
            listeners.add(new MemberListenerConfig(
                    block.get(isSerialized ? listenerObject : listenerClass, ""),
                    isSerialized,
                    block.get(listenerValues, true),
                    block.get(listenerIsLocal, false)));
        }
        return listeners;
    }

    private Eviction evictionOf(Block map) {
        Eviction eviction = new Eviction(
                map.get(evictionPolicy, Eviction.NONE.policy()),
                map.get(maxSizePolicy, Eviction.NONE.limit()),
                map.get(evictionSize, 0));
        if (eviction.size() > eviction.limit().maxSize()) {
            map.error(evictionSize, "with " + eviction.limit() + " it can be at most 100");
        }
        return eviction;
    }

    private void write(String name, MapConfig map, ConfigWriter out) {
        common.write(name, map.common(), out);
        out.put(mergePolicy, name, map.mergePolicy().className());
        out.put(ttlSeconds, name, map.timeToLive().toSeconds());
        out.put(maxIdleSeconds, name, map.maxIdle().toSeconds());
        out.put(evictionPolicy, name, map.eviction().policy());
        out.put(maxSizePolicy, name, map.eviction().limit());
        out.put(evictionSize, name, map.eviction().size());
        out.put(perEntryStats, name, map.perEntryStats());

        if (map.objectFormat()) {
            out.put(format, name, "OBJECT");
        }
        if (map.mapStore() != null) {
            store.write(name, map.mapStore(), out);
        }
        out.put(indexItems, name, map.indexes().stream().map(this::itemOf).toList());

        Map<String, Object> attributes = new LinkedHashMap<>();
        map.extractors().forEach((attribute, type) -> attributes.put(attribute, Map.of(extractorClass.name(), type)));
        out.put(extractorBlocks, name, attributes);
        out.put(listenerItems, name, map.listeners().stream().map(this::itemOf).toList());
    }

    private Map<String, Object> itemOf(MemberListenerConfig listener) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put((listener.isSerialized() ? listenerObject : listenerClass).name(), listener.source());
        item.put(listenerValues.name(), listener.includeValue());
        item.put(listenerIsLocal.name(), listener.local());
        return item;
    }

    private Map<String, Object> itemOf(IndexConfig index) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put(indexType.name(), index.sorted() ? "SORTED" : "HASH");
        item.put(indexAttributes.name(), new ArrayList<>(index.attributes()));
        return item;
    }
}
