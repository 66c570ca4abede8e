package io.filbert.server.config.keys;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** Replaces {@code ${name}} by a system property, or else by a variable of the environment. A value is never parsed. */
public final class Variables {
    /** Marks text with a variable that has no value. That is a mistake only if the text is read. */
    public static final Tag UNRESOLVED = new Tag("!unresolved");

    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^${}]+)}");

    private final Map<String, String> properties;
    private final Map<String, String> environment;
    private final Set<String> used = new HashSet<>();
    private final Set<Node> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    private boolean verbatim;

    public Variables(Map<String, String> properties, Map<String, String> environment) {
        this.properties = properties;
        this.environment = environment;
    }

    /** Leaves all text as it is. */
    public static Variables none() {
        Variables none = new Variables(Map.of(), Map.of());
        none.verbatim = true;
        return none;
    }

    public boolean wasUsed(String name) {
        return used.contains(name);
    }

    /** Changes a block or a list in place, and returns what is to stand for the node. */
    public Node replaceIn(Node node) {
        if (node instanceof ScalarNode scalar) {
            return !verbatim && scalar.getValue().contains("${") ? replaced(scalar) : scalar;
        }
        if (visited.add(node)) {
            if (node instanceof MappingNode block) {
                block.getValue()
                        .replaceAll(
                                entry -> new NodeTuple(replaceIn(entry.getKeyNode()), replaceIn(entry.getValueNode())));
            } else if (node instanceof SequenceNode list) {
                list.getValue().replaceAll(this::replaceIn);
            }
        }
        return node;
    }

    private Node replaced(ScalarNode scalar) {
        boolean resolved =
                VARIABLE.matcher(scalar.getValue()).results().allMatch(match -> valueOf(match.group(1)) != null);
        String text = !resolved
                ? scalar.getValue()
                : VARIABLE.matcher(scalar.getValue())
                        .replaceAll(match -> Matcher.quoteReplacement(requireNonNull(valueOf(match.group(1)))));
        return new ScalarNode(
                resolved ? Tag.STR : UNRESOLVED,
                true,
                text,
                scalar.getScalarStyle(),
                scalar.getStartMark(),
                scalar.getEndMark());
    }

    private @Nullable String valueOf(String name) {
        used.add(name);
        return properties.getOrDefault(name, environment.get(name));
    }
}
