package io.filbert.persistence;

import static io.filbert.persistence.JournalRig.PARTITIONS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Restored;
import io.filbert.map.index.IndexSpec;
import io.filbert.map.lock.Holder;
import io.filbert.map.lock.Locks;
import io.filbert.object.Effect;
import io.filbert.object.Outcome;
import io.filbert.persistence.JournalRig.Machine;
import io.filbert.persistence.sim.StoredSample;
import io.filbert.store.Serialized;
import io.filbert.store.record.EntryMeta;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Opens the committed log of format 1, which has every kind of record. No later release may fail this test. */
class StoredRecordsTest {
    static final String SAMPLE = "format-1-records";

    private static final long WRITTEN_MILLIS = 1_800_000_000_000L;
    private static final byte[] OLD = Serialized.string("old");
    private static final byte[] NEW = Serialized.string("new");
    private static final Holder HOLDER = new Holder(new UUID(1, 2), 3);
    private static final IndexSpec INDEX = new IndexSpec(true, List.of("age", "name"));

    private final Machine machine = new Machine(1);

    @BeforeEach
    void unpack() {
        StoredSample.readOrWrite(SAMPLE, StoredRecordsTest::write).forEach(machine.disk::put);
    }

    @Test
    void theSampleHasEveryKindOfRecord() {
        Set<Integer> kinds = new TreeSet<>();
        RecordReader reader = new RecordReader(PARTITIONS);
        for (ByteBuffer frame : RecordFuzzing.framesOf(machine.disk)) {
            for (reader.wrap(frame); reader.nextSection(); ) {
                while (reader.nextRecord()) {
                    kinds.add(reader.kind);
                }
            }
        }
        // The reader takes the names in by itself.
        assertThat(kinds).containsExactly(2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
    }

    @Test
    void allThatItHoldsComesBack() {
        machine.timeOfDayMillis = WRITTEN_MILLIS + 20_000;
        try (JournalRig life = JournalRig.start(machine)) {
            assertThat(life.log.loadState()).containsExactly(1);
            assertThat(life.restored.from()).isEqualTo(Restored.From.CLEAN_STOP);
            assertThat(life.restored.damage()).isNull();
            assertThat(life.restored.marks().get(life.key(1).partition())).isEqualTo(new ReplicaMark(7, 301, 2));

            assertThat(Serialized.valueOf(life.get("map", 1))).isEqualTo(NEW);
            assertThat(life.get("map", 1).version()).isOne();
            assertThat(life.get("map", 2)).as("removed").isNull();
            assertThat(life.get("map", 3)).as("ended in the downtime").isNull();
            assertThat(life.map("map").indexSpecs()).containsExactly(INDEX);

            EntryMeta timed = life.maps
                    .shardOf(life.key(1).partition())
                    .peek(life.map("stats"), life.key(1))
                    .readMeta(new EntryMeta());
            assertThat(timed.ttlMillis).isEqualTo(100_000);
            assertThat(timed.maxIdleMillis).isEqualTo(60_000);
            assertThat(timed.ttlDeadline).isBetween(WRITTEN_MILLIS + 101_000, WRITTEN_MILLIS + 101_002);
            assertThat(timed.deadline).isBetween(WRITTEN_MILLIS + 66_000, WRITTEN_MILLIS + 66_002);
            assertThat(timed.createdMillis).isEqualTo(WRITTEN_MILLIS);
            assertThat(timed.updatedMillis).isEqualTo(WRITTEN_MILLIS + 1000);
            assertThat(timed.lastAccessMillis).isEqualTo(WRITTEN_MILLIS + 1000);
            assertThat(timed.hits).isEqualTo(3);

            for (String name : List.of("emptied", "dropped", "destroyed")) {
                assertThat(life.get(name, 1)).as(name).isNull();
            }
            assertThat(life.map("destroyed").indexSpecs()).isEmpty();
            assertThat(Serialized.valueOf(life.get("cleared", 1))).as("locked").isEqualTo(OLD);
            assertThat(IntStream.range(2, 12)).allMatch(key -> life.get("cleared", key) == null);

            assertThat(locksOf(life, 2).isLocked(life.map("cleared"), life.key(2)))
                    .isFalse();
            assertThat(locksOf(life, 2).unlock(life.map("cleared"), life.key(2), HOLDER, 6))
                    .as("an unlock that is sent again")
                    .isEqualTo(Outcome.APPLIED);
            assertThat(locksOf(life, 1).letsWrite(life.map("cleared"), life.key(1), HOLDER))
                    .isTrue();
            assertThat(locksOf(life, 1).isLocked(life.map("cleared"), life.key(1)))
                    .isTrue();
            machine.timeOfDayMillis = WRITTEN_MILLIS + 70_005;
            assertThat(locksOf(life, 1).isLocked(life.map("cleared"), life.key(1)))
                    .isFalse();
        }
    }

    private static Map<String, byte[]> write() {
        Machine machine = new Machine(1);
        machine.timeOfDayMillis = WRITTEN_MILLIS;
        JournalRig life = JournalRig.start(machine);
        int partition = life.key(1).partition();
        life.set("dropped", 1, OLD);
        life.shard(partition).replicator().drop(partition, 9);
        life.journal.mark(partition, new ReplicaMark(7, 300, 2));
        life.journal.write();

        for (String name : List.of("map", "cleared", "emptied", "destroyed")) {
            life.set(name, 1, OLD);
            life.set(name, 2, OLD);
        }
        life.fill("cleared", 3, 12, 4);
        life.journal.setPosition(partition, 301);
        life.set("map", 1, NEW);
        life.set("map", 2, null);
        life.trySet("map", 3, OLD, 10_000, 0);
        life.journal.write();

        life.maps.shardOf(0).indexes().add(life.map("map"), 0, INDEX);
        life.maps.shardOf(0).indexes().add(life.map("destroyed"), 0, INDEX);
        locksOf(life, 1).lock(life.map("cleared"), life.key(1), HOLDER, 4, 70_000, false);
        locksOf(life, 2).lock(life.map("cleared"), life.key(2), HOLDER, 5, -1, false);
        locksOf(life, 2).unlock(life.map("cleared"), life.key(2), HOLDER, 6);
        life.clear("cleared", Effect.Kind.CLEARED);
        life.clear("emptied", Effect.Kind.CLEARED);
        life.clear("destroyed", Effect.Kind.DESTROYED);
        life.journal.write();

        life.set("stats", 1, OLD);
        life.get("stats", 1);
        machine.timeOfDayMillis += 1000;
        life.get("stats", 1);
        life.trySet("stats", 1, NEW, 100_000, 60_000);
        machine.timeOfDayMillis += 5000;
        life.get("stats", 1);
        life.stop();
        return machine.disk.list().stream().collect(toMap(name -> name, machine.disk::contents));
    }

    private static Locks locksOf(JournalRig life, long key) {
        return life.maps.shardOf(life.key(key).partition()).locks();
    }
}
