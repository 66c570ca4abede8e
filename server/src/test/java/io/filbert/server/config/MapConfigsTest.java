package io.filbert.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.config.InvalidConfigurationException;
import io.filbert.catalog.Durability;
import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.server.config.file.ConfigReaderTest;
import io.filbert.server.config.file.Configs;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class MapConfigsTest {

    @Property(tries = 500, seed = "1")
    void aNameTakesTheSameBlockAsInHazelcast(@ForAll("patterns") Set<String> patterns, @ForAll("names") String name) {
        Config hazelcast = new Config();
        Map<String, MapConfig> blocks = new LinkedHashMap<>();
        for (String pattern : patterns) {
            int backups = 2 + blocks.size(); // Tells the blocks apart.
            hazelcast.addMapConfig(new com.hazelcast.config.MapConfig(pattern).setBackupCount(backups));
            blocks.put(
                    pattern,
                    new MapConfig(
                            backups,
                            0,
                            null,
                            MergePolicy.DISCARD,
                            true,
                            Duration.ZERO,
                            Duration.ZERO,
                            false,
                            Eviction.NONE,
                            List.of(),
                            Map.of(),
                            false,
                            Durability.SYNCED,
                            null,
                            List.of()));
        }
        MapConfigs ours = new MapConfigs(blocks);

        try {
            int expected = hazelcast.findMapConfig(name).getBackupCount();
            assertThat(Configs.blockOf(ours, name).backupCount()).isEqualTo(expected);
        } catch (InvalidConfigurationException tie) {
            assertThatThrownBy(() -> Configs.blockOf(ours, name)).hasMessageContaining("equally well");
        }
    }

    @Provide
    Arbitrary<Set<String>> patterns() {
        Arbitrary<String> part = Arbitraries.of("", "a", "b", "ab");
        Arbitrary<String> wildcard = Combinators.combine(part, part).as((start, end) -> start + "*" + end);
        return Arbitraries.oneOf(wildcard, wildcard, Arbitraries.of("default", "a", "ab"))
                .set()
                .ofMaxSize(5);
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.of("a", "b", "ab", "aba", "abab", "bb", "c", "a@b", "ab@a", "b@ab");
    }

    @Test
    void blocksInheritNothingFromDefault() {
        MapConfigs maps = ConfigReaderTest.parse("map: {default: {backup-count: 3}, a: {statistics-enabled: false}}")
                .maps();

        assertThat(Configs.blockOf(maps, "a").backupCount()).isEqualTo(1);
    }
}
