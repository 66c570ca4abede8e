package io.filbert.persistence;

import static io.filbert.persistence.JournalRig.LANE_BYTES;
import static io.filbert.persistence.JournalRig.PARTITIONS;
import static io.filbert.persistence.JournalRig.SEGMENT_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.catalog.Durability;
import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Restored;
import io.filbert.map.DiskRig;
import io.filbert.map.MapShard;
import io.filbert.map.index.IndexSpec;
import io.filbert.map.lock.Holder;
import io.filbert.map.lock.Locks;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.object.Replicator;
import io.filbert.persistence.JournalRig.Machine;
import io.filbert.persistence.log.PersistenceException;
import io.filbert.store.Serialized;
import io.filbert.store.record.Key;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JournalTest {
    private static final byte[] VALUE = Serialized.string("value");
    private static final Holder HOLDER = new Holder(new UUID(1, 2), 3);
    private static final IndexSpec INDEX = new IndexSpec(true, List.of("age"));

    /** A key and a value of 100 bytes, as they are serialized. */
    private static final int ENTRY_BYTES = 16 + 112;

    private final Machine machine = new Machine(1);
    private JournalRig life = JournalRig.start(machine);

    @AfterEach
    void freeMemory() {
        life.close();
    }

    @Test
    void oneSyncServesABatchAndOnlyThenAreItsTicketsDone() {
        life.fill("map", 0, 20, 10);
        List<Integer> stored = new ArrayList<>();
        life.onStored = stored::add;
        long ticket = life.journal.ticket(0);
        long syncs = machine.disk.syncCount();
        assertThat(life.journal.isDone(0, ticket)).isFalse();

        life.journal.write();

        assertThat(life.journal.isDone(0, ticket)).isTrue();
        assertThat(stored).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
        assertThat(machine.disk.syncCount()).isEqualTo(syncs + 1);
    }

    @Test
    void aWrittenObjectNeedsNoSyncUnlessOneIsRequired() {
        life.setDurability("map", Durability.WRITTEN);
        life.set("map", 1, VALUE);
        int partition = life.key(1).partition();
        long syncs = machine.disk.syncCount();
        life.journal.write();
        assertThat(life.journal.isDone(partition, life.journal.ticket(partition)))
                .isTrue();
        assertThat(machine.disk.syncCount()).isEqualTo(syncs);

        life.journal.requireSync(partition);
        assertThat(life.journal.isDone(partition, life.journal.ticket(partition)))
                .isFalse();
        life.journal.write();
        assertThat(machine.disk.syncCount()).isEqualTo(syncs + 1);
    }

    @Test
    void aFailedSyncAcknowledgesNothing() {
        life.set("map", 1, VALUE);
        int partition = life.key(1).partition();
        machine.disk.failSyncs(true);
        assertThatThrownBy(life.journal::write).isInstanceOf(UncheckedIOException.class);
        machine.disk.failSyncs(false);
        assertThatThrownBy(life.journal::write).isInstanceOf(UncheckedIOException.class);
        assertThat(life.journal.isDone(partition, life.journal.ticket(partition)))
                .isFalse();
    }

    @Test
    void aFullLaneHoldsWritesUpButLosesNothingThatDoesNotAsk() {
        for (int key = 0; key < 500; key++) {
            int number = key;
            life.waiting(() -> life.trySet("map", number, VALUE, 1000, 0));
        }
        life.settle();
        int writes = 0;
        while (life.trySet("other", 1, VALUE, 0, 0) == Outcome.APPLIED) {
            writes++;
        }
        assertThat(writes).isBetween(10, LANE_BYTES / 32);

        machine.timeOfDayMillis += 2000;
        IntStream.range(0, 500).forEach(key -> assertThat(life.get("map", key)).isNull());
        int roomCalls = life.roomCalls;
        life.work();
        assertThat(life.roomCalls).isGreaterThan(roomCalls);
        assertThat(life.journal.arrayBytes).hasValue(0);
        life = life.crash();
        assertThat(life.map("map").entries()).isZero();
    }

    @Test
    void aValueFarLargerThanALaneComesBackAndARefusedOneDoesNot() {
        life.set("map", 1, DiskRig.noise(300_000, 1));
        life.work();
        assertThat(life.set("map", 2, DiskRig.noise(900_000, 2))).isEqualTo(Outcome.NEEDS_ROOM);
        life.set("map", 3, VALUE);
        assertComesBack();
        assertThat(life.map("map").entries()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void downtimeCountsAgainstLifetimesAndLeases(boolean compacted) {
        long start = machine.timeOfDayMillis;
        life.trySet("map", 1, VALUE, 10_000, 0);
        life.trySet("map", 2, VALUE, 100_000, 0);
        life.trySet("map", 3, VALUE, 0, 60_000);
        life.maps.shardOf(life.key(4).partition()).locks().lock(life.map("map"), life.key(4), HOLDER, 1, 70_000, false);
        machine.timeOfDayMillis += 5000;
        life.get("map", 3);
        if (compacted) {
            life.rewriteAll();
        }
        life.journal.write();
        machine.timeOfDayMillis = start + 64_000;

        life = life.crash();

        assertThat(life.get("map", 1)).isNull();
        assertThat(life.get("map", 2).words().deadline()).isBetween(start + 100_000, start + 100_002);
        MapShard idle = life.maps.shardOf(life.key(3).partition());
        assertThat(idle.peek(life.map("map"), life.key(3)).words().deadline())
                .isBetween(start + 65_000, start + 66_002);
        Locks locks = life.maps.shardOf(life.key(4).partition()).locks();
        assertThat(locks.isLocked(life.map("map"), life.key(4))).isTrue();
        machine.timeOfDayMillis = start + 70_005;
        assertThat(locks.isLocked(life.map("map"), life.key(4))).isFalse();
    }

    @Test
    void aClockThatWasSetBackLengthensNoLifetime() {
        life.trySet("map", 1, VALUE, 10_000, 0);
        life.journal.write();
        machine.timeOfDayMillis += 4000;
        life.set("map", 2, VALUE);
        life.journal.write();
        machine.timeOfDayMillis -= 3_600_000;
        life = life.crash();
        assertThat(life.get("map", 1).words().deadline() - machine.timeOfDayMillis)
                .isBetween(6000L, 6002L);
    }

    @Test
    void anEmptyMapKeepsItsIndexUntilItIsDestroyed() {
        life.maps.shardOf(0).indexes().add(life.map("map"), 0, INDEX);
        life = life.crash();
        assertThat(life.map("map").indexSpecs()).containsExactly(INDEX);
        life.rewriteAll();
        life = life.crash();
        assertThat(life.map("map").indexSpecs()).containsExactly(INDEX);

        // A member hears of a destroy only in the partitions that it holds, while all its copies name the index.
        life.shard(0).clear(life.map("map"), 0, Effect.Kind.DESTROYED, null);
        life = life.crash();
        assertThat(life.map("map").indexSpecs()).isEmpty();
    }

    @Test
    void aBackupLogsWhatItAppliesAndWhatAMergeAdds() {
        try (JournalRig owner = JournalRig.start(new Machine(2))) {
            owner.fill("stats", 0, 100, 50);
            owner.set("stats", 7, VALUE);
            owner.maps
                    .shardOf(owner.key(7).partition())
                    .locks()
                    .lock(owner.map("stats"), owner.key(7), HOLDER, 1, -1, false);
            for (int partition = 0; partition < PARTITIONS; partition++) {
                assertThat(life.shard(partition).replicator().apply(partition, copyOf(owner, partition), false))
                        .isTrue();
            }
            life = life.crash();
            assertThat(life.contents()).isEqualTo(owner.contents());

            owner.maps.addIndex(owner.map("stats"), INDEX);
            assertThat(life.shard(0).replicator().merge(0, copyOf(owner, 0), 1)).isEqualTo(Outcome.APPLIED);
            life = life.crash();
            assertThat(life.map("stats").indexSpecs()).containsExactly(INDEX);
        }
    }

    @Test
    void marksAndPositionsOutlastCompaction() {
        int partition = life.key(1).partition();
        life.journal.mark(partition, new ReplicaMark(7, 100, 2));
        life.journal.setPosition(partition, 101);
        life.set("map", 1, VALUE);
        life.journal.setPosition(partition, 102);
        life.rewriteAll();
        life = life.crash();
        assertThat(life.restored.marks().get(partition)).isEqualTo(new ReplicaMark(7, 101, 2));
        assertThat(life.restored.marks()).containsOnly(ReplicaMark.NONE, new ReplicaMark(7, 101, 2));
    }

    @Test
    void aCleanStopCountsOnceAndNeverCoversForACrash() {
        life.journal.mark(0, new ReplicaMark(1, 5, 0));
        assertThat(life.stop()).isTrue();
        life = JournalRig.start(machine);
        assertThat(life.restored.from()).isEqualTo(Restored.From.CLEAN_STOP);

        life = life.crash();
        assertThat(life.restored.from()).isEqualTo(Restored.From.CRASH);
        assertThat(life.stop()).isFalse();
        life = JournalRig.start(machine);
        assertThat(life.restored.from()).isEqualTo(Restored.From.CRASH);

        life.journal.mark(0, new ReplicaMark(2, 5, 0));
        assertThat(life.stop()).isTrue();
        life = JournalRig.start(machine);
    }

    @Test
    void theDiskTakesAtMostThreeTimesTheDataAlthoughWritersNeverRest() {
        int entries = 4000;
        Random random = new Random(1);
        life.fill("map", 0, entries, 100);
        long mostBytes = 0;
        for (int write = 0; write < 8 * entries; write++) {
            // Compaction gets a step only when a writer waits, which is all that it can count on.
            life.set("map", random.nextInt(entries), DiskRig.noise(100, write));
            if (write % 4 == 0) {
                life.journal.write();
            }
            mostBytes = Math.max(mostBytes, write % 16 == 0 ? machine.disk.usedBytes() : 0);
        }
        assertThat(mostBytes).isLessThan(3L * entries * ENTRY_BYTES + 8 * SEGMENT_BYTES);
        assertComesBack();

        life.clear("map", Effect.Kind.CLEARED);
        life.settle();
        assertThat(machine.disk.usedBytes()).isLessThan(8 * SEGMENT_BYTES);
        long compactions = life.journal.compactions();
        life.settle();
        assertThat(life.journal.compactions()).as("copies while idle").isEqualTo(compactions);
    }

    @Test
    void compactionComesToRestWithMoreLocksThanEntries() {
        for (int key = 0; key < 2000; key++) {
            Key locked = life.key(key);
            life.waiting(() ->
                    life.maps.shardOf(locked.partition()).locks().lock(life.map("map"), locked, HOLDER, 1, -1, false));
        }
        life.settle();
        assertComesBack();
    }

    @Test
    void aDiskThatTheDataFillsRefusesOnlyGrowth() {
        machine.disk.setCapacity(600_000);
        int entries = 0;
        while (life.set("map", entries, DiskRig.noise(100, entries)) == Outcome.APPLIED) {
            entries++;
        }
        assertThat(life.set("map", entries, DiskRig.noise(100, 0))).isEqualTo(Outcome.DISK_FULL);
        assertThat(entries * ENTRY_BYTES).isBetween(600_000 / 4, 600_000 / 2);
        life.setDurability("cache", Durability.NONE);
        assertThat(life.set("cache", 1, VALUE)).isEqualTo(Outcome.APPLIED);
        life.set("cache", 1, null);
        assertComesBack();

        for (int key = 0; key < entries / 2; key++) {
            assertThat(life.set("map", key, null)).isEqualTo(Outcome.APPLIED);
            life.work();
        }
        life.settle();
        life.fill("map", 0, entries / 3, 100);
        assertComesBack();
    }

    @Test
    void aDiskThatOthersFillStillTakesRemovalsAndRecovers() {
        life.fill("map", 0, 1000, 100);
        life.settle();
        machine.disk.setCapacity(machine.disk.usedBytes());
        life.settle();
        assertThat(life.set("map", 1, VALUE)).isEqualTo(Outcome.DISK_FULL);
        int removed = 0;
        while (life.set("map", removed, null) == Outcome.APPLIED) {
            int partition = life.key(removed++).partition();
            life.work();
            assertThat(life.journal.isDone(partition, life.journal.ticket(partition)))
                    .isTrue();
        }
        assertThat(removed).as("removals, of which each takes a sector").isGreaterThan(3);
        assertThat(life.get("map", 999)).isNotNull();

        machine.disk.setCapacity(10 << 20);
        life.settle();
        life.fill("map", 1000, 1100, 100);
        assertComesBack();
    }

    @Test
    void anObjectThatStopsBeingStoredLeavesNothingToComeBack() {
        life.fill("map", 0, 50, 10);
        life.setDurability("map", Durability.NONE);
        life.journal.write();
        life.set("map", 1, null);
        // The crash comes before the catalog's change is saved.
        machine.catalog.clear();
        life = life.crash();
        assertThat(life.map("map").entries()).isZero();

        life.fill("map", 0, 50, 10);
        // Here it comes after that, and before the journal has heard of it.
        machine.catalog.put("map", Durability.NONE);
        life = life.crash();
        assertThat(life.map("map").entries()).isZero();
        machine.catalog.clear();
        life = life.crash();
        assertThat(life.map("map").entries()).isZero();
    }

    @Test
    void anObjectThatBeginsToBeStoredIsWholeAfterACleanStop() {
        life.setDurability("map", Durability.NONE);
        long end = life.log.end();
        life.fill("map", 0, 500, 100);
        life.settle();
        assertThat(life.log.end()).isEqualTo(end);

        life.setDurability("map", Durability.SYNCED);
        List<Set<String>> before = life.contents();
        assertThat(life.stop()).isTrue();
        life = JournalRig.start(machine);
        assertThat(life.contents()).isEqualTo(before);
    }

    @Test
    void tooLittleMemoryIsRefusedWithNothingLost() {
        life.fill("map", 0, 3000, 100);
        List<Set<String>> before = life.contents();
        life.stop();
        machine.memoryBytes = 200 << 10;
        assertThatThrownBy(() -> JournalRig.start(machine))
                .isInstanceOf(PersistenceException.class)
                .hasMessageContainingAll("/sim", "native-memory.capacity");
        machine.memoryBytes = 1 << 20;
        life = JournalRig.start(machine);
        assertThat(life.contents()).isEqualTo(before);
        assertThat(life.restored.from()).isEqualTo(Restored.From.CLEAN_STOP);
    }

    /** A replay can pack the entries worse than they were. A member leaves a twentieth of its memory free for that. */
    @ParameterizedTest
    @CsvSource({"1, 1, true", "2, 1, false", "3, 40, true", "4, 40, false", "5, 600, true", "6, 600, false"})
    void aFullStoreFitsAgainWithTheReserve(int seed, int maxValueBytes, boolean compacted) {
        Random random = new Random(seed);
        for (int key = 0, refusals = 0; refusals < 200; key++) {
            refusals +=
                    life.set("map", key, DiskRig.noise(random.nextInt(maxValueBytes), key)) == Outcome.APPLIED ? 0 : 1;
            if (key % 3 == 2) {
                life.set("map", random.nextInt(key), null);
            }
        }
        if (compacted) {
            life.rewriteAll();
        }
        machine.memoryBytes += machine.memoryBytes / 20 & -4096;
        assertComesBack();
    }

    /** As from one queue to another. The second shard's loader must not use memory before the first has given it up. */
    @Test
    void dataThatHasMovedBetweenShardsFitsAgain() {
        Map<Integer, List<Integer>> keysByShard = IntStream.range(0, 20_000)
                .boxed()
                .collect(Collectors.groupingBy(
                        key -> life.shard(life.key(key).partition()).shard().number()));
        byte[] value = DiskRig.noise(200, 1);
        for (int i = 0; i < 3400; i++) {
            assertThat(life.set("map", keysByShard.get(1).get(i), value)).isEqualTo(Outcome.APPLIED);
        }
        life.maps.shardOf(0).indexes().add(life.map("map"), 0, INDEX);
        life.rewriteAll();
        for (int i = 0; i < 1200; i++) {
            life.set("map", keysByShard.get(1).get(i), null);
            assertThat(life.set("map", keysByShard.get(0).get(i), value)).isEqualTo(Outcome.APPLIED);
        }
        assertComesBack();
        assertThat(life.map("map").indexSpecs()).containsExactly(INDEX);
    }

    @Test
    void whatWasClearedNeedsNoMemory() {
        life.fill("map", 0, 3000, 100);
        life.clear("map", Effect.Kind.CLEARED);
        life.fill("map", 0, 10, 100);
        machine.memoryBytes = 100 << 10;
        assertComesBack();
    }

    @Test
    void entriesComeBackIntoTheDiskTierAndAreCopiedFromThere() {
        life.close();
        machine.disk.kill();
        machine.hasDiskTier = true;
        machine.memoryBytes = 256 << 10;
        life = JournalRig.start(machine);
        life.fill("map", 0, 5000, 200);
        life.fill("map", 0, 1000, 150);
        IntStream.range(1000, 1500).forEach(key -> life.set("map", key, null));
        assertComesBack();
        life.rewriteAll();
        assertThat(life.journal.compactor.hasRewrites()).isFalse();
        assertComesBack();
        assertThat(life.map("map").entries()).isEqualTo(4500);
    }

    @Test
    void aCopyThatLacksAnUnreadableEntryFreesNothing() {
        life.close();
        machine.disk.kill();
        machine.hasDiskTier = true;
        machine.memoryBytes = 256 << 10;
        life = JournalRig.start(machine);
        life.fill("map", 0, 5000, 200);
        life.settle();
        List<Set<String>> before = life.contents();
        long copies = life.journal.compactions();
        life.device.readFails = () -> true;

        life.rewriteAll();

        assertThat(life.journal.compactions()).isEqualTo(copies);
        assertThat(life.stop()).isFalse();
        life = JournalRig.start(machine);
        assertThat(life.contents()).isEqualTo(before);
    }

    @Test
    void damageMakesSuspectWhatHasNoLaterCopyAndStaysNameable() {
        life.fill("map", 0, 100, 100);
        life.journal.compactor.rewrite(3);
        life.settle();
        Set<String> whole = life.contents(3);
        life.stop();
        String damaged = segments().get(0);
        machine.disk.flipBit(damaged, 8 * 2000);

        for (int start = 0; start < 2; start++) {
            life = JournalRig.start(machine);
            assertThat(life.restored.marks()).extracting(ReplicaMark::position).containsExactly(-1L, -1L, -1L, 0L, -1L);
            assertThat(life.restored.damage()).contains(damaged);
            assertThat(life.contents(3)).isEqualTo(whole);
            assertThat(life.map("map").entries()).isBetween(50L, 99L);
            life.rewriteAll();
            life.stop();
        }
        assertThat(segments()).doesNotContain(damaged);
        assertThat(machine.disk.list()).anyMatch(name -> name.startsWith(damaged));

        life = JournalRig.start(machine);
        IntStream.range(0, PARTITIONS).forEach(partition -> life.journal.mark(partition, ReplicaMark.NONE));
        life.journal.requireSync(0);
        life = life.crash();
        assertThat(life.restored.damage()).isNull();
    }

    @Test
    void aLogWithoutItsStateIsRefused() {
        life.set("map", 1, VALUE);
        life.stop();
        machine.disk.delete("state");
        assertThatThrownBy(() -> JournalRig.start(machine))
                .isInstanceOf(PersistenceException.class)
                .hasMessageContainingAll("/sim", "'state'");
        life = JournalRig.start(new Machine(2));
    }

    @Test
    void aStateWithoutItsLogIsDamage() {
        life.set("map", 1, VALUE);
        life.stop();
        segments().forEach(machine.disk::delete);
        life = JournalRig.start(machine);
        assertThat(life.restored.marks()).extracting(ReplicaMark::position).containsOnly(ReplicaMark.SUSPECT);
        assertThat(life.restored.damage()).contains("missing");
    }

    @Test
    void anyFrameIsLoadedOrRefusedByName() throws IOException {
        RecordFuzzing fuzzing = new RecordFuzzing();
        List<byte[]> seeds = RecordFuzzing.seeds();
        assertThat(seeds).allMatch(fuzzing::run);
        for (File found : Objects.requireNonNullElse(new File("src/test/fuzz/RECORDS").listFiles(), new File[0])) {
            fuzzing.run(Files.readAllBytes(found.toPath()));
        }
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 1500; round++) {
            byte[] frame = seeds.get(seeds.size() - 1).clone();
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                int at = random.nextInt(frame.length);
                frame[at] = (byte) (random.nextBoolean() ? random.nextInt() : frame[at] ^ 1 << random.nextInt(8));
            }
            refused +=
                    fuzzing.run(round % 10 == 0 ? Arrays.copyOf(frame, random.nextInt(frame.length)) : frame) ? 0 : 1;
        }
        assertThat(refused).isBetween(300, 1400);
    }

    private void assertComesBack() {
        List<Set<String>> before = life.contents();
        life = life.crash();
        assertThat(life.contents()).isEqualTo(before);
    }

    private List<String> segments() {
        return machine.disk.list().stream()
                .filter(name -> name.endsWith(".log"))
                .sorted()
                .toList();
    }

    private static ByteBuffer copyOf(JournalRig from, int partition) {
        Replicator.Copy copy = from.shard(partition).replicator().copy(partition, 0, 0, 9, 1 << 20);
        return ByteBuffer.wrap(copy.effects, 0, copy.length);
    }
}
