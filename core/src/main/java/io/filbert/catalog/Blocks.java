package io.filbert.catalog;

import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    /** The block that applies to a name by more than being the default. Like the next two, it may find the name ambiguous. */
    @Nullable
    ObjectSettings matching(ObjectName object) {
        Map<String, ObjectSettings> blocks = of(object.type());
        String selected = NamePatterns.select(blocks.keySet(), object);
        return blocks.get(selected.equals(NamePatterns.DEFAULT) ? object.name() : selected);
    }

    /** The settings of an object that has had these so far. */
    ObjectSettings resolve(ObjectName object, ObjectSettings present) {
        ObjectSettings.Own own = present.own();
        if (own == null) {
            return resolve(object);
        }
        ObjectSettings block = own.followsBlock() ? matching(object.type().named(own.name())) : null;
        return block == null ? present.under(configuration.rules()) : block.as(own);
    }

    /** May throw {@link AmbiguousNameException}. */
    ObjectSettings resolve(ObjectName object) {
        Map<String, ObjectSettings> blocks = of(object.type());
        return blocks.getOrDefault(NamePatterns.select(blocks.keySet(), object), builtIn(object.type()));
    }

    /**
     * The settings that the cluster has to be ready for: all that a name can resolve to. But once a block has replaced the
     * built-in default of one type, those of the others count only through their objects. A cluster that was told to keep no
     * backups would otherwise keep empty ones, and promote those rather than wait for a silent member. For the same reason, a
     * type whose built-in default has several backups always counts only through its objects.
     */
    Stream<ObjectSettings> all() {
        List<ObjectType> types = Stream.concat(configuration.defaults().keySet().stream(), byType.keySet().stream())
                .distinct()
                .filter(type -> builtIn(type).totalBackups() <= 1)
                .toList();
        boolean replaced = types.stream()
                .map(this::of)
                .anyMatch(blocks -> blocks.containsKey(NamePatterns.DEFAULT) || blocks.containsKey("*"));
        return Stream.concat(
                replaced
                        ? Stream.empty()
                        : types.stream().map(configuration.defaults()::get).filter(Objects::nonNull),
                types.stream().flatMap(type -> of(type).values().stream()));
    }

    private ObjectSettings builtIn(ObjectType type) {
        return configuration.defaults().getOrDefault(type, ObjectSettings.NONE);
    }

    private Map<String, ObjectSettings> of(ObjectType type) {
        return byType.getOrDefault(type, Map.of());
    }
}
