package io.filbert.server.config;

import io.filbert.server.config.Problems.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values read from a whole file, or from one repeated section of it, such as a map's. */
final class Block {
    final String name;
    final Place place;

    private final Map<Key<?>, Object> values = new HashMap<>();
    private final Map<Key<?>, Place> places = new LinkedHashMap<>();
    private final Map<Key<?>, List<Block>> blocks = new HashMap<>();

    Block(String name, Place place) {
        this.name = name;
        this.place = place;
    }

    /** Notes that the key was written, whether or not its value turns out to be valid. */
    void mention(Key<?> key, Place at) {
        places.put(key, at);
    }

    <T> void set(Key<T> key, T value) {
        values.put(key, value);
    }

    Block addBlock(Key<?> key, String blockName, Place at) {
        Block block = new Block(blockName, at);
        blocks.computeIfAbsent(key, unused -> new ArrayList<>()).add(block);
        return block;
    }

    boolean has(Key<?> key) {
        return places.containsKey(key);
    }

    /** A section without {@code enabled} is on when its main key is given. */
    boolean isOn(Key<Boolean> enabled, Key<?> main) {
        return get(enabled, has(main));
    }

    /** Of two spellings of a key, the one that was read last. */
    <T> Key<T> later(Key<T> one, Key<T> other) {
        List<Key<?>> order = List.copyOf(places.keySet());
        return order.indexOf(one) > order.indexOf(other) ? one : other;
    }

    /** Where the key was written, or else where this block starts. */
    Place placeOf(Key<?> key) {
        return places.getOrDefault(key, place);
    }

    /** Where the first value was given whose key's path begins like this. */
    @Nullable
    Place firstPlaceUnder(String path) {
        return Stream.concat(
                        places.entrySet().stream()
                                .filter(entry -> entry.getKey().path.startsWith(path))
                                .map(Map.Entry::getValue),
                        blocks.entrySet().stream()
                                .filter(entry -> entry.getKey().path.startsWith(path))
                                .map(entry -> entry.getValue().get(0).place))
                .min(Comparator.comparingInt(Place::line))
                .orElse(null);
    }

    /** The key's value; null if it is missing or was refused. */
    @SuppressWarnings("unchecked") // set() pairs each key with its own type.
    <T> @Nullable T find(Key<T> key) {
        return (T) values.get(key);
    }

    <T> T get(Key<T> key, T fallback) {
        T value = find(key);
        return value == null ? fallback : value;
    }

    List<Block> blocks(Key<?> key) {
        return blocks.getOrDefault(key, List.of());
    }
}
