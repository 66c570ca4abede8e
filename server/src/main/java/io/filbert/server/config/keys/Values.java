package io.filbert.server.config.keys;

import io.filbert.map.MergePolicy;
import io.filbert.protocol.HostPort;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.Secret;
import io.filbert.server.config.Sizes;
import java.math.BigInteger;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * The types of values. Each reads a YAML node or throws {@link BadValue}. They go by the text and not by YAML's own
 * typing, so quoting never changes a meaning.
 */
public final class Values {
    private static final Set<String> TRUE = Set.of("true", "yes", "on");
    private static final Set<String> FALSE = Set.of("false", "no", "off");

    private Values() {}

    /** Whether nothing was written, which means the same as leaving the key out. */
    public static boolean isEmpty(Node node) {
        return node.getTag().equals(Tag.NULL);
    }

    /** Whether a feature's setting leaves it off: empty, false, 0, NONE, or a block with {@code enabled: false}. */
    public static boolean isOff(Node node) {
        if (node instanceof MappingNode block) {
            for (NodeTuple entry : block.getValue()) {
                if (entry.getKeyNode() instanceof ScalarNode key
                        && key.getValue().equals("enabled")
                        && entry.getValueNode() instanceof ScalarNode enabled) {
                    return FALSE.contains(enabled.getValue().strip().toLowerCase(Locale.ROOT));
                }
            }
            return block.getValue().isEmpty();
        }
        if (node instanceof ScalarNode scalar) {
            String text = scalar.getValue().strip().toLowerCase(Locale.ROOT);
            return isEmpty(node) || FALSE.contains(text) || text.matches("0*|none");
        }
        return node instanceof SequenceNode list
                && list.getValue().stream().allMatch(item -> item instanceof ScalarNode && isOff(item));
    }

    /** Empty if the key is no plain text. */
    public static String nameOf(NodeTuple entry) {
        return entry.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
    }

    public static String text(Node node) {
        if (!(node instanceof ScalarNode scalar)) {
            throw new BadValue(
                    node instanceof SequenceNode
                            ? "expected one value, not a list; quote a value that starts with ["
                            : "expected one value, not a block; check the indentation of the lines below");
        }
        String text = scalar.getValue().strip();
        if (text.isEmpty()) {
            throw new BadValue("the value is empty; give one or remove the key");
        }
        if (scalar.getTag().equals(Variables.UNRESOLVED)) {
            throw new BadValue(
                    "a variable in '" + text + "' has no value; set it in the environment, or with -D in JAVA_OPTS");
        }
        return text;
    }

    /** Reads a key's value exactly as written, spaces included. Its refusals never quote the value. */
    static Secret secret(Node node) {
        if (!(node instanceof ScalarNode scalar) || scalar.getValue().isEmpty()) {
            throw new BadValue("expected a password; put it in single quotes");
        }
        if (scalar.getValue().equals(Secret.MASK)) {
            throw new BadValue("this is what check-config prints in place of a password; write the real one");
        }
        if (scalar.getTag().equals(Variables.UNRESOLVED)) {
            throw new BadValue("a ${...} variable in the password has no value");
        }
        return new Secret(scalar.getValue());
    }

    static boolean flag(Node node) {
        String text = text(node).toLowerCase(Locale.ROOT);
        if (!TRUE.contains(text) && !FALSE.contains(text)) {
            throw new BadValue("'" + text(node) + "' is neither true nor false; write one of them");
        }
        return TRUE.contains(text);
    }

    static Function<Node, Integer> integer(int min, int max) {
        return node -> {
            String text = text(node);
            if (text.matches("[+-]?\\d{1,30}")) {
                BigInteger value = new BigInteger(text);
                if (value.bitLength() < Integer.SIZE && value.intValue() >= min && value.intValue() <= max) {
                    return value.intValue();
                }
            }
            throw new BadValue("'" + text + "' is not allowed; write a whole number from " + min + " to " + max);
        };
    }

    static long wideInteger(Node node) {
        try {
            return Long.parseLong(text(node));
        } catch (NumberFormatException e) {
            throw new BadValue("'" + text(node) + "' is not allowed; write a whole number of at most 64 bits");
        }
    }

    /** A size between two bounds, as text or as Hazelcast's {@code {unit, value}}. */
    static Function<Node, Long> size(long minBytes, long maxBytes) {
        return node -> {
            String text = node instanceof MappingNode block ? unitAndValue(block) : text(node);
            long bytes = Sizes.parse(text);
            if (bytes < minBytes || bytes > maxBytes) {
                throw new BadValue("'" + text + "' is too " + (bytes < minBytes ? "small" : "large")
                        + "; write a size with its unit, from " + Sizes.exact(minBytes) + " to "
                        + Sizes.exact(maxBytes));
            }
            return bytes;
        };
    }

    private static String unitAndValue(MappingNode block) {
        Map<String, String> parts = new LinkedHashMap<>();
        block.getValue().forEach(entry -> parts.put(text(entry.getKeyNode()), text(entry.getValueNode())));
        if (block.getValue().size() != 2 || !parts.keySet().equals(Set.of("unit", "value"))) {
            throw new BadValue("expected 'unit' and 'value' but found " + parts.keySet()
                    + "; write {unit: GIGABYTES, value: 4} or just 4 GB");
        }
        return parts.get("value") + " " + parts.get("unit");
    }

    /** One of these constants, in any letter case. */
    static <E> Function<Node, E> oneOf(List<E> constants) {
        return node -> {
            String text = text(node);
            for (E constant : constants) {
                if (Spelling.plain(String.valueOf(constant)).equals(Spelling.plain(text))) {
                    return constant;
                }
            }
            List<String> names = constants.stream().map(String::valueOf).toList();
            String closest = Spelling.closest(text, names);
            throw new BadValue("'" + text + "' is not supported; "
                    + (closest == null ? "use one of " + String.join(", ", names) : "did you mean " + closest + "?"));
        };
    }

    /** A YAML list, or one text with commas. */
    static <T> Function<Node, List<T>> listOf(Function<String, T> item) {
        return node -> {
            if (node instanceof MappingNode) {
                throw new BadValue("expected a list; start each item with \"- \"");
            }
            List<T> items = new ArrayList<>();
            for (Node element : node instanceof SequenceNode list ? list.getValue() : List.of(node)) {
                for (String part : text(element).split(",", -1)) {
                    if (!part.isBlank()) {
                        items.add(item.apply(part.strip()));
                    }
                }
            }
            return items;
        };
    }

    static HostPort address(Node node) {
        return hostPort(text(node));
    }

    static HostPort hostPort(String text) {
        try {
            return HostPort.parse(text);
        } catch (IllegalArgumentException e) {
            throw new BadValue(String.valueOf(e.getMessage()));
        }
    }

    /** A path, relative to the working directory. */
    static Path path(Node node) {
        String text = text(node);
        if (text.startsWith("~")) {
            throw new BadValue("only a shell expands the ~ in '" + text + "'; write the full path");
        }
        try {
            return Path.of(text).toAbsolutePath().normalize();
        } catch (InvalidPathException e) {
            throw new BadValue("'" + text + "' is not a path: " + e.getReason());
        }
    }

    static MergePolicy mergePolicy(Node node) {
        String name = text(node).replaceFirst("^com\\.hazelcast\\.spi\\.merge\\.", "");
        for (MergePolicy policy : MergePolicy.values()) {
            String wanted = Spelling.plain(policy.className());
            if (wanted.equals(Spelling.plain(name)) || wanted.equals(Spelling.plain(name + "MergePolicy"))) {
                return policy;
            }
        }
        throw new BadValue("the merge policy '" + name + "' is not supported; use one of "
                + Arrays.stream(MergePolicy.values())
                        .map(MergePolicy::className)
                        .collect(Collectors.joining(", ")));
    }
}
