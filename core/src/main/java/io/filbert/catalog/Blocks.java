package io.filbert.catalog;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The blocks in force: the files', and those that clients have added. A file's hides an added one. Immutable. */
final class Blocks {
    final Configuration configuration;
    final Map<ObjectName, ObjectSettings> added;
    private final Map<ObjectType, Map<String, ObjectSettings>> byType = new TreeMap<>();

    Blocks(Configuration configuration, Map<ObjectName, ObjectSettings> added) {
        this.configuration = configuration;
        this.added = new TreeMap<>(added);
        this.added.forEach(this::index);
        configuration.blocks().forEach(this::index);
    }

    private void index(ObjectName block, ObjectSettings settings) {
        byType.computeIfAbsent(block.type(), type -> new TreeMap<>()).put(block.name(), settings);
    }

    Blocks plus(Map<ObjectName, ObjectSettings> more) {
        Map<ObjectName, ObjectSettings> all = new TreeMap<>(added);
        all.putAll(more);
        return new Blocks(configuration, all);
    }

    @Nullable
    ObjectSettings named(ObjectName block) {
        return of(block.type()).get(block.name());
    }

    /** May throw {@link AmbiguousNameException}. */
    ObjectSettings resolve(ObjectName object) {
        Map<String, ObjectSettings> blocks = of(object.type());
        return blocks.getOrDefault(
                NamePatterns.select(blocks.keySet(), object),
                configuration.defaults().getOrDefault(object.type(), ObjectSettings.NONE));
    }

    /**
     * The settings that the cluster has to be ready for: all that a name can resolve to. But once a block has replaced the
     * built-in default of one type, those of the others count only through their objects. A cluster that was told to keep no
     * backups would otherwise keep empty ones, and promote those rather than wait for a silent member.
     */
    Stream<ObjectSettings> all() {
        boolean replaced = byType.values().stream()
                .anyMatch(blocks -> blocks.containsKey(NamePatterns.DEFAULT) || blocks.containsKey("*"));
        return Stream.concat(
                replaced ? Stream.empty() : configuration.defaults().values().stream(),
                byType.values().stream().flatMap(blocks -> blocks.values().stream()));
    }

    private Map<String, ObjectSettings> of(ObjectType type) {
        return byType.getOrDefault(type, Map.of());
    }
}
