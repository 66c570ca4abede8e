package io.filbert.server.config.keys;

import io.filbert.server.config.Application;
import io.filbert.server.config.keys.Problems.Place;
import io.filbert.server.sizing.ProcessMemory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values read from a whole file, or from one repeated section of it such as a map's, and what is wrong with them. */
public final class Block {
    final String name;
    final Place place;
    final Problems problems;

    /** Null if the member has the process to itself. */
    final @Nullable Application application;

    private final Map<ConfigKey<?>, Object> values = new HashMap<>();
    private final Map<ConfigKey<?>, Place> places = new LinkedHashMap<>();
    private final Map<ConfigKey<?>, List<Block>> blocks = new HashMap<>();

    public Block(String name, Place place, Problems problems, @Nullable Application application) {
        this.application = application;
        this.problems = problems;
        this.name = name;
        this.place = place;
    }

    /** Notes that the key was written, whether or not its value turns out to be valid. */
    public void mention(ConfigKey<?> key, Place at) {
        places.put(key, at);
    }

    public <T> void set(ConfigKey<T> key, T value) {
        values.put(key, value);
    }

    public Block addBlock(ConfigKey<?> key, String blockName, Place at) {
        Block block = new Block(blockName, at, problems, application);
        blocks.computeIfAbsent(key, unused -> new ArrayList<>()).add(block);
        return block;
    }

    public boolean has(ConfigKey<?> key) {
        return places.containsKey(key);
    }

    /** See {@link Application#small}. */
    boolean isSmall() {
        return application != null && application.small();
    }

    ProcessMemory process() {
        return ProcessMemory.detect(application != null);
    }

    /** A section without {@code enabled} is on when its main key is given. */
    boolean isOn(ConfigKey<Boolean> enabled, ConfigKey<?> main) {
        return get(enabled, has(main));
    }

    /** Of two spellings of a key, the one that was read last. */
    <T> ConfigKey<T> later(ConfigKey<T> one, ConfigKey<T> other) {
        List<ConfigKey<?>> order = List.copyOf(places.keySet());
        return order.indexOf(one) > order.indexOf(other) ? one : other;
    }

    /** Where the key was written, or else where this block starts. */
    Place placeOf(ConfigKey<?> key) {
        return places.getOrDefault(key, place);
    }

    /** Reports a mistake at a key's place. */
    void error(ConfigKey<?> key, String message) {
        problems.error(placeOf(key), message);
    }

    /** Reports a mistake in the block as a whole. */
    void error(String message) {
        problems.error(place, message);
    }

    void warn(ConfigKey<?> key, String message) {
        problems.warn(placeOf(key), message);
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
    <T> @Nullable T find(ConfigKey<T> key) {
        return (T) values.get(key);
    }

    <T> T get(ConfigKey<T> key, T fallback) {
        T value = find(key);
        return value == null ? fallback : value;
    }

    List<Block> blocks(ConfigKey<?> key) {
        return blocks.getOrDefault(key, List.of());
    }
}
