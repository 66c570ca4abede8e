package io.filbert.persistence.log;

import static io.filbert.persistence.sim.LogContents.payload;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.filbert.persistence.sim.LogContents;
import io.filbert.persistence.sim.LogFuzzing;
import io.filbert.persistence.sim.SimDisk;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogTest {
    private static final int SEGMENT_BYTES = 1024;
    private static final byte[] STATE = {4, 5, 6};

    private final SimDisk disk = new SimDisk(1, 128);
    private final TreeMap<Long, ByteBuffer> frames = new TreeMap<>();

    @Test
    void packsFramesAndBeginsASectorOnlyAfterASync() {
        Log log = open(disk);
        long first = log.append(payload(1, 5));
        assertThat(log.append(payload(2, 0))).isEqualTo(first + 32);
        assertThat(log.append(payload(3, 8))).isEqualTo(first + 56);
        log.sync();
        long end = log.end();
        assertThat(log.append(payload(4, 8))).isEqualTo((end + 127) / 128 * 128);

        long syncs = disk.syncCount();
        log.sync();
        log.sync();
        assertThat(disk.syncCount()).isEqualTo(syncs + 1);
    }

    @Test
    void readsFromAFrameOrFromAnEarlierEnd() {
        Log log = open(disk);
        TreeMap<Long, Long> endsBefore = new TreeMap<>();
        for (int i = 0; i < 40; i++) {
            long end = log.end();
            fill(log, 1);
            endsBefore.put(frames.lastKey(), end);
        }
        endsBefore.forEach((address, end) -> {
            for (long from : List.of(address, end)) {
                LogContents found = new LogContents();
                log.read(from, found);
                assertThat(found.frames).isEqualTo(frames.tailMap(address));
                assertThat(found.damage).isEmpty();
            }
        });
    }

    @ParameterizedTest(name = "closed: {0}")
    @ValueSource(booleans = {true, false})
    void aFlippedBitAnywhereIsHarmlessOrReported(boolean closed) {
        Log log = open(disk);
        fill(log, 20);
        log.saveState(STATE);
        log.sync();
        long lastSynced = frames.lastKey();
        if (closed) {
            log.close();
        } else {
            // This frame tells of the sync. It alone may pass for a torn tail.
            frames.put(log.append(payload(0, 9)), payload(0, 9));
        }
        int reports = 0;
        for (String name : disk.list()) {
            for (int at = 0; at < disk.contents(name).length; at++) {
                SimDisk damaged = disk.copy(1);
                damaged.flipBit(name, 8L * at + at % 8);
                Log opened = open(damaged);
                LogContents found = LogContents.of(opened);
                assertThat(frames).containsAllEntriesOf(found.frames);
                assertThat(found.frames.size()).isGreaterThanOrEqualTo(frames.size() - 1);
                assertThat(frames.headMap(lastSynced, true).keySet())
                        .allMatch(address -> found.frames.containsKey(address) || found.reportsLossOf(address));
                assertThat(found.damage.values()).allMatch(what -> what.startsWith("/sim/" + name + " is damaged"));
                assertThat(found.damage).hasSizeLessThanOrEqualTo(frames.size() - found.frames.size());
                assertThat(opened.loadState()).isEqualTo(STATE);
                reports += found.damage.size();
            }
        }
        assertThat(reports).isGreaterThan(20 * FrameFormat.HEADER_BYTES);
    }

    @ParameterizedTest(name = "closed: {0}")
    @ValueSource(booleans = {true, false})
    void anUnreadableSectorIsHarmlessOrReportedButNeverATornTail(boolean closed) {
        Log log = open(disk);
        fill(log, 20);
        log.saveState(STATE);
        log.sync();
        if (closed) {
            log.close();
        }
        for (String name : disk.list()) {
            for (int at = 0; at < disk.contents(name).length; at += disk.sectorBytes()) {
                SimDisk damaged = disk.copy(1);
                damaged.spoilSector(name, at);
                TreeMap<Long, ByteBuffer> written = new TreeMap<>(frames);
                for (int start = 0; start < 2; start++) {
                    try (Log opened = open(damaged)) {
                        LogContents found = LogContents.of(opened);
                        assertThat(written).containsAllEntriesOf(found.frames);
                        assertThat(found.frames.size()).isGreaterThanOrEqualTo(written.size() - 3);
                        assertThat(written.keySet())
                                .allMatch(address -> found.frames.containsKey(address) || found.reportsLossOf(address));
                        assertThat(found.damage.values()).allMatch(what -> what.startsWith("/sim/" + name));
                        assertThat(opened.loadState()).isEqualTo(STATE);
                        written.put(opened.append(payload(start, 9)), payload(start, 9));
                    }
                }
            }
        }
    }

    @Test
    void aMissingOrShortSegmentIsDamage() {
        Log log = open(disk);
        fill(log, 40);
        log.sync();
        for (String name : segments(disk)) {
            SimDisk without = disk.copy(1);
            without.delete(name);
            assertThat(LogContents.of(open(without)).damage.values())
                    .singleElement()
                    .asString()
                    .contains(name + " is missing");

            SimDisk cut = disk.copy(1);
            cut.put(name, Arrays.copyOf(disk.contents(name), 70));
            assertThat(LogContents.of(open(cut)).damage.values())
                    .singleElement()
                    .asString()
                    .contains(name);
        }
    }

    @Test
    void keepsDamagedAndUnknownFiles() {
        try (Log log = open(disk)) {
            fill(log, 30);
        }
        String name = segments(disk).get(0);
        disk.flipBit(name, 8 * 70);
        byte[] damaged = disk.contents(name);
        List<String> unknown = List.of("notes.txt", "0000000000000001.log", "ffffffffffffffff.log", name + ".damaged");
        unknown.forEach(other -> disk.put(other, STATE));

        try (Log log = open(disk)) {
            assertThat(LogContents.of(log).damage).hasSize(1);
            fill(log, 30);
            log.sync();
            log.freeBefore(log.end());
        }
        assertThat(LogContents.of(open(disk)).damage).isEmpty();
        assertThat(disk.contents(name + ".damaged-2")).isEqualTo(damaged);
        assertThat(unknown).allSatisfy(other -> assertThat(disk.contents(other)).isEqualTo(STATE));
    }

    @Test
    void recyclesSegmentsAndNeverTakesTheirOldFrames() {
        Log log = open(disk);
        for (int round = 0; round < 100; round++) {
            // Equal sizes put each new frame where an old one lies.
            frames.put(log.append(payload(round, 104)), payload(round, 104));
            log.sync();
            log.freeBefore(frames.lastKey());
            assertThat(log.bytes()).isLessThan(4L * SEGMENT_BYTES);
            LogContents found = LogContents.of(open(disk.copy(1)));
            assertThat(found.frames).isEqualTo(frames.tailMap(log.start()));
            assertThat(found.damage).isEmpty();
        }
        assertThat(segments(disk)).hasSize(2);
    }

    @Test
    void aFullDiskLosesNothingAndTheReserveLetsItsUserClearUp() {
        disk.setCapacity(12_000);
        Log log = open(disk);
        log.saveState(STATE);
        assertThat(log.keepsReserve()).isTrue();
        assertThat(log.roomBytes()).isEqualTo(disk.usableBytes());
        fillUp(log);
        assertThat(log.roomBytes()).isLessThan(256);

        int before = frames.size();
        log.useReserve();
        assertThat(log.keepsReserve()).isFalse();
        fillUp(log);
        assertThat(frames.size()).isGreaterThan(before);
        for (byte i = 0; i < 3; i++) {
            log.saveState(new byte[] {i});
            fillUp(log);
        }
        log.sync();
        Log copy = open(disk.copy(1));
        assertThat(LogContents.of(copy).frames).isEqualTo(frames);
        assertThat(copy.loadState()).containsExactly(2);

        log.freeBefore(log.end());
        assertThat(log.keepsReserve()).isTrue();
        assertThat(log.append(payload(1, 2000))).isNotEqualTo(Log.FULL);
    }

    @Test
    void aFailedSyncIsNeverTriedAgain() {
        Log log = open(disk);
        fill(log, 1);
        log.append(payload(1, 1));
        disk.failSyncs(true);
        assertThatThrownBy(log::sync).isInstanceOf(UncheckedIOException.class).hasMessageContaining("/sim");
        disk.failSyncs(false);
        long ios = disk.ioCount();
        assertThatThrownBy(log::sync).isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(() -> log.append(payload(1, 1))).isInstanceOf(UncheckedIOException.class);
        log.close();
        assertThat(disk.ioCount()).isEqualTo(ios);
    }

    @Test
    void refusesANewerFormatInAnyFile() {
        closedWithState(disk, 1);
        for (String name : List.of("anchor", "state", segments(disk).get(1))) {
            SimDisk newer = disk.copy(1);
            byte[] bytes = newer.contents(name);
            ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            header.putShort(8, (short) 2).putInt(60, FileHeader.checksum(bytes, 60));
            newer.put(name, bytes);
            assertRefused(newer, "/sim/" + name + " is in format 2, and this release reads up to format 1");
        }
    }

    @Test
    void refusesAnotherPartitionCount() {
        Log.open(disk, 271, SEGMENT_BYTES, new SplittableRandom(1)).close();
        assertRefused(disk, "/sim/anchor was written with 271 partitions, and this member has 7");
    }

    @Test
    void refusesAFileOfAnotherDirectory() {
        closedWithState(disk, 1);
        SimDisk other = new SimDisk(2, 128);
        closedWithState(other, 2);
        for (String name : List.of("state", segments(other).get(0))) {
            SimDisk mixed = disk.copy(1);
            mixed.put(name, other.contents(name));
            assertRefused(mixed, "/sim/" + name + " belongs to another data directory");
        }
    }

    @Test
    void refusesALostAnchorOrState() {
        closedWithState(disk, 1);
        SimDisk broken = disk.copy(1);
        broken.put("state", new byte[256]);
        assertRefused(broken, "/sim/state is damaged in both of its copies");
        broken.put("anchor", new byte[5000]);
        assertRefused(broken, "/sim/anchor is damaged");
        broken.delete("anchor");
        assertRefused(broken, "/sim/anchor is missing");
    }

    @Test
    void takesRandomEditsOfItsFiles() {
        LogFuzzing fuzzing = new LogFuzzing();
        for (int seed = 0; seed < Integer.getInteger("filbert.log.seeds", 12) * 200; seed++) {
            fuzzing.run(payload(seed, 8 + seed % 40).array());
        }
    }

    private static void assertRefused(SimDisk disk, String message) {
        Map<String, ByteBuffer> before = files(disk);
        assertThatThrownBy(() -> open(disk))
                .isInstanceOf(PersistenceException.class)
                .hasMessageContaining(message);
        assertThat(files(disk)).isEqualTo(before);
    }

    private static Map<String, ByteBuffer> files(SimDisk disk) {
        Map<String, ByteBuffer> files = new TreeMap<>();
        disk.list().forEach(name -> files.put(name, ByteBuffer.wrap(disk.contents(name))));
        return files;
    }

    private void closedWithState(SimDisk target, long seed) {
        try (Log log = Log.open(target, 7, SEGMENT_BYTES, new SplittableRandom(seed))) {
            fill(log, 30);
            log.saveState(STATE);
        }
    }

    private void fill(Log log, int count) {
        for (int i = 0; i < count; i++) {
            ByteBuffer payload = payload(frames.size(), frames.size() * 37 % 150);
            frames.put(log.append(payload), payload);
            if (frames.size() % 3 == 0) {
                log.sync();
            }
        }
    }

    private void fillUp(Log log) {
        ByteBuffer payload = payload(frames.size(), 100);
        for (long address; (address = log.append(payload)) != Log.FULL; ) {
            frames.put(address, payload);
        }
    }

    private static List<String> segments(SimDisk disk) {
        return disk.list().stream().filter(Segment::isName).toList();
    }

    private static Log open(SimDisk disk) {
        return Log.open(disk, 7, SEGMENT_BYTES, new SplittableRandom(1));
    }
}
