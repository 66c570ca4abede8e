package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Values.integer;
import static io.filbert.server.config.keys.Values.oneOf;
import static java.util.Objects.requireNonNull;

import io.filbert.server.config.BadValue;
import io.filbert.server.config.MapStoreConfig;
import io.filbert.server.config.MapStoreConfig.Origin;
import io.filbert.server.config.Secret;
import io.filbert.server.config.UserCodeConfig;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** The keys of a map's {@code map-store}, and their meaning. */
final class MapStoreKeys {

    private static final String AT = "map/*/map-store/";

    private final ConfigKey<Boolean> enabled = key(AT + "enabled", Values::flag);
    private final Map<Origin, ConfigKey<String>> sources = new EnumMap<>(Origin.class);
    private final ConfigKey<Map<String, String>> properties = key(AT + "properties", MapStoreKeys::properties);
    private final ConfigKey<Integer> delay = key(AT + "write-delay-seconds", integer(0, Integer.MAX_VALUE));
    private final ConfigKey<Integer> batchSize = key(AT + "write-batch-size", integer(1, Integer.MAX_VALUE));
    private final ConfigKey<Boolean> coalescing = key(AT + "write-coalescing", Values::flag);
    private final ConfigKey<String> initialMode = key(AT + "initial-mode", oneOf(List.of("LAZY", "EAGER")));

    MapStoreKeys() {
        for (Origin origin : Origin.values()) {
            sources.put(origin, key(AT + origin.key(), Values::text));
        }
        // No store is ever called on a worker.
        key(AT + "offload", Values::flag);
    }

    @Nullable
    MapStoreConfig read(Block map, Block root) {
        Problems.Place place = map.firstPlaceUnder(AT);
        if (place == null || !map.get(enabled, true)) {
            return null;
        }
        Origin origin = Stream.of(Origin.values())
                .filter(each -> map.has(keyOf(each)))
                .findFirst()
                .orElse(null);
        if (origin == null) {
            map.problems.error(place, "a map store needs class-name or factory-class-name");
            return null;
        }
        if (!Keys.USER_CODE.isOn(root)) {
            map.error(keyOf(origin), "a map store needs its class; set " + UserCodeConfig.DIRECTORY_KEY);
        }
        return new MapStoreConfig(
                origin,
                map.get(keyOf(origin), ""),
                map.get(properties, Map.of()),
                map.get(delay, 0),
                map.get(batchSize, 1),
                map.get(coalescing, true),
                map.get(initialMode, "LAZY").equals("EAGER"));
    }

    void write(String name, MapStoreConfig store, ConfigWriter out) {
        Map<String, String> shown = new TreeMap<>(store.properties());
        shown.replaceAll((key, value) -> MapStoreConfig.isSecret(key, value) ? Secret.MASK : value);
        out.put(keyOf(store.origin()), name, store.source());
        out.put(properties, name, shown);
        out.put(delay, name, store.writeDelaySeconds());
        out.put(batchSize, name, store.writeBatchSize());
        out.put(coalescing, name, store.writeCoalescing());
        out.put(initialMode, name, store.eager() ? "EAGER" : "LAZY");
    }

    private ConfigKey<String> keyOf(Origin origin) {
        return requireNonNull(sources.get(origin));
    }

    /** Values are taken as written, and never quoted in a refusal. */
    private static Map<String, String> properties(Node node) {
        if (!(node instanceof MappingNode block)) {
            throw new BadValue("expected indented 'name: value' lines");
        }
        Map<String, String> all = new TreeMap<>();
        for (NodeTuple entry : block.getValue()) {
            String name = Values.text(entry.getKeyNode());
            if (!(entry.getValueNode() instanceof ScalarNode value)) {
                throw new BadValue("expected one value for '" + name + "'; put it in single quotes");
            }
            if (value.getTag().equals(Variables.UNRESOLVED)) {
                throw new BadValue("a variable in '" + name + "' has no value; set it in the environment");
            }
            if (value.getValue().equals(Secret.MASK)) {
                throw new BadValue("'" + name + "' has what check-config prints in place of a password");
            }
            if (all.put(name, value.getValue()) != null) {
                throw new BadValue("'" + name + "' is given twice; keep one");
            }
        }
        return all;
    }
}
