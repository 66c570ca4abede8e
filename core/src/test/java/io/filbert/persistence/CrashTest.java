package io.filbert.persistence;

import static io.filbert.persistence.JournalRig.PARTITIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.Durability;
import io.filbert.cluster.port.ReplicaMark;
import io.filbert.map.DiskRig;
import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.lock.Holder;
import io.filbert.object.Effect;
import io.filbert.persistence.JournalRig.Machine;
import io.filbert.persistence.sim.SimDisk;
import io.filbert.store.record.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Crashes a member at every I/O of a seeded run, and then once more while it recovers. Each change has the next position,
 * so a recovered partition says by itself what it has to hold.
 */
class CrashTest {
    private static final int CHANGES = 500;
    private static final int KEYS = 40;
    private static final Holder HOLDER = new Holder(new UUID(1, 2), 3);

    @ParameterizedTest
    @CsvSource({"1, SYNCED, true", "2, SYNCED, false", "3, WRITTEN, false", "4, WRITTEN, true"})
    void eachPartitionComesBackAsItWasAtSomePointSinceItsLastAcknowledgement(
            long seed, Durability durability, boolean cutsPower) {
        Run whole = new Run(seed, 0, durability);
        whole.run();
        assertThat(whole.compactions).as("copies after the first").isGreaterThan(2 * PARTITIONS);
        for (int io = 1; io <= whole.machine.disk.ioCount(); io++) {
            Run run = new Run(seed, io, durability);
            SimDisk disk = run.machine.disk;
            disk.crashAtIo(io);
            Runnable crash = cutsPower ? disk::cutPower : disk::kill;
            untilCrash(run::run);
            crash.run();
            run.machine.shards = 1 + io % 3;
            disk.crashAtIo(1 + io % 13);
            untilCrash(() -> JournalRig.start(run.machine).close());
            crash.run();
            try (JournalRig after = JournalRig.start(run.machine)) {
                for (int partition = 0; partition < PARTITIONS; partition++) {
                    long position = after.restored.marks().get(partition).position();
                    boolean mayLose = cutsPower && durability == Durability.WRITTEN;
                    assertThat(position)
                            .as("position of %d after I/O %d", partition, io)
                            .isGreaterThanOrEqualTo(mayLose ? 0 : run.acknowledged[partition]);
                    assertThat(after.contents(partition))
                            .as("partition %d after I/O %d", partition, io)
                            .isEqualTo(whole.history.get((int) position).get(partition));
                }
            }
        }
    }

    private static void untilCrash(Runnable work) {
        try {
            work.run();
        } catch (SimDisk.Crash expected) {
            // The disk stays as it is.
        }
    }

    private static final class Run {
        final Machine machine;
        final long[] acknowledged = new long[PARTITIONS];

        /** By position. */
        final List<List<Set<String>>> history = new ArrayList<>();

        long compactions;
        private final Random random;
        private final boolean keepsHistory;

        /** {@code io} is that of the crash, or 0 for none. */
        Run(long seed, int io, Durability durability) {
            machine = new Machine(seed * 100_000 + io);
            machine.catalog.putAll(Map.of("plain", durability, "stats", durability));
            random = new Random(seed);
            keepsHistory = io == 0;
        }

        void run() {
            try (JournalRig life = JournalRig.start(machine)) {
                long[] tickets = new long[PARTITIONS];
                long[] positions = new long[PARTITIONS];
                history.add(life.contents());
                for (int position = 1; position <= CHANGES; position++) {
                    long[] before = IntStream.range(0, PARTITIONS)
                            .mapToLong(partition -> life.journal.partitions[partition].position)
                            .toArray();
                    for (int partition = 0; partition < PARTITIONS; partition++) {
                        life.journal.setPosition(partition, position);
                    }
                    change(life, position);
                    if (keepsHistory) {
                        history.add(life.contents());
                    }
                    for (int partition = 0; partition < PARTITIONS; partition++) {
                        if (life.journal.partitions[partition].position != before[partition]) {
                            tickets[partition] = life.journal.ticket(partition);
                            positions[partition] = position;
                        }
                    }
                    takeSteps(life.journal);
                    for (int partition = 0; partition < PARTITIONS; partition++) {
                        if (life.journal.isDone(partition, tickets[partition])) {
                            acknowledged[partition] = positions[partition];
                        }
                    }
                }
                compactions = life.journal.compactions();
                life.journal.stop(() -> {});
            }
        }

        private void takeSteps(Journal journal) {
            machine.timeOfDayMillis += 10;
            journal.compact();
            if (random.nextInt(4) == 0) {
                journal.write();
            }
            if (random.nextInt(30) == 0) {
                journal.sync();
            }
        }

        /** A change that is not admitted is simply left out. */
        private void change(JournalRig life, int position) {
            String name = random.nextBoolean() ? "plain" : "stats";
            GridMap map = life.map(name);
            int number = random.nextInt(KEYS);
            Key key = life.key(number);
            int partition = key.partition();
            MapShard shard = life.maps.shardOf(partition);
            int choice = random.nextInt(100);
            if (choice < 65) {
                life.trySet(
                        name,
                        number,
                        DiskRig.noise(random.nextInt(choice == 0 ? 5000 : 300), position),
                        choice < 15 ? 300 : 0,
                        0);
            } else if (choice < 78) {
                life.trySet(name, number, null, 0, 0);
            } else if (choice < 86) {
                shard.locks().lock(map, key, HOLDER, position, -1, false);
            } else if (choice < 91) {
                shard.locks().forceUnlock(map, key, HOLDER, position);
            } else if (choice < 95) {
                shard.expirer().step(any -> true);
            } else if (choice < 99) {
                shard.entries().clear(map, partition, choice == 95 ? Effect.Kind.DESTROYED : Effect.Kind.CLEARED, null);
            } else {
                shard.entries().replicator().drop(partition, 9);
                life.journal.mark(partition, new ReplicaMark(position, position, 0));
            }
        }
    }
}
