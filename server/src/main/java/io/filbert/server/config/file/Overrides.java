package io.filbert.server.config.file;

import static java.util.Objects.requireNonNull;

import io.filbert.server.config.keys.ConfigKey;
import io.filbert.server.config.keys.ConfigKey.Role;
import io.filbert.server.config.keys.Keys;
import io.filbert.server.config.keys.Problems;
import io.filbert.server.config.keys.Problems.Place;
import io.filbert.server.config.keys.Spelling;
import io.filbert.server.config.keys.Values;
import io.filbert.server.config.keys.Variables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Writes {@code HZ_MAP_CARTS_BACKUPCOUNT}, {@code FILBERT_...} and {@code -Dhz.map.carts.backup-count} into the tree of a
 * file. Letter case and dashes do not count, so a block such as {@code userTokens} can be reached too.
 */
final class Overrides {
    /** Hazelcast's and Filbert's variables that are no settings, and those that Kubernetes sets for a service. */
    private static final Pattern OTHER_VARIABLES = Pattern.compile(
            "HZ_(HOME|VERSION|LICENSE_?KEY|PHONE_HOME_ENABLED|CP_MOUNT)|FILBERT_(HOME|IN_CONTAINER|CLASSPATH|PASSWORD)|.*_(SERVICE_(HOST|PORT(_.*)?)|PORT_\\d+_TCP.*)|(HZ|FILBERT)_PORT");

    private static final String ATTRIBUTE_PROPERTY = "hazelcast.member.attribute.";
    private static final String KUBERNETES_PROPERTY = "hazelcast.kubernetes.";
    private static final String KUBERNETES_VARIABLE = "HAZELCAST_KUBERNETES_";

    private final Problems problems;
    private final MappingNode settings;

    /** For each path that is set: by what, and to what. */
    private final Map<List<String>, Map.Entry<String, String>> given = new HashMap<>();

    Overrides(Problems problems, MappingNode settings) {
        this.problems = problems;
        this.settings = settings;
    }

    /** Whether a system property whose name starts with {@code hazelcast.} is an override. */
    static boolean takesProperty(String name) {
        return name.startsWith(ATTRIBUTE_PROPERTY) || name.startsWith(KUBERNETES_PROPERTY);
    }

    void apply(Map<String, String> properties, Map<String, String> environment, Variables variables) {
        new TreeMap<>(environment).forEach((name, value) -> {
            if (name.matches("(HZ|FILBERT)_.+")
                    && !OTHER_VARIABLES.matcher(name).matches()) {
                apply(name, name.split("_", -1), value, !variables.wasUsed(name));
            } else if (name.startsWith(KUBERNETES_VARIABLE) && !value.isEmpty()) {
                applyToKubernetes(name, name.substring(KUBERNETES_VARIABLE.length()), value);
            }
        });
        new TreeMap<>(properties).forEach((name, value) -> {
            if (name.startsWith("hz.")) {
                apply("-D" + name, name.split("\\.", -1), value, !variables.wasUsed(name));
            } else if (name.startsWith(KUBERNETES_PROPERTY) && !value.isEmpty()) {
                applyToKubernetes("-D" + name, name.substring(KUBERNETES_PROPERTY.length()), value);
            } else if (name.startsWith(ATTRIBUTE_PROPERTY)) {
                ConfigKey<?> section = requireNonNull(Keys.ROOT.child("member-attributes"));
                set(
                        "-D" + name,
                        List.of(Keys.ROOT, section),
                        List.of(section.name(), name.substring(ATTRIBUTE_PROPERTY.length())),
                        value);
            }
        });
    }

    private void applyToKubernetes(String source, String key, String value) {
        apply(source, new String[] {"hz", "network", "join", "kubernetes", key}, value, false);
    }

    private void apply(String source, String[] words, String value, boolean warnIfUnknown) {
        Place place = new Place(source, 0, "");
        List<ConfigKey<?>> keys = new ArrayList<>(List.of(Keys.ROOT));
        List<String> path = new ArrayList<>();
        for (int i = 1; i < words.length; i++) {
            ConfigKey<?> section = keys.get(keys.size() - 1);
            boolean isProperty = section.path.equals("properties");
            String word = isProperty ? String.join(".", Arrays.copyOfRange(words, i, words.length)) : words[i];
            if (!isProperty) {
                int end = endOfName(section, words, i);
                word = String.join("", Arrays.copyOfRange(words, i, end));
                i = end - 1;
            }
            ConfigKey<?> key = section.role == Role.SECTION ? childOf(section, word) : section;
            if (key == null) {
                if (warnIfUnknown) {
                    problems.warn(place, "names no key that can be set this way, and has no effect");
                }
                return;
            }
            keys.add(key);
            path.add(key == section || key.name().equals(ConfigKey.ANY) ? word.toLowerCase(Locale.ROOT) : key.name());
            if (isProperty) {
                break;
            }
        }
        Map.Entry<String, String> earlier = given.put(path, Map.entry(source, value));
        if (earlier != null && !earlier.getValue().equals(value)) {
            problems.error(place, "sets the same key as " + earlier.getKey() + " to another value; keep one");
        }
        set(source, keys, path, value);
    }

    private void set(String source, List<ConfigKey<?>> keys, List<String> path, String value) {
        MappingNode block = settings;
        for (int i = 0; i < path.size(); i++) {
            String plain = Spelling.plain(path.get(i));
            NodeTuple old = block.getValue().stream()
                    .filter(entry -> Spelling.plain(Values.nameOf(entry)).equals(plain))
                    .findFirst()
                    .orElse(null);
            Node name = scalar(source, old == null ? path.get(i) : Values.nameOf(old));
            // It goes last, since the later of two spellings of a key wins.
            block.getValue().remove(old);
            if (i == path.size() - 1) {
                block.getValue().add(new NodeTuple(name, scalar(source, value)));
            } else {
                MappingNode inner = asBlock(old, keys.get(i + 1));
                block.getValue()
                        .add(new NodeTuple(
                                old == null || keys.get(i + 1).role != Role.SECTION ? name : old.getKeyNode(), inner));
                block = inner;
            }
        }
    }

    /** A copy, because an alias may share the block with another key. */
    private static MappingNode asBlock(@Nullable NodeTuple old, ConfigKey<?> key) {
        MappingNode block = Documents.emptyBlock();
        if (old != null && old.getValueNode() instanceof MappingNode existing) {
            block.getValue().addAll(existing.getValue());
        } else if (old != null && key.shorthand != null && !Values.isEmpty(old.getValueNode())) {
            Node name = new ScalarNode(
                    Tag.STR,
                    true,
                    key.shorthand.name(),
                    ScalarStyle.PLAIN,
                    old.getKeyNode().getStartMark(),
                    Optional.empty());
            block.getValue().add(new NodeTuple(name, old.getValueNode()));
        }
        return block;
    }

    /** People write an underscore for a dash, as in {@code TCP_IP}. Takes the most words that spell a key, or else one. */
    private static int endOfName(ConfigKey<?> section, String[] words, int start) {
        for (int end = words.length; end > start + 1; end--) {
            ConfigKey<?> key = childOf(section, String.join("", Arrays.copyOfRange(words, start, end)));
            if (key != null && !key.name().equals(ConfigKey.ANY)) {
                return end;
            }
        }
        return start + 1;
    }

    private static @Nullable ConfigKey<?> childOf(ConfigKey<?> section, String word) {
        return section.children.values().stream()
                .filter(key -> !word.isEmpty() && Spelling.plain(key.name()).equals(Spelling.plain(word)))
                .findFirst()
                .orElse(section.children.get(ConfigKey.ANY));
    }

    private static Node scalar(String source, String text) {
        Optional<Mark> noLine = Optional.of(new Mark(source, 0, -1, 0, new int[0], 0));
        return new ScalarNode(Tag.STR, true, text, ScalarStyle.PLAIN, noLine, noLine);
    }
}
