package io.filbert.e2e.query;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The seeded source of every choice in a run. */
final class Dice {
    private final Random random;

    Dice(long seed) {
        random = new Random(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    int between(int first, int last) {
        return random.nextInt(first, last + 1);
    }

    boolean oneIn(int times) {
        return below(times) == 0;
    }

    <T> T among(List<? extends T> choices) {
        return choices.get(below(choices.size()));
    }

    <T> T sometimesNull(T value) {
        return oneIn(6) ? null : value;
    }

    <T> List<T> several(int least, int most, Supplier<T> item) {
        return Stream.generate(item).limit(between(least, most)).collect(Collectors.toList());
    }
}
