package io.filbert.map;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.eviction.Eviction;
import io.filbert.store.StoreRig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChangedEvictionTest {
    @ParameterizedTest
    @EnumSource
    void aMapWithEntriesGoesFromAnyPolicyToAnyOther(Eviction.Policy first) {
        for (Eviction.Policy second : Eviction.Policy.values()) {
            try (EvictionRig rig = new EvictionRig(StoreRig.Memory.DRAM)) {
                GridMap map = rig.map("m", first, Eviction.Limit.PER_NODE, 1000);
                rig.fill(map, 0, 1000, 20);

                rig.directory.change(
                        rig.maps, "m", TestSettings.of(new Eviction(second, Eviction.Limit.PER_NODE, 300)));
                rig.upkeep();
                boolean evicts = second != Eviction.Policy.NONE;
                assertThat(map.entries()).as("under %s", second).isEqualTo(evicts ? 300 : 1000);
                rig.fill(map, 1000, 2000, 20);
                assertThat(map.entries()).as("under %s", second).isEqualTo(evicts ? 300 : 2000);
                assertThat(rig.maps.headroom().canEvict()).isEqualTo(evicts);
            }
        }
    }
}
