package io.filbert.client.internal.serial;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** {@code Set.of} and {@code Map.of} have another order in each JVM, and equal keys need equal bytes. */
final class StableOrder {
    private StableOrder() {}

    static Collection<?> of(Collection<?> items) {
        return items instanceof Set && isSalted(items)
                ? items.stream().sorted(Comparator.comparing(Object::toString)).toList()
                : items;
    }

    static Map<?, ?> of(Map<?, ?> map) {
        if (!isSalted(map)) {
            return map;
        }
        Map<Object, Object> sorted = new LinkedHashMap<>();
        map.entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getKey().toString()))
                .forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
        return sorted;
    }

    private static boolean isSalted(Object container) {
        return container.getClass().getName().startsWith("java.util.ImmutableCollections$");
    }
}
