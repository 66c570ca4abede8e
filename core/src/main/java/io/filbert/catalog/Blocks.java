package io.filbert.catalog;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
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

    /** All the settings that a name can resolve to, for those of these types that have any. */
    Stream<ObjectSettings> all(Predicate<ObjectType> types) {
        Stream<ObjectSettings> defaults = configuration.defaults().entrySet().stream()
                .filter(each -> types.test(each.getKey()))
                .filter(each -> !of(each.getKey()).containsKey(NamePatterns.DEFAULT)
                        && !of(each.getKey()).containsKey("*"))
                .map(Map.Entry::getValue);
        return Stream.concat(
                defaults, byType.keySet().stream().filter(types).flatMap(type -> of(type).values().stream()));
    }

    private Map<String, ObjectSettings> of(ObjectType type) {
        return byType.getOrDefault(type, Map.of());
    }
}
