package io.filbert.server.catalog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectSettings;
import io.filbert.map.MergePolicy;
import io.filbert.map.eviction.Eviction;
import io.filbert.server.config.IndexConfig;
import io.filbert.server.config.MapConfig;
import io.filbert.server.wire.WireSamples;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Members compare a map's settings by their bytes, so two releases must write the same for one file. */
class MapSettingsSamplesTest {
    @Test
    void theDefaults() {
        check("map-settings-default", MapConfig.DEFAULT);
    }

    @Test
    void everySetting() {
        check(
                "map-settings",
                new MapConfig(
                        2,
                        1,
                        null,
                        MergePolicy.LATEST_UPDATE,
                        false,
                        Duration.ofSeconds(60),
                        Duration.ofSeconds(10),
                        true,
                        new Eviction(Eviction.Policy.TINY_LFU, Eviction.Limit.PER_PARTITION, 500),
                        List.of(new IndexConfig(true, List.of("age", "name"))),
                        Map.of("tag", "example.Tags"),
                        true,
                        Durability.WRITTEN,
                        null,
                        List.of()));
    }

    @Test
    void theNamesOfTheConstants() {
        String names = Stream.of(MergePolicy.values(), Eviction.Policy.values(), Eviction.Limit.values())
                .flatMap(Stream::of)
                .map(Enum::name)
                .sorted()
                .collect(Collectors.joining(" "));
        WireSamples.check(1, "map-settings-constants", names.getBytes(US_ASCII));
    }

    private static void check(String name, MapConfig block) {
        ObjectSettings settings = BlockCodec.encode(block);
        byte[] committed = WireSamples.check(1, name, settings.details().array());

        ByteBuffer later = ByteBuffer.wrap(WireSamples.join(committed, WireSamples.ADDED_FIELDS));
        assertThat(BlockCodec.decode(new ObjectSettings(
                        settings.syncBackups(), settings.asyncBackups(), null, later, settings.durability())))
                .isEqualTo(block);
    }
}
