package io.filbert.server.config;

import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * The keys of a structure's block, beside those that every {@link BlockConfig} has.
 *
 * @param refused by name, the advice that ends the refusal
 * @param ignored by name, the reason that ends the warning
 * @param backups the default of {@code backup-count}
 */
public record BlockType(
        List<NumberKey> numbers, Map<String, String> refused, Map<String, String> ignored, int backups) {
    public static final BlockType PLAIN = new BlockType(List.of(), Map.of(), Map.of());

    /** A key whose value is a whole number. {@code advice} ends the refusal of one that is not allowed. */
    public record NumberKey(String name, int fallback, IntPredicate allows, String advice) {}

    public BlockType(List<NumberKey> numbers, Map<String, String> refused, Map<String, String> ignored) {
        this(numbers, refused, ignored, BlockConfig.DEFAULT.backupCount());
    }

    public BlockType withBackups(int count) {
        return new BlockType(numbers, refused, ignored, count);
    }

    /** What an object gets when no block applies to it. */
    public BlockConfig fallback() {
        BlockConfig usual = BlockConfig.DEFAULT;
        return new BlockConfig(backups, 0, null, usual.statisticsEnabled(), usual.durability(), Map.of());
    }
}
