package io.filbert.server.config;

import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * The keys of a structure's block, beside those that every {@link BlockConfig} has.
 *
 * @param refused by name, the advice that ends the refusal
 * @param ignored by name, the reason that ends the warning
 */
public record BlockType(List<NumberKey> numbers, Map<String, String> refused, Map<String, String> ignored) {
    public static final BlockType PLAIN = new BlockType(List.of(), Map.of(), Map.of());

    /** A key whose value is a whole number. {@code advice} ends the refusal of one that is not allowed. */
    public record NumberKey(String name, int fallback, IntPredicate allows, String advice) {}
}
