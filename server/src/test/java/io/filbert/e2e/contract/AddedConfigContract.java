package io.filbert.e2e.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.hazelcast.config.Config;
import com.hazelcast.config.InvalidConfigurationException;
import com.hazelcast.config.MapConfig;
import com.hazelcast.core.EntryView;
import com.hazelcast.map.IMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Map blocks that a client adds, and what they do to entries. */
interface AddedConfigContract extends ContractTarget {
    @Test
    default void anAddedWildcardBlockGivesEntriesTheirLifetime() {
        String prefix = "ådded \"" + UUID.randomUUID();
        client().getConfig()
                .addMapConfig(
                        new MapConfig(prefix + "*").setTimeToLiveSeconds(500).setMaxIdleSeconds(300));
        client().getConfig().addMapConfig(new MapConfig(prefix + "-exact").setTimeToLiveSeconds(700));
        IMap<Integer, String> matched = client().getMap(prefix + "-any");
        IMap<Integer, String> exact = client().getMap(prefix + "-exact");

        // Enough keys to reach every member.
        for (int key = 0; key < 20; key++) {
            matched.set(key, "v");
            exact.set(key, "v");
            assertThat(matched.getEntryView(key).getTtl()).isEqualTo(500_000);
            assertThat(matched.getEntryView(key).getMaxIdle()).isEqualTo(300_000);
            assertThat(exact.getEntryView(key).getTtl()).isEqualTo(700_000);
            assertThat(exact.getEntryView(key).getMaxIdle()).isEqualTo(Long.MAX_VALUE);
        }
        exact.set(0, "v", 0, SECONDS);
        assertThat(exact.getEntryView(0).getExpirationTime()).isEqualTo(Long.MAX_VALUE);
        matched.destroy();
        exact.destroy();
    }

    @Test
    default void aBlockCanBeAddedAgainButNotChanged() {
        String name = "added-" + UUID.randomUUID();
        Config config = client().getConfig();
        config.addMapConfig(new MapConfig(name).setBackupCount(0));
        config.addMapConfig(new MapConfig(name).setBackupCount(0));

        assertThatThrownBy(() -> config.addMapConfig(new MapConfig(name).setBackupCount(1)))
                .isInstanceOf(InvalidConfigurationException.class);
    }

    @Test
    default void perEntryStatisticsKeepTimesAndHits() {
        String name = "added-" + UUID.randomUUID();
        client().getConfig().addMapConfig(new MapConfig(name).setPerEntryStatsEnabled(true));
        IMap<String, String> map = client().getMap(name);
        map.set("k", "a");
        assertThat(map.getEntryView("k").getHits()).isZero();
        map.get("k");
        map.get("k");
        map.set("k", "b");

        EntryView<String, String> view = map.getEntryView("k");
        assertThat(view.getHits()).isEqualTo(3);
        assertThat(view.getCreationTime()).isCloseTo(System.currentTimeMillis(), within(60_000L));
        assertThat(view.getLastUpdateTime()).isGreaterThanOrEqualTo(view.getCreationTime());
        assertThat(view.getLastAccessTime()).isGreaterThanOrEqualTo(view.getCreationTime());
        map.destroy();
    }
}
