package io.filbert.server.config.hazelcast;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** Knows the settings that only repeat Hazelcast's defaults. Their author chose nothing, so there is nothing to warn of. */
public final class DefaultValues {
    private static final Object DEFAULTS = load();

    private DefaultValues() {}

    /**
     * Whether all that the node says is a default.
     *
     * @param path the names from the root down, split by {@code /}, with {@code *} for a block's name
     */
    public static boolean areAll(String path, Node node) {
        Object defaults = DEFAULTS;
        for (String name : path.split("/", -1)) {
            defaults = defaults instanceof Map<?, ?> block ? block.get(name.equals("*") ? "default" : name) : null;
        }
        return matches(node, defaults);
    }

    private static boolean matches(Node node, @Nullable Object defaults) {
        if (defaults instanceof Map<?, ?> known) {
            return node instanceof MappingNode block
                    && block.getValue().stream()
                            .allMatch(entry -> entry.getKeyNode() instanceof ScalarNode name
                                    && matches(entry.getValueNode(), known.get(name.getValue())));
        }
        if (defaults instanceof List<?> alternatives) {
            return alternatives.stream().anyMatch(value -> matches(node, value));
        }
        return defaults != null
                && node instanceof ScalarNode scalar
                && plain(scalar.getValue()).equals(plain(defaults.toString()));
    }

    private static String plain(String value) {
        return value.strip()
                .replace("com.hazelcast.spi.merge.", "")
                .replace('-', '_')
                .toLowerCase(Locale.ROOT);
    }

    private static Object load() {
        try (InputStream in = requireNonNull(DefaultValues.class.getResourceAsStream("defaults.yaml"))) {
            return new Load(LoadSettings.builder().build()).loadFromInputStream(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
