package io.filbert.server.config.keys;

import static io.filbert.server.config.keys.Keys.key;
import static io.filbert.server.config.keys.Values.integer;
import static java.util.Objects.requireNonNull;

import io.filbert.cluster.port.Settings;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.BlockType.WideKey;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.structure.cache.CacheStructure;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The keys of the blocks of a structure that stores objects, and their meaning. {@link MapKeys} adds to them. */
final class BlockKeys {
    final ConfigKey<Void> blocks;

    private final ConfigKey<Integer> backups;
    private final ConfigKey<Integer> asyncBackups;
    private final ConfigKey<String> protectionRef;
    private final ConfigKey<Boolean> statistics;
    private final DurabilityKeys durability;
    private final int usualBackups;
    private final Map<NumberKey, ConfigKey<Integer>> numbers = new LinkedHashMap<>();
    private final Map<WideKey, ConfigKey<Long>> wideNumbers = new LinkedHashMap<>();
    private final UnaryOperator<BlockConfig> finish;
    private final @Nullable CacheKeys cache;

    BlockKeys(String section, BlockType type) {
        String path = section + "/*/";
        blocks = Keys.blocks(section + "/*");
        backups = key(path + "backup-count", integer(0, Settings.MAX_BACKUPS));
        asyncBackups = key(path + "async-backup-count", integer(0, Settings.MAX_BACKUPS));
        protectionRef = key(path + "split-brain-protection-ref", Values::text);
        statistics = key(path + "statistics-enabled", Values::flag);
        durability = new DurabilityKeys(path);
        usualBackups = type.backups();
        for (NumberKey number : type.numbers()) {
            numbers.put(
                    number,
                    key(
                            path + number.name(),
                            number.words().isEmpty()
                                    ? integer(Integer.MIN_VALUE, Integer.MAX_VALUE)
                                    : Values.oneOf(number.words()).andThen(number.words()::indexOf)));
        }
        type.wideNumbers().forEach(number -> wideNumbers.put(number, key(path + number.name(), Values::wideInteger)));
        finish = type.finish();
        cache = section.equals(CacheStructure.TYPE.label()) ? new CacheKeys() : null;
        type.refused().forEach((name, advice) -> Keys.unsupported(path, name, advice));
        type.ignored().forEach((name, reason) -> Keys.noEffect(path, name, reason));
    }

    BlockConfig read(Block block, Block root) {
        if (block.name.indexOf('*') != block.name.lastIndexOf('*')) {
            block.error("a pattern can have only one *; write a block for each case");
        }
        Map<String, Integer> given = new HashMap<>();
        numbers.forEach((number, key) -> {
            int value = block.get(key, number.fallback());
            if (!number.allows().test(value)) {
                block.error(key, "'" + value + "' is not allowed; " + number.advice());
            } else if (value != number.fallback()) {
                given.put(number.name(), value);
            }
        });
        wideNumbers.forEach((number, key) -> number.put(block.get(key, number.fallback()), given));
        String rule = block.find(protectionRef);
        BlockConfig config = new BlockConfig(
                block.get(backups, usualBackups),
                block.get(asyncBackups, BlockConfig.DEFAULT.asyncBackupCount()),
                rule == null ? null : Keys.CLUSTER.protection(rule, block.placeOf(protectionRef), root),
                block.get(statistics, BlockConfig.DEFAULT.statisticsEnabled()),
                durability.read(block, root),
                given);
        if (config.backupCount() + config.asyncBackupCount() > Settings.MAX_BACKUPS) {
            block.error(
                    asyncBackups,
                    "with backup-count " + config.backupCount() + " that is more than " + Settings.MAX_BACKUPS
                            + " backups; lower one of them");
        }
        if (cache != null) {
            // As JCache has it, statistics are off by default.
            return config.withStatistics(block.get(statistics, false)).withCache(cache.read(block, root));
        }
        try {
            return finish.apply(config);
        } catch (BadValue mistake) {
            block.error(String.valueOf(mistake.getMessage()));
            return config;
        }
    }

    void write(String name, BlockConfig config, ConfigWriter out) {
        out.put(backups, name, config.backupCount());
        out.put(asyncBackups, name, config.asyncBackupCount());
        out.put(statistics, name, config.statisticsEnabled());
        durability.write(name, config.durability(), out);
        wideNumbers.forEach((number, key) -> out.put(key, name, config.get(number)));
        numbers.forEach((number, key) -> out.put(
                key,
                name,
                number.words().isEmpty() ? config.get(number) : number.words().get(config.get(number))));
        if (cache != null) {
            cache.write(name, requireNonNull(config.cache()), out);
        }
        SplitBrainProtection rule = config.splitBrainProtection();
        if (rule != null) {
            out.put(protectionRef, name, rule.name());
            Keys.CLUSTER.write(rule, out);
        }
    }
}
