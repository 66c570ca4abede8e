package io.filbert.server.config;

import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;

/**
 * The keys of a structure's block, beside those that every {@link BlockConfig} has.
 *
 * @param refused by name, the advice that ends the refusal
 * @param ignored by name, the reason that ends the warning
 * @param backups the default of {@code backup-count}
 * @param finish applies the rules that span keys to a block, and may throw {@link BadValue}
 */
public record BlockType(
        List<NumberKey> numbers,
        Map<String, String> refused,
        Map<String, String> ignored,
        int backups,
        List<WideKey> wideNumbers,
        UnaryOperator<BlockConfig> finish) {
    public static final BlockType PLAIN = new BlockType(List.of(), Map.of(), Map.of());

    /** Of a structure whose settings have no section of their own name, and are read with other keys. */
    public static final BlockType ELSEWHERE = new BlockType(List.of(), Map.of(), Map.of());

    /** A key whose value is a whole number. {@code advice} ends the refusal of one that is not allowed. */
    public record NumberKey(String name, int fallback, IntPredicate allows, String advice, List<String> words) {
        public NumberKey(String name, int fallback, IntPredicate allows, String advice) {
            this(name, fallback, allows, advice, List.of());
        }

        /** A key that is written as one of some words, and kept as that word's index. The first is the default. */
        public static NumberKey ofWords(String name, List<String> words) {
            return new NumberKey(
                    name,
                    0,
                    index -> index >= 0 && index < words.size(),
                    "use one of " + String.join(", ", words),
                    words);
        }
    }

    /** A key whose value is any number of 64 bits. A block keeps it as two of 32. */
    public record WideKey(String name, long fallback) {
        public void put(long value, Map<String, Integer> numbers) {
            if (value != fallback) {
                numbers.put(name, (int) value);
                numbers.put(highHalf(), (int) (value >> Integer.SIZE));
            }
        }

        long get(Map<String, Integer> numbers) {
            Integer low = numbers.get(name);
            return low == null
                    ? fallback
                    : ((long) numbers.getOrDefault(highHalf(), 0) << Integer.SIZE) | Integer.toUnsignedLong(low);
        }

        private String highHalf() {
            return name + "/high";
        }
    }

    public BlockType(List<NumberKey> numbers, Map<String, String> refused, Map<String, String> ignored) {
        this(numbers, refused, ignored, BlockConfig.DEFAULT.backupCount(), List.of(), UnaryOperator.identity());
    }

    public BlockType withBackups(int count) {
        return new BlockType(numbers, refused, ignored, count, wideNumbers, finish);
    }

    public BlockType with(WideKey... keys) {
        return new BlockType(numbers, refused, ignored, backups, List.of(keys), finish);
    }

    public BlockType finishedBy(UnaryOperator<BlockConfig> rules) {
        return new BlockType(numbers, refused, ignored, backups, wideNumbers, rules);
    }

    /** What an object gets when no block applies to it. */
    public BlockConfig fallback() {
        BlockConfig usual = BlockConfig.DEFAULT;
        return new BlockConfig(backups, 0, null, usual.statisticsEnabled(), usual.durability(), Map.of());
    }
}
