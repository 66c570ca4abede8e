package io.filbert.server.config.keys;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * A node in the tree of known keys. {@link Keys} builds the tree once; after that it is only read.
 *
 * @param <T> the type of its value
 */
public final class ConfigKey<T> {
    /** What the reader does on meeting the key. */
    public enum Role {
        /** Reads the keys under it. */
        SECTION,
        /** Reads its value. */
        VALUE,
        /** Warns, unless it is switched off or has Hazelcast's default value. */
        NO_EFFECT,
        /** Refuses, with the same exceptions. */
        UNSUPPORTED
    }

    /** In a path: any name. */
    public static final String ANY = "*";

    /** In a path: each item of a list. */
    public static final String ITEM = "-";

    /** The names from the root down, split by {@code /}. */
    public final String path;

    public final Map<String, ConfigKey<?>> children = new LinkedHashMap<>();
    public final Role role;
    public final @Nullable Function<Node, T> reader;

    /** The end of the warning or the refusal. */
    public final String advice;

    /** The child that a plain value stands for: {@code port: 5701} means {@code port: {port: 5701}}. */
    public @Nullable ConfigKey<?> shorthand;

    ConfigKey(String path, Role role, @Nullable Function<Node, T> reader, String advice) {
        this.path = path;
        this.role = role;
        this.reader = reader;
        this.advice = advice;
    }

    static ConfigKey<Void> section(String path) {
        return new ConfigKey<>(path, Role.SECTION, null, "");
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public boolean isSection() {
        return role == Role.SECTION;
    }

    public @Nullable ConfigKey<?> child(String name) {
        return children.get(name);
    }

    /** The path as the manual writes it. */
    public String dottedPath() {
        return path.replace("/" + ITEM, "[]").replace(ANY, "<name>").replace('/', '.');
    }

    /** Hangs the key below this root, making the sections on the way, and returns its parent. */
    ConfigKey<?> add(ConfigKey<?> key) {
        ConfigKey<?> parent = this;
        for (int end = key.path.indexOf('/'); end >= 0; end = key.path.indexOf('/', end + 1)) {
            ConfigKey<?> step = section(key.path.substring(0, end));
            parent = parent.children.computeIfAbsent(step.name(), name -> step);
        }
        if (parent.children.put(key.name(), key) != null) {
            throw new IllegalStateException("listed twice: " + key.path);
        }
        return parent;
    }
}
