package io.filbert.persistence.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.persistence.log.Log;
import io.filbert.persistence.log.PersistenceException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * Takes an input as edits to the files of a closed log, and then opens, reads and extends that log. An edit may mend a
 * checksum, so that the fuzzer reaches the code behind it. Unless one did, each frame is read as written or reported lost.
 */
public final class LogFuzzing {
    private static final int SEGMENT_BYTES = 1024;
    private static final int EDIT_BYTES = 8;

    private final SimDisk original = new SimDisk(1, 128);
    private final TreeMap<Long, ByteBuffer> frames = new TreeMap<>();
    private final byte[] salt;

    public LogFuzzing() {
        try (Log log = open(original)) {
            for (int i = 0; i < 24; i++) {
                ByteBuffer payload = LogContents.payload(i, i * i % 200);
                frames.put(log.append(payload), payload);
                if (i % 3 == 0) {
                    log.sync();
                }
            }
            log.saveState(new byte[] {1, 2, 3});
        }
        salt = Arrays.copyOfRange(original.contents("anchor"), 32, 40);
    }

    public void run(byte[] input) {
        SimDisk disk = original.copy(1);
        boolean forged = false;
        for (ByteBuffer in = ByteBuffer.wrap(input); in.remaining() >= EDIT_BYTES; ) {
            forged |= edit(disk, in.get() & 7, in.get() & 0xff, in.getChar(), in.getInt());
        }
        Log log;
        try {
            log = open(disk);
        } catch (PersistenceException e) {
            assertThat(e).hasMessageContaining("/sim/");
            return;
        }
        LogContents contents = LogContents.of(log);
        if (!forged) {
            assertThat(frames).containsAllEntriesOf(contents.frames.isEmpty() ? frames : contents.frames);
            assertThat(frames.keySet()).allMatch(at -> contents.frames.containsKey(at) || contents.reportsLossOf(at));
            assertThat(log.loadState()).isIn(null, new byte[] {1, 2, 3});
        }
        long address = log.append(LogContents.payload(0, 50));
        log.close();
        try (Log again = open(disk)) {
            assertThat(LogContents.of(again).frames).containsEntry(address, LogContents.payload(0, 50));
        }
    }

    /** Returns whether it mended a checksum. */
    private boolean edit(SimDisk disk, int kind, int fileIndex, int place, int value) {
        List<String> names = disk.list();
        String name = names.get(fileIndex % names.size());
        byte[] bytes = disk.contents(name);
        if (bytes.length < 64) {
            return false;
        }
        ByteBuffer file = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int at = place % (bytes.length - 3);
        switch (kind) {
            case 0 -> file.putInt(at, value);
            case 1 -> Arrays.fill(bytes, at, Math.min(bytes.length, at + (value & 511)), (byte) 0);
            case 2 -> bytes = Arrays.copyOf(bytes, place % (2 * bytes.length));
            case 3 -> {
                byte[] other = disk.contents(names.get((value >>> 24) % names.size()));
                int from = (value & 0xfff8) % Math.max(1, other.length);
                int count = Math.min(value >> 16 & 0xff, Math.min(other.length - from, bytes.length - at));
                System.arraycopy(other, from, bytes, at & -8, count);
            }
            case 4 -> {
                if (name.endsWith(".log")) {
                    disk.delete(name);
                }
                return false;
            }
            case 5 -> file.putInt(8 + place % 13 * 4, value).putInt(60, checksum(file.slice(0, 60)));
            default -> {
                if (!name.endsWith(".log")) {
                    return false;
                }
                forgeFrame(file, Long.parseLong(name.substring(0, 16), 16), place, value);
            }
        }
        disk.put(name, bytes);
        return kind >= 5;
    }

    private void forgeFrame(ByteBuffer file, long start, int place, int value) {
        Long address = frames.ceilingKey(start + place / 4 % SEGMENT_BYTES);
        if (address == null || address - start + 24 > file.capacity()) {
            return;
        }
        int at = (int) (address - start);
        file.putInt(at + 8 + place % 4 * 4, value);
        int length = file.getInt(at + 8);
        if (length >= 0 && length <= file.capacity() - at - 24) {
            file.putInt(at + 4, checksum(file.slice(at + 24, length)));
        }
        ByteBuffer checked = ByteBuffer.allocate(36).order(ByteOrder.LITTLE_ENDIAN);
        file.putInt(
                at,
                checksum(checked.put(salt)
                        .putLong(address)
                        .put(file.slice(at + 4, 20))
                        .flip()));
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }

    private static Log open(SimDisk disk) {
        return Log.open(disk, 7, SEGMENT_BYTES, new SplittableRandom(1));
    }
}
