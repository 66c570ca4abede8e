package io.filbert.map.eviction;

import static io.filbert.map.EvictionRig.CAPACITY_BYTES;
import static io.filbert.map.EvictionRig.PARTITIONS;
import static io.filbert.map.EvictionRig.evictions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.map.EvictionRig;
import io.filbert.map.GridMap;
import io.filbert.map.eviction.Eviction.Limit;
import io.filbert.map.eviction.Eviction.Policy;
import io.filbert.object.ObjectRefusedException;
import io.filbert.object.Outcome;
import io.filbert.object.Reclaimer;
import io.filbert.store.StoreRig.Memory;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class EvictionTest {
    private final EvictionRig member = new EvictionRig(Memory.DRAM);

    @AfterEach
    void close() {
        member.close();
    }

    @ParameterizedTest
    @CsvSource({"LRU, 400", "LFU, 400", "RANDOM, 400", "TINY_LFU, 400", "LRU, 1", "LFU, 1", "RANDOM, 2", "TINY_LFU, 3"})
    void perNodeHoldsExactlyItsSizeAndAlwaysTheLastWrite(Policy policy, int size) {
        GridMap map = member.map("a", policy, Limit.PER_NODE, size);
        for (int key = 0; key < 2000; key++) {
            member.set(map, key, 10);
            assertThat(map.entries()).isEqualTo(Math.min(key + 1, size));
            assertThat(member.get(map, key)).isTrue();
        }
        assertThat(map.evictions(EvictionCause.PER_NODE)).isEqualTo(2000 - size);
        assertThat(map.removes()).isZero();
    }

    @Test
    void racingWritersEvictNoMoreAndNoLessThanTheExcess() {
        GridMap map = member.map("a", Policy.LRU, Limit.PER_NODE, 400);
        CompletableFuture.allOf(IntStream.range(0, 4)
                        .mapToObj(thread -> CompletableFuture.runAsync(
                                () -> {
                                    Evictor worker = new Evictor(member.maps, member);
                                    for (int key = thread; key < 40_000; key += 4) {
                                        member.set(worker, map, key, 10);
                                    }
                                },
                                task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        assertThat(map.entries()).isEqualTo(400);
        assertThat(evictions(map)).isEqualTo(39_600);
    }

    @Test
    void perPartitionBoundsEachPartition() {
        GridMap map = member.map("a", Policy.LRU, Limit.PER_PARTITION, 5);
        member.fill(map, 0, 3000, 10);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            assertThat(map.keyspace().size(partition)).isEqualTo(5);
        }
        assertThat(map.evictions(EvictionCause.PER_PARTITION)).isEqualTo(3000 - 5 * PARTITIONS);
        assertThat(member.present(map, 0, 2500)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"USED_NATIVE_MEMORY_SIZE, 2", "USED_NATIVE_MEMORY_PERCENTAGE, 25", "USED_HEAP_SIZE, 2"})
    void aLimitOnUsedMemoryHoldsAfterEveryWrite(Limit limit, int size) {
        GridMap map = member.map("a", Policy.LRU, limit, size);
        Random random = new Random(1);
        for (int key = 0; key < 5000; key++) {
            member.set(map, key, key == 2500 ? 500_000 : random.nextInt(2000));
            assertThat(map.bytes()).isLessThanOrEqualTo(2 << 20);
        }
        assertThat(map.bytes()).isGreaterThan((2 << 20) - 10_000);

        long entries = map.entries();
        assertThatThrownBy(() -> member.set(map, -1, 2 << 20))
                .isInstanceOf(ObjectRefusedException.class)
                .hasMessageContaining("can never fit");
        assertThat(map.entries()).isEqualTo(entries);
    }

    @ParameterizedTest
    @CsvSource({"FREE_NATIVE_MEMORY_SIZE, 2", "FREE_NATIVE_MEMORY_PERCENTAGE, 25", "FREE_HEAP_PERCENTAGE, 25"})
    void aLimitOnFreeMemoryKeepsThatMuchFree(Limit limit, int size) {
        GridMap map = member.map("a", Policy.LRU, limit, size);
        member.fill(map, 0, 20_000, 500);
        member.upkeep();
        assertThat(member.store.unusedBytes()).isBetween(2L << 20, (2L << 20) + 100_000);
        assertThat(map.evictions(EvictionCause.FREE_MEMORY)).isEqualTo(20_000 - map.entries());
    }

    @Test
    void lruKeepsWhatWasUsedLast() {
        GridMap map = member.map("a", Policy.LRU, Limit.PER_NODE, 1000);
        member.fill(map, 0, 1000, 10);
        IntStream.range(0, 300).forEach(key -> member.get(map, key));
        member.fill(map, 1000, 1500, 10);
        assertThat(member.present(map, 0, 300)).hasSize(300);
        assertThat(member.present(map, 300, 700)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"LFU", "TINY_LFU"})
    void frequentEntriesOutstayAScan(Policy policy) {
        GridMap map = member.map("a", policy, Limit.PER_NODE, 1000);
        member.fill(map, 0, 1000, 10);
        IntStream.range(0, 5 * 500).forEach(i -> member.get(map, i % 500));
        member.fill(map, 1000, 4000, 10);
        assertThat(member.present(map, 0, 500)).hasSize(500);
    }

    @Test
    void tinyLfuServesALoopAndThenFollowsANewOne() {
        GridMap map = member.map("a", Policy.TINY_LFU, Limit.PER_NODE, 1000);
        for (int firstKey : new int[] {0, 10_000}) {
            long hitsBefore = 0;
            for (int round = 0; round < 40; round++) {
                hitsBefore = map.hits();
                for (int key = firstKey; key < firstKey + 1500; key++) {
                    if (!member.get(map, key)) {
                        member.set(map, key, 10);
                    }
                }
                member.upkeep();
            }
            assertThat(map.hits() - hitsBefore)
                    .as("hits of 1500, where LRU has none")
                    .isGreaterThan(750);
        }
    }

    @ParameterizedTest
    @CsvSource({"DRAM, LRU", "PMEM, LFU", "DRAM, RANDOM", "PMEM, TINY_LFU"})
    void aFullMemberTakesAnyMixOfSizesAndLosesNothingElse(Memory memory, Policy policy) {
        try (EvictionRig full = new EvictionRig(memory)) {
            GridMap cache = full.unlimited("cache", policy);
            GridMap kept = full.unlimited("kept", Policy.NONE);
            full.fill(kept, 0, 1000, 1000);
            Random random = new Random(2);
            int key = 0;
            long fullestBytes = 0;
            for (int maxBytes : new int[] {1000, 3_000_000, 200, 50_000, 600}) {
                // One large victim leaves a gap for a while, so it is the fullest moment of the last size that counts.
                fullestBytes = 0;
                for (long written = 0; written < CAPACITY_BYTES; key++) {
                    int bytes = random.nextInt(maxBytes);
                    assertThat(full.set(cache, key, bytes)).isTrue();
                    written += bytes + 300;
                    fullestBytes = Math.max(fullestBytes, full.store.recordBytes() + full.store.indexBytes());
                }
                full.upkeep();
            }
            assertThat(cache.entries() + cache.evictions(EvictionCause.MEMORY_FULL))
                    .isEqualTo(key);
            assertThat(full.present(kept, 0, 1000)).hasSize(1000);
            assertThat(fullestBytes).isGreaterThan(CAPACITY_BYTES * 85L / 100);
        }
    }

    @Test
    void aMapWithoutAPolicyTakesTheRoomOfOthersAndIsThenRefused() {
        GridMap cache = member.unlimited("cache", Policy.LRU);
        GridMap kept = member.unlimited("kept", Policy.NONE);
        member.fill(cache, 0, 10_000, 1000);
        int stored = 0;
        while (member.set(kept, stored, 3000)) {
            stored++;
        }
        assertThat(kept.entries()).isEqualTo(stored).isGreaterThan(2400);
        assertThat(cache.entries()).isLessThan(10);
    }

    @Test
    void aValueThatCanNeverFitEvictsNothing() {
        GridMap cache = member.unlimited("cache", Policy.LRU);
        member.fill(member.unlimited("kept", Policy.NONE), 0, 4000, 1000);
        member.fill(cache, 0, 10_000, 1000);
        long entries = cache.entries();
        assertThat(member.set(cache, -1, CAPACITY_BYTES)).isFalse();
        assertThat(member.set(cache, -1, 5 << 20)).isFalse();
        member.upkeep();
        assertThat(cache.entries()).isGreaterThanOrEqualTo(entries - 64);
        assertThat(member.set(cache, -1, 3 << 20)).isTrue();
    }

    @Test
    void aWriteWaitsForEntriesThatMayNotGoYetAndIsRefusedInTheEnd() {
        GridMap cache = member.unlimited("cache", Policy.LRU);
        member.fill(cache, 0, 10_000, 1000);
        long entries = cache.entries();
        member.served = partition -> false;
        assertThat(member.set(cache, -1, 1 << 20)).isFalse();
        assertThat(cache.entries()).isEqualTo(entries);
    }

    @Test
    void backupsFollowTheirOwnerAndAreTrimmedWhenTheyTakeOver() {
        try (EvictionRig backup = new EvictionRig(Memory.DRAM)) {
            backup.own(partition -> false);
            GridMap copy = backup.map("a", Policy.LRU, Limit.PER_NODE, 400);
            GridMap map = member.map("a", Policy.LRU, Limit.PER_NODE, 2000);
            member.backup = backup;
            member.fill(map, 0, 3000, 10);
            member.replicate();
            backup.upkeep();
            assertThat(backup.present(copy, 0, 3000)).hasSize(2000).isEqualTo(member.present(map, 0, 3000));

            backup.own(partition -> true);
            backup.admission = Outcome.NOT_READY;
            backup.upkeep();
            assertThat(copy.entries()).as("while its own backups are behind").isEqualTo(2000);
            backup.admission = Outcome.APPLIED;
            backup.upkeep();
            assertThat(copy.entries()).isEqualTo(400);
        }
    }

    @Test
    void aMemberAsksForItsBackupsOnlyWhileTheyAreTheLargerShare() {
        GridMap map = member.unlimited("a", Policy.LRU);
        member.fill(map, 0, 10_000, 1000);
        member.maps.headroom().setReserve(() -> 1 << 20);
        member.own(partition -> partition % 2 == 0);
        member.upkeep();
        assertThat(member.maps.headroom().shortBytes()).isPositive();

        // The partitions that it has just evicted from are the backups now.
        member.own(partition -> partition % 2 == 1);
        member.upkeep();
        assertThat(member.maps.headroom().shortBytes()).isZero();
    }

    @Test
    void anOwnerEvictsOnlyWhereTheBackupIsShort() {
        GridMap map = member.unlimited("a", Policy.LRU);
        member.fill(map, 0, 3000, 1000);
        long inPartition = map.keyspace().size(7);
        member.backupIsShort = partition -> partition == 7;
        assertThat(member.evictor.makeRoomOnBackups(7, 1, 1 << 20)).isEqualTo(Reclaimer.Progress.NONE);
        assertThat(evictions(map)).isZero();

        assertThat(member.evictor.makeRoomOnBackups(7, 1, 20_000)).isEqualTo(Reclaimer.Progress.AWAITED);
        member.upkeep();
        assertThat(map.evictions(EvictionCause.BACKUP_FULL))
                .isBetween(20L, 30L)
                .isEqualTo(inPartition - map.keyspace().size(7));
    }
}
