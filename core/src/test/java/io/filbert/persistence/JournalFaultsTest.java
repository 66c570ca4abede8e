package io.filbert.persistence;

import static io.filbert.persistence.JournalRig.PARTITIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.Durability;
import io.filbert.map.lock.Holder;
import io.filbert.map.lock.Locks;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.object.Replicator;
import io.filbert.persistence.JournalRig.Machine;
import io.filbert.store.Serialized;
import io.filbert.store.disk.OnDisk;
import io.filbert.store.record.Key;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A journal whose disk others fill, and one whose store loses entries without an effect. */
class JournalFaultsTest {
    private static final byte[] VALUE = Serialized.string("value");
    private static final Holder HOLDER = new Holder(new UUID(1, 2), 3);

    private final Machine machine = new Machine(1);
    private JournalRig life;

    @AfterEach
    void freeMemory() {
        life.close();
    }

    @Test
    void aReadOfAnIdleEntryAsksForNoSync() {
        life = JournalRig.start(machine);
        life.trySet("map", 1, VALUE, 0, 60_000);
        life.settle();
        long end = life.log.end();
        long syncs = machine.disk.syncCount();
        machine.timeOfDayMillis += 5000;

        life.get("map", 1);
        life.journal.write();

        assertThat(life.log.end()).isGreaterThan(end);
        assertThat(machine.disk.syncCount()).isEqualTo(syncs);
        assertAllAreAcknowledged();
    }

    @Test
    void readsLogNothingOnAFullDiskAndTheirTouchesFollowWhenThereIsRoom() {
        start(settings -> settings.segmentBytes = 64 << 10);
        life.fill("map", 0, 1000, 100);
        life.waiting(() -> life.trySet("idle", 1, VALUE, 0, 60_000));
        life.waiting(() -> life.trySet("brief", 1, VALUE, 1000, 0));
        Locks locks = life.maps.shardOf(life.key(1).partition()).locks();
        life.waiting(() -> locks.lock(life.map("locked"), life.key(1), HOLDER, 1, 1000, false));
        fillDiskAndRemoveUntilRefused(false);
        long end = life.log.end();

        for (int read = 0; read < 100; read++) {
            machine.timeOfDayMillis += 5000;
            assertThat(life.get("idle", 1)).isNotNull();
            assertThat(life.get("brief", 1)).isNull();
            assertThat(locks.isLocked(life.map("locked"), life.key(1))).isTrue();
            life.work();
        }
        assertThat(life.log.end()).isEqualTo(end);
        assertAllAreAcknowledged();

        machine.disk.setCapacity(10 << 20);
        life.settle();
        assertThat(locks.isLocked(life.map("locked"), life.key(1))).isFalse();
        life = life.crash();
        assertThat(life.get("idle", 1)).isNotNull();
        assertThat(life.get("brief", 1)).isNull();
    }

    @ParameterizedTest(name = "quota: {0}")
    @ValueSource(booleans = {false, true})
    void aClearFreesADiskThatTakesNoMoreRemovals(boolean quota) {
        start(settings -> settings.segmentBytes = 64 << 10);
        life.fill("map", 0, 4000, 100);
        life.fill("other", 0, 5, 10);
        fillDiskAndRemoveUntilRefused(quota);
        assertThat(life.set("map", 1, VALUE)).isEqualTo(Outcome.DISK_FULL);

        life.clear("map", Effect.Kind.CLEARED);
        life.settle();

        assertThat(life.log.keepsReserve()).isTrue();
        life.fill("map", 0, 100, 100);
        assertComesBack();
    }

    @Test
    void aRaisedQuotaIsNoticed() {
        start(settings -> settings.segmentBytes = 64 << 10);
        life.fill("map", 0, 1000, 100);
        fillDiskAndRemoveUntilRefused(true);
        machine.disk.setQuota(10 << 20);
        life.settle();
        life.fill("map", 0, 1000, 100);
        assertComesBack();
    }

    @Test
    void aBackupWithAFullDiskRefusesOnlyWhatItWouldLog() {
        start(settings -> settings.segmentBytes = 64 << 10);
        life.fill("map", 0, 1000, 100);
        Replicator.Copy copy = life.shard(0).replicator().copy(0, 0, 0, 9, 1 << 10);
        ByteBuffer effects = ByteBuffer.wrap(copy.effects, 0, copy.length);
        assertThat(life.journal.hasDiskFor(0, effects)).isTrue();
        fillDiskAndRemoveUntilRefused(false);
        assertThat(life.journal.hasDiskFor(0, effects)).isFalse();
        life.setDurability("map", Durability.NONE);
        assertThat(life.journal.hasDiskFor(0, effects)).isTrue();
    }

    @Test
    void aBatchWaitsForOnlyAFewSegmentsToBeDeleted() {
        life = JournalRig.start(machine);
        life.fill("map", 0, 4000, 100);
        life.clear("map", Effect.Kind.CLEARED);
        assertThat(machine.disk.list()).hasSizeGreaterThan(50);
        for (int step = 0; step < 100; step++) {
            int files = machine.disk.list().size();
            machine.timeOfDayMillis += 100;
            life.work();
            assertThat(files - machine.disk.list().size()).isLessThanOrEqualTo(BatchWriter.FREED_PER_BATCH);
        }
        assertThat(machine.disk.list()).hasSizeLessThan(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8, 9, 271})
    void theEndsOfAnObjectAreKeptForAnyNumberOfPartitions(int count) {
        life = JournalRig.start(machine);
        Survey.Ends ends = new Survey.Ends();
        for (int round = 1; round <= 2; round++) {
            for (int partition = count - 1; partition >= 0; partition--) {
                ends.noteEmptied(partition, 1000L * round + partition, 271);
            }
        }
        for (int partition = 0; partition < 271; partition++) {
            assertThat(ends.emptiedAt(partition)).isEqualTo(partition < count ? 2000 + partition : 0);
        }
    }

    @ParameterizedTest(name = "by a clear: {0}")
    @ValueSource(booleans = {false, true})
    void anEntryThatWentUnreadStaysRemovedOnceAClientHasRemovedIt(boolean clears) {
        start(settings -> settings.hasDiskTier = true);
        life.set("map", 1, VALUE);
        life.settle();
        int partition = life.key(1).partition();
        life.shard(partition).shard().remove(life.map("map").keyspace(), life.key(1));
        life.shard(partition).erasedUnread(life.map("map"), partition);

        if (clears) {
            life.clear("map", Effect.Kind.CLEARED);
        } else {
            assertThat(life.set("map", 1, null)).isEqualTo(Outcome.SKIPPED);
        }

        life = life.crash();
        assertThat(life.get("map", 1)).isNull();
    }

    @Test
    void aClearThatSparesLockedEntriesReadsTheDiskTierBeforeItRemovesAny() {
        start(settings -> {
            settings.hasDiskTier = true;
            settings.memoryBytes = 512 << 10;
        });
        life.fill("map", 0, 20_000, 60);
        for (int number = 0; number < 4000; number++) {
            Key key = life.key(number);
            if (key.partition() == 0) {
                life.waiting(() -> life.maps.shardOf(0).locks().lock(life.map("map"), key, HOLDER, 1, -1, false));
            }
        }
        long size = life.map("map").keyspace().size(0);

        boolean interrupted = life.fetching(() -> {
            try {
                life.shard(0).clear(life.map("map"), 0, Effect.Kind.CLEARED, null);
                return false;
            } catch (OnDisk onDisk) {
                if (life.map("map").keyspace().size(0) == size) {
                    throw onDisk;
                }
                onDisk.release();
                return true;
            }
        });

        assertThat(interrupted).isFalse();
        assertThat(life.map("map").keyspace().size(0)).isLessThan(size / 2);
        assertComesBack();
    }

    private void start(Consumer<Machine> settings) {
        settings.accept(machine);
        life = JournalRig.start(machine);
    }

    private void fillDiskAndRemoveUntilRefused(boolean quota) {
        life.settle();
        if (quota) {
            machine.disk.setQuota(machine.disk.usedBytes());
        } else {
            machine.disk.setCapacity(machine.disk.usedBytes());
        }
        life.settle();
        int key = 0;
        while (life.set("map", key, null) == Outcome.APPLIED) {
            key++;
            life.work();
            assertAllAreAcknowledged();
        }
        assertThat(life.set("map", key, null)).isEqualTo(Outcome.DISK_FULL);
    }

    private void assertAllAreAcknowledged() {
        assertThat(IntStream.range(0, PARTITIONS))
                .allMatch(partition -> life.journal.isDone(partition, life.journal.ticket(partition)));
    }

    private void assertComesBack() {
        List<Set<String>> before = life.contents();
        life = life.crash();
        assertThat(life.contents()).isEqualTo(before);
    }
}
