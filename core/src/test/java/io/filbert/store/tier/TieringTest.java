package io.filbert.store.tier;

import static io.filbert.store.Serialized.bytes;
import static io.filbert.store.Serialized.number;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.store.Geometry;
import io.filbert.store.Serialized;
import io.filbert.store.Shard;
import io.filbert.store.StoreRig;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.alloc.Tier;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.Key;
import io.filbert.store.tier.DramTier.NewEntries;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where entries go in a store whose DRAM tier holds about 6,000 of them. */
class TieringTest {
    private static final int KEYS = 20_000;

    private StoreRig rig;
    private Keyspace keyspace;

    @AfterEach
    void checkAndClose() {
        rig.checkInvariants();
        rig.clear(keyspace);
        rig.checkAllFreed();
        rig.close();
    }

    @Test
    void theCapacitiesAddUp() {
        open(DramTier.Settings.DEFAULT);
        int stored = 0;
        while (rig.putReclaiming(keyspace, number(stored), bytes(120, stored)) != Shard.NO_ROOM) {
            stored++;
        }

        assertThat(dram().usedBytes() + pmem().usedBytes()).isGreaterThan(rig.store.capacityBytes() * 96 / 100);
        read(0, stored);
    }

    @Test
    void backgroundDemotionKeepsRoomForWrites() {
        open(new DramTier.Settings(NewEntries.ANY_FREE_SLOT, 10, 20, null));
        fill();

        assertThat(pmem().writtenBytes()).as("only demotion wrote to PMem").isEqualTo(pmem().usedBytes());
        assertThat(pmem().usedBytes() / dram().demotions()).isBetween(132L, 140L);
        assertThat(100.0 * dram().usedBytes() / rig.fastHeap.capacityBytes()).isBetween(65.0, 90.0);
    }

    @ParameterizedTest
    @EnumSource
    void withoutAFreeSlotANewEntryGoesWhereTheSettingSays(NewEntries setting) {
        open(new DramTier.Settings(setting, 0, 0, null));
        fill();

        assertThat(isInDram(KEYS - 1)).isEqualTo(setting == NewEntries.DRAM);
    }

    @Test
    void aRepeatedHitPromotesAndAScanDoesNot() {
        open(DramTier.Settings.DEFAULT);
        fill();
        for (int round = 0; round < 5; round++) {
            for (int partition = 0; partition < 3; partition++) {
                rig.scan(keyspace, partition, Shard.START, entry -> Serialized.valueOf(entry).length > 0);
            }
        }
        read(0, 1000);
        rig.moveAll();
        assertThat(pmem().promotions()).isZero();

        for (int round = 0; round < 3; round++) {
            read(0, 1000);
            rig.moveAll();
        }

        assertThat(IntStream.range(0, 1000)).allMatch(this::isInDram);
    }

    @Test
    void entriesFromAnotherMemberDisplaceNothing() {
        open(DramTier.Settings.DEFAULT);
        for (int key = 0; key < KEYS; key++) {
            rig.put(keyspace, number(key), bytes(120, key), 0);
        }
        rig.moveAll();

        assertThat(dram().usedBytes()).isZero();
    }

    @Test
    void oftenWrittenKeysStopReachingPmem() {
        open(DramTier.Settings.DEFAULT);
        fill();
        write(0, 1000);
        write(0, 1000);
        long before = pmem().writtenBytes();

        for (int round = 0; round < 20; round++) {
            write(0, 1000);
        }

        assertThat(pmem().writtenBytes()).isEqualTo(before);
    }

    @Test
    void dramFollowsTheHotKeysWhenTheyShift() {
        open(DramTier.Settings.DEFAULT);
        fill();
        for (int first : new int[] {0, 10_000}) {
            for (int round = 0; round < 150; round++) {
                read(first, first + 5000);
                rig.moveAll();
            }

            assertThat(IntStream.range(first, first + 5000)
                            .filter(this::isInDram)
                            .count())
                    .isGreaterThan(4900);
        }
    }

    @Test
    void interleavingSpreadsByTheRatioAndMovesNothing() {
        open(new DramTier.Settings(NewEntries.DRAM, 2, 4, new DramTier.Interleave(1, 3)));
        fill();
        for (int round = 0; round < 5; round++) {
            read(0, 1000);
            write(0, 1000);
        }

        assertThat((double) pmem().usedBytes() / dram().usedBytes()).isBetween(2.8, 3.2);
        assertThat(dram().demotions() + pmem().promotions()).isZero();
    }

    private void open(DramTier.Settings settings) {
        rig = new StoreRig(Memory.TIERED, 4 << 20, 4 << 20, new Geometry(4 << 10, 2), 3, 1, settings);
        keyspace = rig.addKeyspace();
    }

    private void fill() {
        write(0, KEYS);
    }

    private void write(int from, int to) {
        for (int key = from; key < to; key++) {
            assertThat(rig.put(keyspace, number(key), bytes(120, key), Shard.NEXT_VERSION))
                    .isNotNegative();
            if (key % 50 == 0) {
                rig.moveAll();
            }
        }
    }

    private void read(int from, int to) {
        for (int key = from; key < to; key++) {
            if (!Arrays.equals(rig.get(keyspace, number(key)), bytes(120, key))) {
                throw new AssertionError("key " + key + " has a wrong value");
            }
        }
    }

    private boolean isInDram(int number) {
        Key key = rig.key(number(number));
        return rig.store.shardOf(key.partition()).find(keyspace, key).address() < rig.store.records.main.start;
    }

    private Tier.Stats dram() {
        return rig.store.tiers().get(0).stats();
    }

    private Tier.Stats pmem() {
        return rig.store.tiers().get(1).stats();
    }
}
