package io.filbert.map.eviction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.map.EvictionRig;
import io.filbert.map.GridMap;
import io.filbert.map.eviction.Eviction.Policy;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.alloc.Tier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rig has 8 MiB, of which a DRAM tier takes a fifth. */
class ResizeTest {
    private static final int MIB = 1 << 20;

    @ParameterizedTest
    @EnumSource
    void shrinkingCompactsAndMovesButLosesNothing(Memory memory) {
        try (EvictionRig rig = new EvictionRig(memory)) {
            GridMap map = rig.unlimited("kept", Policy.NONE);
            rig.fill(map, 0, 6000, 1000);
            rig.fill(map, 0, 3000, 10);
            Tier tier = last(rig);

            resize(rig, tier, tier.capacityBytes() - 4 * MIB);

            assertThat(rig.store.capacityBytes()).isEqualTo(4 * MIB);
            assertThat(tier.unusedBytes()).isNotNegative();
            assertThat(rig.present(map, 0, 6000)).hasSize(6000);
        }
    }

    @Test
    void aShrinkingDramTierDemotes() {
        try (EvictionRig rig = new EvictionRig(Memory.TIERED)) {
            GridMap map = rig.unlimited("cache", Policy.LRU);
            rig.fill(map, 0, 4000, 1000);
            Tier dram = rig.store.tiers().get(0);

            resize(rig, dram, MIB / 4);

            assertThat(dram.stats().usedBytes()).isLessThan(MIB / 4);
            assertThat(rig.present(map, 0, 4000)).hasSize(4000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void shrinkingEvictsTheColdestOfWhatMayGo(Memory memory) {
        try (EvictionRig rig = new EvictionRig(memory)) {
            GridMap kept = rig.unlimited("kept", Policy.NONE);
            GridMap cache = rig.unlimited("cache", Policy.LRU);
            rig.fill(kept, 0, 2000, 1000);
            rig.fill(cache, 0, 5000, 1000);

            resize(rig, last(rig), last(rig).capacityBytes() - 4 * MIB);

            assertThat(rig.present(kept, 0, 2000)).hasSize(2000);
            assertThat(rig.present(cache, 0, 5000)).hasSizeBetween(1400, 2100).allMatch(key -> key > 2000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void shrinkingIsRefusedBeforeAnythingIsEvictedIfTheRestCannotFit(Memory memory) {
        try (EvictionRig rig = new EvictionRig(memory)) {
            rig.fill(rig.unlimited("kept", Policy.NONE), 0, 4500, 1000);
            GridMap cache = rig.unlimited("cache", Policy.LRU);
            rig.fill(cache, 0, 1000, 1000);

            assertThatThrownBy(() -> resize(rig, last(rig), last(rig).capacityBytes() - 4 * MIB))
                    .hasMessageContaining("without an eviction policy hold 4 MiB");

            assertThat(rig.store.capacityBytes()).isEqualTo(8 * MIB);
            assertThat(cache.entries()).isEqualTo(1000);
        }
    }

    @Test
    void aShrinkThatGetsStuckIsUndone() {
        try (EvictionRig rig = new EvictionRig(Memory.DRAM)) {
            rig.fill(rig.unlimited("cache", Policy.LRU), 0, 6000, 1000);
            rig.own(partition -> false);

            assertThatThrownBy(() -> resize(rig, last(rig), 4 * MIB)).hasMessageContaining("neither moved nor evicted");

            assertThat(rig.store.capacityBytes()).isEqualTo(8 * MIB);
        }
    }

    @ParameterizedTest
    @EnumSource
    void growingMakesRoomAndRaisesLimitsThatArePercentages(Memory memory) {
        try (EvictionRig rig = new EvictionRig(memory)) {
            GridMap half = rig.map("half", Policy.LRU, Eviction.Limit.USED_NATIVE_MEMORY_PERCENTAGE, 50);

            resize(rig, last(rig), last(rig).capacityBytes() + 16 * MIB);
            rig.fill(half, 0, 15_000, 1000);

            assertThat(half.bytes()).isBetween(12L * MIB - 8000, 12L * MIB);
        }
    }

    private static Tier last(EvictionRig rig) {
        return rig.store.tiers().get(rig.store.tiers().size() - 1);
    }

    private static void resize(EvictionRig rig, Tier tier, long capacityBytes) {
        Resize resize = new Resize(rig.maps, rig, tier, capacityBytes);
        int steps = 0;
        for (Resize.State state; (state = resize.step()) != Resize.State.DONE; ) {
            rig.nowMillis += state == Resize.State.WAITING ? 100 : 0;
            rig.rig.move();
            assertThat(++steps).as("steps").isLessThan(100_000);
        }
    }
}
