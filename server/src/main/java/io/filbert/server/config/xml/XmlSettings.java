package io.filbert.server.config.xml;

import static io.filbert.server.config.keys.ConfigKey.ANY;
import static io.filbert.server.config.keys.ConfigKey.ITEM;

import io.filbert.server.config.keys.ConfigKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Rewrites elements as YAML nodes. An attribute and a child element both become a key, so a new key needs nothing here.
 * Unknown names are passed on, for the reader of the tree to refuse.
 */
public final class XmlSettings {
    private static final String NAME = "name";

    private final String fileName;
    private final BiConsumer<Integer, String> mistakes;

    private XmlSettings(String fileName, BiConsumer<Integer, String> mistakes) {
        this.fileName = fileName;
        this.mistakes = mistakes;
    }

    /** Returns what stands under the root element, or null if the text is no member's file. Mistakes go by their lines. */
    public static @Nullable MappingNode read(
            String fileName, String xml, ConfigKey<?> keys, BiConsumer<Integer, String> mistakes) {
        XmlElement root = XmlParser.parse(xml, mistakes);
        if (root == null) {
            return null;
        }
        if (!root.name().equals("hazelcast") && !root.name().equals("filbert")) {
            mistakes.accept(root.line(), otherRoot(root.name()));
            return null;
        }
        return new XmlSettings(fileName, mistakes).section(root.without("id"), keys);
    }

    private static String otherRoot(String name) {
        if (name.startsWith("hazelcast-client")) {
            return "this is a client's file; a member's root element is <hazelcast>";
        }
        return name.equals("beans")
                ? "this is a Spring context, which only your application can load; write the settings of its"
                        + " <hz:config> as a file whose root element is <hazelcast>"
                : "the root element is <" + name + ">; a member's is <hazelcast> or <filbert>";
    }

    private Node convert(XmlElement element, @Nullable ConfigKey<?> key) {
        if (key == null || !(key.isSection() || key.role == ConfigKey.Role.VALUE)) {
            return unguided(element);
        }
        if (key.role == ConfigKey.Role.VALUE && !XmlSpellings.hasNamedChildren(key)) {
            return element.children().isEmpty() ? unguided(element) : list(element, null);
        }
        ConfigKey<?> item = key.child(ITEM);
        if (item != null) {
            return list(element, item);
        }
        return XmlSpellings.hasNamedChildren(key) ? namedChildren(element, key) : section(element, key);
    }

    private MappingNode section(XmlElement element, ConfigKey<?> key) {
        MappingNode block = attributesOf(element);
        String textKey = XmlSpellings.textKeyOf(key);
        if (textKey != null && !element.text().isEmpty()) {
            put(block, textKey, element, scalar(element.text(), element));
        } else {
            refuseText(element);
        }
        Map<String, SequenceNode> lists = new HashMap<>();
        Map<String, MappingNode> groups = new HashMap<>();
        for (XmlElement child : element.children()) {
            if (XmlSpellings.isEmptyList(child)) {
                continue;
            }
            boolean atRoot = key.path.isEmpty();
            ConfigKey<?> childKey = key.child(child.name());
            ConfigKey<?> blockKey = childKey == null ? null : childKey.child(ANY);
            String list = XmlSpellings.listOf(key, child.name());
            if (atRoot && child.name().equals("import")) {
                put(block, "import", child, scalar(required("resource", child), child));
            } else if (list != null) {
                addItem(
                        lists.computeIfAbsent(list, name -> put(block, name, child, newList(child))),
                        child,
                        key.child(list));
            } else if (atRoot && isNamedBlock(child, blockKey)) {
                MappingNode group =
                        groups.computeIfAbsent(child.name(), name -> put(block, name, child, newBlock(child)));
                putNamed(group, child, blockKey);
            } else {
                put(block, child.name(), child, convert(child, childKey));
                child.children().stream()
                        .filter(inner ->
                                XmlSpellings.standsOutside(inner) && childKey != null && childKey.child(ITEM) != null)
                        .forEach(inner -> put(block, inner.name(), inner, convert(inner, key.child(inner.name()))));
            }
        }
        return block;
    }

    /** Whether the element is one of several that differ by name, as {@code <map name="a">} is. */
    private static boolean isNamedBlock(XmlElement element, @Nullable ConfigKey<?> blockKey) {
        return element.attributes().containsKey(NAME)
                || (blockKey != null && blockKey.isSection() && blockKey.shorthand == null);
    }

    private void addItem(SequenceNode list, XmlElement element, @Nullable ConfigKey<?> listKey) {
        ConfigKey<?> item = listKey == null ? null : listKey.child(ITEM);
        if (item == null && !element.children().isEmpty()) {
            list.getValue().addAll(list(element, null).getValue());
        } else {
            list.getValue().add(convert(element, item));
        }
    }

    private SequenceNode list(XmlElement element, @Nullable ConfigKey<?> item) {
        refuseText(element);
        SequenceNode list = newList(element);
        if (item != null && !element.attributes().isEmpty()) {
            mistakes.accept(element.line(), "<" + element.name() + "> takes no attributes; put them on its elements");
        }
        element.children().stream()
                .filter(child -> !XmlSpellings.standsOutside(child))
                .forEach(child -> list.getValue().add(convert(child, item)));
        return list;
    }

    /** A wrapper whose children give their own names, as {@code <property name="a">} does. */
    private MappingNode namedChildren(XmlElement element, ConfigKey<?> key) {
        refuseText(element);
        MappingNode block = attributesOf(element);
        for (XmlElement child : element.children()) {
            if (XmlSpellings.isNamedByElement(key)) {
                putNamed(block, child.withAsAttribute(NAME), key.child(ANY));
            } else if (XmlSpellings.isNamedByText(key)) {
                put(block, child.text(), child, convert(child.withText(""), key.child(ANY)));
            } else {
                putNamed(block, child, key.child(ANY));
            }
        }
        return block;
    }

    private void putNamed(MappingNode block, XmlElement element, @Nullable ConfigKey<?> key) {
        String name = required(NAME, element).strip();
        if (!name.isEmpty()) {
            put(block, name, element, convert(element.without(NAME), key));
        }
    }

    /** A value, or a part that is only looked at to see whether it is off or has Hazelcast's defaults. */
    private Node unguided(XmlElement element) {
        if (element.isOnlyText()) {
            return scalar(element.text(), element);
        }
        MappingNode block = attributesOf(element);
        if (!element.text().isEmpty()) {
            put(block, "class-name", element, scalar(element.text(), element));
        }
        element.children().forEach(child -> put(block, child.name(), child, unguided(child)));
        return block;
    }

    private String required(String attribute, XmlElement element) {
        String value = element.attributes().getOrDefault(attribute, "");
        if (value.isBlank()) {
            mistakes.accept(element.line(), "<" + element.name() + "> needs the attribute " + attribute + "=\"...\"");
        }
        return value;
    }

    /** The text is not quoted, since it may be a password. */
    private void refuseText(XmlElement element) {
        if (!element.text().isEmpty()) {
            mistakes.accept(
                    element.line(),
                    "<" + element.name() + "> holds text outside its elements; remove it, or put it into one");
        }
    }

    private MappingNode attributesOf(XmlElement element) {
        MappingNode block = newBlock(element);
        element.attributes().forEach((name, value) -> put(block, name, element, scalar(value, element)));
        return block;
    }

    private <T extends Node> T put(MappingNode block, String name, XmlElement at, T value) {
        block.getValue().add(new NodeTuple(scalar(name, at), value));
        return value;
    }

    private MappingNode newBlock(XmlElement at) {
        return new MappingNode(Tag.MAP, true, new ArrayList<>(), FlowStyle.BLOCK, markOf(at), markOf(at));
    }

    private SequenceNode newList(XmlElement at) {
        List<Node> items = new ArrayList<>();
        return new SequenceNode(Tag.SEQ, true, items, FlowStyle.BLOCK, markOf(at), markOf(at));
    }

    private Node scalar(String text, XmlElement at) {
        return new ScalarNode(
                text.isEmpty() ? Tag.NULL : Tag.STR, true, text, ScalarStyle.PLAIN, markOf(at), markOf(at));
    }

    private Optional<Mark> markOf(XmlElement element) {
        return Optional.of(new Mark(fileName, 0, element.line() - 1, 0, new int[0], 0));
    }
}
