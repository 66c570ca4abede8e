package io.filbert.e2e.query;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.nio.serialization.genericrecord.GenericRecordBuilder;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * The entries of one map, and the attributes that they have or lack.
 *
 * @param hasClasses whether the members have the {@link Beans}
 */
record Family(
        String name,
        IntFunction<Object> keys,
        Function<Dice, Object> values,
        List<Attribute> attributes,
        boolean hasClasses) {
    static final int KEYS = 120;

    Family(String name, IntFunction<Object> keys, Function<Dice, Object> values, List<Attribute> attributes) {
        this(name, keys, values, attributes, false);
    }

    static List<Family> structured() {
        return List.of(
                new Family("json", key -> key, JsonValues::draw, JsonValues.ATTRIBUTES),
                new Family("compact", key -> "k" + key, CompactValues::draw, CompactValues.ATTRIBUTES),
                new Family("portable", key -> (long) key, PortableValues::draw, PortableValues.ATTRIBUTES),
                new Family(
                        "json keys",
                        key -> new HazelcastJsonValue("{\"shelf\": %d, \"place\": %d}".formatted(key % 12, key / 12)),
                        Domain.UTIL_DATE::draw,
                        List.of(
                                new Attribute("__key.shelf", Domain.LONG),
                                new Attribute("__key.place", Domain.LONG),
                                new Attribute("this", Domain.UTIL_DATE))),
                new Family(
                        "compact keys",
                        key -> GenericRecordBuilder.compact("key")
                                .setInt32("shelf", key % 12)
                                .setInt64("place", key / 12)
                                .build(),
                        Domain.TEXT::draw,
                        List.of(
                                new Attribute("__key.shelf", Domain.INT),
                                new Attribute("__key.place", Domain.LONG),
                                new Attribute("this", Domain.TEXT))));
    }

    static Family of(Domain domain) {
        Attribute value = new Attribute("this", domain);
        return new Family(
                domain.name().toLowerCase(Locale.ROOT),
                key -> key - 20,
                domain::draw,
                List.of(value, value, value, new Attribute("__key", Domain.INT)));
    }

    Object key(Dice dice) {
        return keys.apply(dice.below(KEYS));
    }

    boolean hasSortableKeys() {
        return keys.apply(0) instanceof Comparable;
    }

    boolean hasPlainKeys() {
        return keys.apply(0) instanceof Number || keys.apply(0) instanceof String;
    }

    boolean hasSortableValues() {
        return values.apply(new Dice(0)) instanceof Comparable;
    }

    boolean isJson() {
        return values.apply(new Dice(0)) instanceof HazelcastJsonValue;
    }

    boolean hasJsonKeys() {
        return key(new Dice(0)) instanceof HazelcastJsonValue;
    }

    boolean hasPlainValues() {
        return attributes.stream().anyMatch(attribute -> attribute.path().equals("this"));
    }

    @Override
    public String toString() {
        return name;
    }
}
