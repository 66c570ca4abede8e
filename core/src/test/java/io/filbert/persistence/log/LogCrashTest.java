package io.filbert.persistence.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.persistence.sim.LogContents;
import io.filbert.persistence.sim.SimDisk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** After a crash at any I/O, a log is a prefix of what was appended, has all that was synced, and reports no damage. */
class LogCrashTest {
    private static final int SEEDS = Integer.getInteger("filbert.log.seeds", 12);

    @Test
    void survivesACrashAtEachIo() {
        for (long seed = 0; seed < SEEDS; seed++) {
            boolean crashed = true;
            for (int io = 1; crashed; io++) {
                Run run = new Run(seed, io);
                crashed = run.live(io, 60);
                // The next lives crash early, which is often within the open.
                for (int life = 0; life < 3; life++) {
                    run.live(1 + run.faults.nextInt(life == 0 ? 12 : 30), 10);
                }
                run.live(Integer.MAX_VALUE, 0);
            }
        }
    }

    @Test
    void survivesManyCrashesInARow() {
        for (long seed = 0; seed < 5L * SEEDS; seed++) {
            Run run = new Run(seed, 0);
            for (int life = 0; life < 60; life++) {
                run.live(1 + run.faults.nextInt(120), 60);
            }
        }
    }

    /** One directory through several processes, and what its user may expect of it. */
    private static final class Run {
        final SplittableRandom faults;
        private final SplittableRandom work;
        private final SimDisk disk;
        private final String name;

        private final TreeMap<Long, ByteBuffer> frames = new TreeMap<>();
        private ByteBuffer beingAppended;
        private long syncedBelow;
        private long freedBelow;
        private final List<byte[]> states = new ArrayList<>();
        private UUID id;

        Run(long seed, int variant) {
            name = "seed " + seed + ", variant " + variant;
            work = new SplittableRandom(seed);
            faults = new SplittableRandom(seed * 7919 + variant);
            disk = new SimDisk(faults.nextLong(), 128);
            if (seed % 3 == 2) {
                disk.setCapacity(11_000);
            }
            states.add(null);
        }

        /** Returns whether the process crashed before it had closed the log. */
        boolean live(int crashAt, int steps) {
            disk.crashAtIo(crashAt);
            try {
                Log log = Log.open(disk, 7, 1024, faults);
                check(log);
                for (int i = 0; i < steps; i++) {
                    step(log);
                }
                log.close();
                syncedBelow = log.end();
            } catch (SimDisk.Crash expected) {
                // The next life checks what is left.
            }
            boolean crashed = disk.hasCrashed();
            if (faults.nextInt(3) == 0) {
                disk.kill();
            } else {
                disk.cutPower();
            }
            return crashed;
        }

        private void step(Log log) {
            int choice = work.nextInt(20);
            if (choice < 12) {
                append(log, work.nextInt(12) == 0 ? work.nextInt(1500) : work.nextInt(120));
            } else if (choice < 16) {
                log.sync();
                syncedBelow = log.end();
            } else if (choice < 18) {
                freedBelow = Math.max(freedBelow, syncedBelow - work.nextInt(1500));
                log.freeBefore(freedBelow);
            } else if (choice == 18) {
                byte[] state = LogContents.payload(work.nextLong(), 40).array();
                states.add(state);
                log.saveState(state);
                states.subList(0, states.size() - 1).clear();
            }
        }

        private void append(Log log, int bytes) {
            beingAppended = LogContents.payload(work.nextLong(), bytes);
            long end = log.end();
            long address =
                    log.append(beingAppended.slice(0, bytes / 3), beingAppended.slice(bytes / 3, bytes - bytes / 3));
            if (address != Log.FULL) {
                assertThat(address).isGreaterThanOrEqualTo(end);
                frames.put(address, beingAppended);
            }
            beingAppended = null;
            if (address == Log.FULL) {
                log.useReserve();
            }
        }

        private void check(Log log) {
            LogContents found = LogContents.of(log);
            assertThat(found.damage).as(name).isEmpty();
            if (!found.frames.isEmpty()
                    && !frames.containsKey(found.frames.lastKey())
                    && found.frames.lastEntry().getValue().equals(beingAppended)) {
                frames.put(found.frames.lastKey(), beingAppended);
            }
            beingAppended = null;
            assertThat(log.end()).as(name).isGreaterThanOrEqualTo(syncedBelow);
            assertThat(frames.subMap(freedBelow, Math.max(freedBelow, log.start())))
                    .as(name)
                    .isEmpty();
            frames.tailMap(log.end()).clear();
            frames.headMap(log.start()).clear();
            assertThat(found.frames).as(name).isEqualTo(frames);
            // What a process has once read must never go missing.
            syncedBelow = log.end();

            byte[] state = log.loadState();
            assertThat(state).as(name).isIn(states);
            states.clear();
            states.add(state);
            id = id == null ? log.directoryId() : id;
            assertThat(log.directoryId()).isEqualTo(id);
        }
    }
}
