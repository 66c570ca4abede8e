package io.filbert.server.config.file;

import io.filbert.server.config.Application;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.Secret;
import io.filbert.server.config.hazelcast.DefaultValues;
import io.filbert.server.config.hazelcast.Version3Keys;
import io.filbert.server.config.keys.Block;
import io.filbert.server.config.keys.ConfigKey;
import io.filbert.server.config.keys.ConfigKey.Role;
import io.filbert.server.config.keys.Keys;
import io.filbert.server.config.keys.Problems;
import io.filbert.server.config.keys.Problems.Place;
import io.filbert.server.config.keys.Spelling;
import io.filbert.server.config.keys.TlsKeys;
import io.filbert.server.config.keys.Values;
import io.filbert.server.config.keys.Variables;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Walks a YAML document beside the tree of {@link Keys}, collecting values and problems. It goes no deeper than that
 * tree, so an alias that refers to itself cannot trap it.
 */
final class KeyWalker {
    private static final Place START = new Place("", 1, "");

    private static final List<ConfigKey<?>> SKIPPED_WHEN_OFF = Stream.concat(
                    Stream.of(
                            Keys.SECURITY.section,
                            Keys.NETWORK.tls.section,
                            Objects.requireNonNull(Keys.ROOT.child("partition-group"))),
                    Keys.PERSISTENCE.sections().stream())
            .toList();

    private final Problems problems;
    private final Block root;

    KeyWalker(Problems problems, @Nullable Application application) {
        this.problems = problems;
        root = new Block("", START, problems, application);
    }

    Block root() {
        return root;
    }

    /** Reads what stands under the root key. */
    void readSettings(Node settings) {
        read(Keys.ROOT, settings, Place.of(settings, ""), root);
    }

    /** Reads the system properties that may also stand under {@code properties}. They beat the file. */
    void readSystemProperties(Map<String, String> properties) {
        Map<String, ConfigKey<?>> known = Objects.requireNonNull(Keys.ROOT.children.get("properties")).children;
        properties.forEach((name, value) -> {
            Place place = new Place("-D" + name, 0, "");
            ConfigKey<?> key = known.get(name);
            Node node = new ScalarNode(Tag.STR, value, ScalarStyle.PLAIN);
            if ((key == null || key.role != Role.VALUE) && DefaultValues.areAll("properties/" + name, node)) {
                return;
            }
            if (key != null && key.role != Role.NO_EFFECT) {
                read(key, node, place, root);
            } else if (name.startsWith("hazelcast.")
                    && !name.equals(ConfigReader.CONFIG_PROPERTY)
                    && !Overrides.takesProperty(name)) {
                problems.ignoreKey(place, "has no effect");
            }
        });
    }

    private void read(ConfigKey<?> key, Node node, Place place, Block block) {
        switch (key.role) {
            case SECTION -> readSection(key, node, place, block);
            case VALUE -> readValue(key, node, place, block);
            case NO_EFFECT -> {
                if (!Values.isOff(node)) {
                    problems.ignoreKey(place, "has no effect" + (key.advice.isEmpty() ? "" : ": " + key.advice));
                }
            }
            case UNSUPPORTED -> {
                // Some properties change results by being false or 0.
                if (key.path.startsWith("properties/") || !(Values.isOff(node) || areAllDisabled(node))) {
                    problems.error(place, "not supported; " + key.advice);
                }
            }
        }
    }

    /** Whether the node only wraps blocks with {@code enabled: false}, as {@code discovery-strategies} may. */
    private static boolean areAllDisabled(Node node) {
        return node instanceof MappingNode wrapper
                && wrapper.getValue().stream()
                        .map(NodeTuple::getValueNode)
                        .flatMap(value ->
                                value instanceof SequenceNode list ? list.getValue().stream() : Stream.of(value))
                        .allMatch(item -> item instanceof MappingNode block
                                && !block.getValue().isEmpty()
                                && Values.isOff(block));
    }

    private <T> void readValue(ConfigKey<T> key, Node node, Place place, Block block) {
        block.mention(key, place);
        try {
            if (Values.isEmpty(node)) {
                throw new BadValue("the value is empty; give one or remove the key");
            }
            block.set(key, Objects.requireNonNull(key.reader).apply(node));
        } catch (BadValue e) {
            problems.error(place, String.valueOf(e.getMessage()));
        }
    }

    private void readSection(ConfigKey<?> section, Node node, Place place, Block block) {
        if (section == Keys.SECURITY.section && node instanceof MappingNode off && Values.isOff(off)) {
            // That it was switched off on purpose matters, and so does a password that somebody relies on.
            for (NodeTuple entry : off.getValue()) {
                ConfigKey<?> key = section.children.get(Values.nameOf(entry));
                if (key != null && (key == Keys.SECURITY.enabled || key == Keys.SECURITY.solePassword)) {
                    read(key, entry.getValueNode(), place.child(entry.getKeyNode(), key.name()), block);
                }
            }
        }
        if (Values.isEmpty(node) || (SKIPPED_WHEN_OFF.contains(section) && Values.isOff(node))) {
            return;
        }
        ConfigKey<?> item = section.children.get(ConfigKey.ITEM);
        if (item != null) {
            List<Node> items = node instanceof SequenceNode list ? list.getValue() : List.of(node);
            for (int i = 0; i < items.size(); i++) {
                Place at = Place.of(items.get(i), place.key() + "[" + i + "]");
                read(item, items.get(i), at, block.addBlock(item, "", at));
            }
        } else if (node instanceof MappingNode mapping) {
            readEntries(section, mapping, place, block);
        } else if (section.shorthand != null) {
            read(section.shorthand, node, place, block);
        } else {
            List<String> names = namesIn(section);
            problems.error(
                    place,
                    "expected indented 'key: value' lines, with a space after the colon and no dash in front"
                            + (names.isEmpty() ? "" : "; the keys here are " + String.join(", ", names)));
        }
    }

    private void readEntries(ConfigKey<?> section, MappingNode mapping, Place place, Block block) {
        Map<String, Integer> firstLines = new HashMap<>();
        ConfigKey<?> enabled = section.children.get("enabled");
        // The keys under native-memory apply even when it says that it is off.
        boolean switchedOff = enabled != null && enabled != Keys.MEMORY.enabled && Values.isOff(mapping);
        for (NodeTuple entry : mapping.getValue()) {
            String name = section == Keys.NETWORK.tls.properties
                    ? Values.nameOf(entry).replace(TlsKeys.OLD_PREFIX, "")
                    : Values.nameOf(entry);
            Place at = place.child(entry.getKeyNode(), name);
            Integer firstLine = firstLines.putIfAbsent(name, at.line());
            ConfigKey<?> key = section.children.getOrDefault(name, section.children.get(ConfigKey.ANY));
            if (firstLine != null) {
                problems.error(at, "already given on line " + firstLine + "; keep one, or merge the two");
            } else if (entry.getKeyNode().getTag().equals(Variables.UNRESOLVED)) {
                problems.error(at, "a variable in this key has no value; set it in the environment, or with -D");
            } else if (name.isEmpty()) {
                problems.error(at, "a key must be plain text; quote it");
            } else if (key == null && mayBeOfPassword(name, section)) {
                problems.error(
                        place.child(entry.getKeyNode(), Secret.MASK),
                        "unknown key; put the password in single quotes. The keys here are "
                                + String.join(", ", namesIn(section)));
            } else if (key == null || isTypo(name, key, section)) {
                problems.error(at, "unknown key; " + suggestion(name, section, at));
            } else if (key.role == Role.SECTION && key.name().equals(ConfigKey.ANY)) {
                read(key, entry.getValueNode(), at, block.addBlock(key, name, at));
            } else if (!switchedOff
                    || key == enabled
                    || (key.role != Role.UNSUPPORTED && !section.path.startsWith("network/"))) {
                if (!mayWarn(key) || !DefaultValues.areAll(pathOf(name, section), entry.getValueNode())) {
                    read(key, entry.getValueNode(), at, block);
                }
            }
        }
    }

    /** The keys of serialization are read, but get a warning when there is no user code. */
    private static boolean mayWarn(ConfigKey<?> key) {
        return key.role == Role.VALUE ? key.path.startsWith("serialization/") : key.role != Role.SECTION;
    }

    private static String pathOf(String name, ConfigKey<?> section) {
        return section.path.isEmpty() ? name : section.path + "/" + name;
    }

    /** A section that ignores unknown names must still not ignore a slip in a name that matters. */
    private static boolean isTypo(String name, ConfigKey<?> key, ConfigKey<?> section) {
        return key.name().equals(ConfigKey.ANY) && Spelling.closest(name, namesIn(section), 2) != null;
    }

    /** A comma or a colon in a password makes a key of its end. */
    private static boolean mayBeOfPassword(String name, ConfigKey<?> section) {
        return namesIn(section).stream().anyMatch(known -> known.endsWith("assword"))
                && Spelling.closest(name, namesIn(section)) == null;
    }

    private static String suggestion(String name, ConfigKey<?> section, Place at) {
        String replacement = Version3Keys.adviceFor(pathOf(name, section));
        if (replacement != null) {
            return "Hazelcast 4 dropped it too, so " + replacement;
        }
        String home = homeOf(name);
        String closest = Spelling.closest(name, section.children.keySet(), 1);
        if (closest == null && home != null) {
            return "it belongs under '" + home + "', so check the "
                    + (at.source().endsWith(".xml") ? "nesting" : "indentation");
        }
        closest = Spelling.closest(name, section.children.keySet());
        if (closest != null && !closest.equals(ConfigKey.ANY)) {
            return "did you mean '" + closest + "'?";
        }
        return "the keys here are " + String.join(", ", namesIn(section));
    }

    /** The outermost section that has a working key of this name. */
    private static @Nullable String homeOf(String name) {
        Queue<ConfigKey<?>> sections = new ArrayDeque<>(List.of(Keys.ROOT));
        while (!sections.isEmpty() && !name.equals("enabled")) {
            ConfigKey<?> section = sections.remove();
            if (namesIn(section).contains(name)) {
                return section.path.isEmpty() ? "filbert" : section.dottedPath();
            }
            sections.addAll(section.children.values());
        }
        return null;
    }

    /** The names in a section that do something. */
    private static List<String> namesIn(ConfigKey<?> section) {
        return section.children.values().stream()
                .filter(KeyWalker::works)
                .map(ConfigKey::name)
                .filter(name -> name.length() > 1)
                .toList();
    }

    private static boolean works(ConfigKey<?> key) {
        return key.role == Role.VALUE || key.children.values().stream().anyMatch(KeyWalker::works);
    }
}
