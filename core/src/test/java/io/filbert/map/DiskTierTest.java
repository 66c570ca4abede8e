package io.filbert.map;

import static io.filbert.store.Serialized.asValue;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.map.eviction.Eviction;
import io.filbert.map.eviction.Eviction.Limit;
import io.filbert.map.eviction.Eviction.Policy;
import io.filbert.map.eviction.EvictionCause;
import io.filbert.map.eviction.Resize;
import io.filbert.map.lock.Holder;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.store.StoreRig.Memory;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.DiskTier;
import io.filbert.store.disk.log.Log;
import io.filbert.store.index.Keyspace;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.tier.Mover;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A member with 1 MiB of memory. */
@SuppressWarnings("ByteBufferBackingArray") // The buffers are whole arrays.
class DiskTierTest {
    private static final int MIB = 1 << 20;
    private static final Eviction CACHE = new Eviction(Policy.LRU, Limit.PER_NODE, 0);

    private DiskRig rig;

    @AfterEach
    void checkAndClose() {
        rig.checkInvariants();
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({"NONE,0,12", "LRU,0,24", "LRU,100000,24"})
    void anEntryOnDiskCostsOnlyItsSlot(Policy policy, long ttlMillis, int maxBytes) {
        open(64, false, 0);
        GridMap map = rig.map("map", new Eviction(policy, Limit.PER_NODE, 0));
        for (long key = 0; key < 20_000; key++) {
            assertThat(rig.set(map, key, text(key), ttlMillis)).isTrue();
        }

        assertThat(rig.disk.logStats().entries()).isGreaterThan(19_000);
        assertThat(rig.store.indexBytes() / 20_000).isLessThan(maxBytes);
        assertThat(rig.device.reads).as("reads while the index grew").isZero();
        assertThat(LongStream.range(20_000, 60_000)).allMatch(key -> rig.get(map, key) == null);
        assertThat(rig.device.reads).as("reads for absent keys").isLessThan(3);
        long hits = rig.disk.stats().hits();
        assertThat(LongStream.range(0, 20_000)).allMatch(key -> Arrays.equals(rig.get(map, key), text(key)));
        assertThat(rig.disk.logStats().pageReads())
                .isLessThanOrEqualTo(rig.disk.stats().hits() - hits + 3);
    }

    @Test
    void keysWithOneFingerprintStayApart() {
        open(64, false, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        long[] twins = twins();
        rig.fill(map, twins[0], twins[0] + 1, DiskTierTest::text);
        rig.fill(map, -3000, 0, DiskTierTest::text);

        assertThat(rig.get(map, twins[1])).isNull();
        assertThat(rig.device.reads).isOne();
        rig.fill(map, twins[1], twins[1] + 1, DiskTierTest::text);
        rig.fill(map, -6000, -3000, DiskTierTest::text);
        assertThat(rig.get(map, twins[1])).isEqualTo(text(twins[1]));
        rig.set(map, twins[1], null, 0);

        assertThat(rig.get(map, twins[0])).isEqualTo(text(twins[0]));
        assertThat(rig.get(map, twins[1])).isNull();
    }

    @Test
    void aRepeatedHitBringsAnEntryBack() {
        open(64, false, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        rig.fill(map, 0, 5000, DiskTierTest::text);
        rig.contents(map);
        LongStream.range(0, 10).forEach(key -> rig.get(map, key));
        assertThat(rig.disk.stats().promotions()).isZero();

        for (int round = 0; round < 20; round++) {
            rig.mover.step();
            LongStream.range(0, 10).forEach(key -> rig.get(map, key));
        }

        assertThat(rig.disk.stats().promotions()).isEqualTo(10);
    }

    @Test
    void aFullDiskRefusesWritesAndLosesNothing() {
        open(8, true, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        int stored = 0;
        while (rig.set(map, stored, noise(stored), 0)) {
            stored++;
        }

        assertThat(stored).as("entries of 1 KB in 8 MiB").isGreaterThan(6000);
        assertThat(rig.device.length).isLessThanOrEqualTo(8 * MIB);
        assertThat(rig.disk.trouble()).isEqualTo("is full");
        assertThat(LongStream.range(0, stored)).allMatch(key -> Arrays.equals(rig.get(map, key), noise(key)));
        LongStream.range(0, 1000).forEach(key -> rig.set(map, key * 5, null, 0));
        rig.mover.step();
        rig.fill(map, -800, 0, DiskTierTest::noise);
    }

    @Test
    void cleaningKeepsUpWithOverwritesAtABoundedCost() {
        open(8, false, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        rig.fill(map, 0, 6000, DiskTierTest::noise);
        Random random = new Random(1);
        for (int i = 0; i < 30_000; i++) {
            long key = random.nextInt(6000);
            assertThat(rig.set(map, key, noise(key), 0)).isTrue();
        }

        Log.Stats stats = rig.disk.logStats();
        assertThat((double) stats.writtenBytes() / (stats.writtenBytes() - stats.cleanedBytes()))
                .isBetween(1.1, 4.0);
        assertThat(rig.contents(map))
                .hasSize(6000)
                .allSatisfy((key, value) -> assertThat(value.array()).isEqualTo(noise(key)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFullDiskEvictsTheColdestOfAll(boolean listened) {
        open(8, false, 0);
        GridMap map = rig.map("map", CACHE);
        Set<Long> evicted = new HashSet<>();
        if (listened) {
            rig.listener = (kind, key) ->
                    assertThat(kind != Effect.Kind.EVICTED || evicted.add(key)).isTrue();
        }
        rig.fill(map, 0, 20_000, DiskTierTest::noise);

        Set<Long> kept = rig.contents(map).keySet();
        assertThat(kept).hasSizeGreaterThan(5500).allMatch(key -> key > 8000);
        assertThat(kept).containsAll(LongStream.range(17_000, 20_000).boxed().toList());
        assertThat(evicted).hasSize(listened ? 20_000 - kept.size() : 0);
    }

    @Test
    void expiryReadsTheDiskOnlyForThoseWhoListen() {
        open(64, false, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        LongStream.range(0, 6000).forEach(key -> rig.set(map, key, text(key), key % 2 == 0 ? 1000 : 2000));
        rig.nowMillis += 1500;
        rig.expire();
        assertThat(map.entries()).isEqualTo(3000);
        assertThat(rig.device.reads).isZero();

        List<Long> expired = new ArrayList<>();
        rig.listener = (kind, key) -> expired.add(key);
        rig.nowMillis += 1000;
        rig.expire();

        assertThat(expired).hasSize(3000).doesNotHaveDuplicates().allMatch(key -> key % 2 == 1);
        assertThat(map.expirations()).isEqualTo(6000);
    }

    @Test
    void aCacheEntryIsAdmittedIfItWasReadOrHasComeBack() {
        open(64, true, 0);
        GridMap map = rig.map("map", CACHE);
        rig.fill(map, 10_000, 12_000, DiskTierTest::text);
        assertThat(rig.disk.logStats().entries()).isZero();
        for (long key = 0; key < 100; key++) {
            rig.fill(map, key, key + 1, DiskTierTest::text);
            rig.get(map, key);
        }
        rig.fill(map, 100, 200, DiskTierTest::text);
        rig.fill(map, 12_000, 15_000, DiskTierTest::text);
        rig.fill(map, 150, 200, DiskTierTest::text);
        rig.fill(map, 15_000, 20_000, DiskTierTest::text);

        Set<Long> kept = rig.contents(map).keySet();
        assertThat(LongStream.range(0, 100).filter(kept::contains).count())
                .as("read")
                .isGreaterThan(90);
        assertThat(LongStream.range(100, 150).filter(kept::contains).count())
                .as("written once")
                .isZero();
        assertThat(LongStream.range(150, 200).filter(kept::contains).count())
                .as("come back")
                .isGreaterThan(35);
        assertThat(map.evictions(EvictionCause.NOT_ADMITTED)).isGreaterThan(8000);
    }

    @Test
    void theDailyBudgetStopsOnlyWhatMayBeEvicted() {
        open(64, false, 24L * MIB);
        GridMap cache = rig.map("cache", CACHE);
        rig.fill(cache, 0, 5000, DiskTierTest::noise);
        assertThat(rig.disk.logStats().writtenBytes()).isBetween((long) MIB, MIB + (64L << 10));
        rig.nowMillis += 1_800_000;
        rig.fill(cache, 5000, 10_000, DiskTierTest::noise);
        assertThat(rig.disk.logStats().writtenBytes()).isBetween(MIB * 3L / 2, MIB * 3L / 2 + (64 << 10));

        GridMap kept = rig.map("kept", Eviction.NONE);
        rig.fill(kept, 0, 5000, DiskTierTest::noise);

        assertThat(rig.contents(kept)).hasSize(5000);
    }

    @Test
    void whileWritesFailACacheGoesOnAndOtherMapsAreRefused() {
        open(64, false, 0);
        rig.device.writeFails = () -> true;
        rig.fill(rig.map("cache", CACHE), 0, 5000, DiskTierTest::noise);
        GridMap kept = rig.map("kept", Eviction.NONE);
        int stored = 0;
        while (rig.set(kept, stored, noise(stored), 0)) {
            stored++;
        }
        assertThat(rig.disk.trouble()).contains("No space left");

        rig.device.writeFails = () -> false;
        rig.nowMillis += 1000;
        rig.mover.step();
        rig.fill(kept, stored, 5000, DiskTierTest::noise);

        assertThat(rig.contents(kept)).hasSize(5000);
    }

    @Test
    void aDamagedBlockFailsOnlyItsOwnEntriesWhichCanBeReplaced() {
        open(64, false, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        rig.fill(map, 0, 3000, DiskTierTest::noise);
        rig.device.flipBit(100);
        List<Long> damaged = new ArrayList<>();
        for (long key = 0; key < 3000; key++) {
            try {
                assertThat(rig.get(map, key)).isEqualTo(noise(key));
            } catch (DiskFault fault) {
                assertThat(fault).hasMessageContaining("bad checksum");
                damaged.add(key);
            }
        }
        assertThat(damaged).hasSize(4);
        try (DiskRig other = new DiskRig(Memory.DRAM, 8 * MIB, new DiskTier.Settings(8 * MIB, false, 0, false))) {
            assertThat(rig.copyTo(other)).isEqualTo(4);
        }

        rig.set(map, damaged.get(0), null, 0);
        damaged.stream().skip(1).forEach(key -> rig.set(map, key, text(key), 0));

        assertThat(rig.contents(map))
                .hasSize(2999)
                .containsEntry(damaged.get(1), ByteBuffer.wrap(text(damaged.get(1))));
    }

    @Test
    void aClearSparesLockedEntriesOnDisk() {
        open(64, false, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        rig.fill(map, 0, 5000, DiskTierTest::text);
        Holder holder = new Holder(new UUID(1, 1), 1);
        for (long key = 0; key < 40; key++) {
            rig.maps.shardOf(rig.keyOf(key).partition()).locks().lock(map, rig.keyOf(key), holder, key, -1, false);
        }

        rig.clear(map);

        assertThat(rig.contents(map).keySet()).hasSize(40).allMatch(key -> key < 40);
    }

    @Test
    void aShrinkingDiskMovesItsEntriesDownAndCutsItsFile() {
        open(16, false, 0);
        GridMap map = rig.map("map", Eviction.NONE);
        rig.fill(map, 0, 12_000, DiskTierTest::noise);
        LongStream.range(0, 12_000).filter(key -> key % 3 != 0).forEach(key -> rig.set(map, key, null, 0));

        Resize resize = new Resize(rig.maps, new LoneOwner(), rig.disk, 8 * MIB);
        for (int step = 0; resize.step() != Resize.State.DONE; step++) {
            rig.mover.step();
            assertThat(step).isLessThan(10_000);
        }

        assertThat(rig.device.length).isLessThanOrEqualTo(8 * MIB);
        assertThat(rig.contents(map))
                .hasSize(4000)
                .allSatisfy((key, value) -> assertThat(value.array()).isEqualTo(noise(key)));
    }

    @Test
    void anEntryRewrittenWhileItsBatchIsGatheredKeepsItsNewValue() {
        open(8, true, 0);
        GridMap kept = rig.map("kept", Eviction.NONE);
        GridMap cache = rig.map("cache", CACHE);
        for (int round = 0; round < 2; round++) { // From the second write on, a record keeps its size.
            rig.fill(kept, 0, 20, DiskTierTest::noise);
            rig.fill(cache, 0, 20, DiskTierTest::noise);
        }
        // These are too large for the disk, so one batch takes several laps and meets the small entries again.
        GridMap large = rig.map("large", Eviction.NONE);
        for (long key = 0; ; key++) {
            TestWrite write = TestWrite.of(rig.keyOf(key), asValue(DiskRig.noise(10_000, key)));
            if (rig.maps.shardOf(write.key().partition()).write(large, write, null) != Outcome.APPLIED) {
                break;
            }
        }
        int[] rewrites = {0};
        // Entries that are not admitted are dropped between the steps of gathering, where a worker could come in too.
        Mover.DropPolicy rewriter = new Mover.DropPolicy() {
            @Override
            public boolean mayDrop(Keyspace keyspace, int partition) {
                return keyspace == cache.keyspace();
            }

            @Override
            public boolean drop(Keyspace keyspace, int partition, EntryRecord entry) {
                rewrites[0]++;
                for (long key = 0; key < 20; key++) {
                    // The first write moves the record, and the second brings it back to its gathered address.
                    rig.set(kept, key, noise(-1), 0);
                    rig.set(kept, key, noise(key + 100L * rewrites[0]), 0);
                }
                return false;
            }
        };

        try (Mover mover = new Mover(rig.store, rig.store.shards(), rewriter)) {
            for (int step = 0; step < 100 && rig.disk.logStats().entries() == 0; step++) {
                mover.step();
            }
        }

        assertThat(rewrites[0]).isPositive();
        assertThat(LongStream.range(0, 20))
                .allMatch(key -> Arrays.equals(rig.get(kept, key), noise(key + 100L * rewrites[0])));
        assertThat(rig.disk.stats().hits()).isPositive();
    }

    private void open(int diskMib, boolean admissionControl, long dailyBytes) {
        rig = new DiskRig(
                Memory.DRAM, MIB, new DiskTier.Settings((long) diskMib * MIB, admissionControl, dailyBytes, true));
    }

    /** Two keys of one partition whose hashes have the same top 30 bits. */
    private long[] twins() {
        Map<Long, Long> seen = new HashMap<>();
        for (long key = 0; ; key++) {
            var view = rig.keyOf(key);
            Long twin = seen.put((view.hash(rig.store.hashSeed()) >>> 34) * DiskRig.PARTITIONS + view.partition(), key);
            if (twin != null) {
                return new long[] {twin, key};
            }
        }
    }

    private static byte[] noise(long key) {
        return DiskRig.noise(990, key);
    }

    private static byte[] text(long key) {
        byte[] value = noise(key);
        Arrays.fill(value, 200, value.length, (byte) 'x');
        return value;
    }
}
