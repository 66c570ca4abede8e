package io.filbert.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.persistence.JournalRig.Machine;
import io.filbert.persistence.log.Log;
import io.filbert.persistence.log.PersistenceException;
import io.filbert.persistence.sim.LogContents;
import io.filbert.persistence.sim.SimDisk;
import io.filbert.persistence.sim.StoredSample;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The target RECORDS of {@code bin/fuzz}. It takes an input as a frame whose checksums are right. A member has to refuse it by name, or else load it, and then get
 * the same entries back from its own copies.
 */
public final class RecordFuzzing {
    private static RecordFuzzing running;

    private final SimDisk fresh;

    RecordFuzzing() {
        Machine machine = new Machine(1);
        JournalRig.start(machine).stop();
        fresh = machine.disk;
    }

    public static void fuzzerInitialize() throws IOException {
        running = new RecordFuzzing();
        List<byte[]> seeds = seeds();
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(Path.of(System.getProperty("fuzz.corpus"), "seed-" + i), seeds.get(i));
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        running.run(input);
    }

    /** Each frame of the committed sample, and all of them as one. */
    static List<byte[]> seeds() {
        SimDisk disk = new SimDisk(1);
        StoredSample.read(StoredRecordsTest.SAMPLE).forEach(disk::put);
        List<byte[]> seeds = new ArrayList<>();
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (ByteBuffer frame : framesOf(disk)) {
            byte[] bytes = new byte[frame.remaining()];
            frame.get(bytes);
            seeds.add(bytes);
            all.writeBytes(bytes);
        }
        seeds.add(all.toByteArray());
        return seeds;
    }

    /** Returns whether it was loaded. */
    boolean run(byte[] input) {
        Machine machine = new Machine(1);
        machine.disk = fresh.copy(1);
        try (Log log = open(machine.disk)) {
            log.append(ByteBuffer.wrap(input));
        }
        List<Set<String>> loaded;
        try (JournalRig life = JournalRig.start(machine)) {
            life.rewriteAll();
            loaded = life.contents();
            life.journal.stop(() -> {});
            life.log.close();
        } catch (PersistenceException refusal) {
            assertThat(refusal).hasMessageContaining("/sim");
            return false;
        }
        try (JournalRig life = JournalRig.start(machine)) {
            assertThat(life.contents()).isEqualTo(loaded);
        }
        return true;
    }

    static Collection<ByteBuffer> framesOf(SimDisk disk) {
        try (Log log = open(disk)) {
            return LogContents.of(log).frames.values();
        }
    }

    private static Log open(SimDisk disk) {
        return Log.open(disk, JournalRig.PARTITIONS, JournalRig.SEGMENT_BYTES, new SplittableRandom(1));
    }
}
