package io.filbert.server.importer;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The {@link Note} of each key, in a mapped file that has no name, so that the heap does not grow with the data. It is a
 * hash table with linear probing, which doubles when it is three quarters full. Confined to one thread.
 *
 * <pre>
 * slot: | id: 12 | stamp: 30 bits, taken, used | copied: 8 | attempted: 8 | end of time-to-live: 8 | max-idle: 8 |
 *       | source's deadline: 8 | target's deadline: 8 |
 * </pre>
 */
final class Ledger implements AutoCloseable {
    private static final int SLOT_BYTES = 64;
    private static final int FIRST_BITS = 10;

    /** One mapping holds 1 GiB. */
    private static final int CHUNK_BITS = 24;

    private static final int TAKEN = 2;
    private static final int USED = 1;
    private static final int FLAG_BITS = 2;
    private static final int STAMP_OFFSET = 12;

    /** A fingerprint of a map and a key. {@code high} is odd, since 0 marks a free slot. */
    record Id(long high, int low) {}

    private final Path directory;
    private FileChannel file;
    private ByteBuffer[] chunks;
    private int bits;
    private long size;

    Ledger(Path directory) {
        this.directory = directory;
        allocate(FIRST_BITS);
    }

    long size() {
        return size;
    }

    /** Returns a copy, which is blank if the key has no note. */
    Note get(Id id) {
        ByteBuffer slot = slot(find(id));
        Note note = new Note();
        if (slot.getLong(0) != 0) {
            int word = slot.position(STAMP_OFFSET).getInt();
            note.stamp = word >>> FLAG_BITS;
            note.isTaken = (word & TAKEN) != 0;
            note.isUsed = (word & USED) != 0;
            note.copied = slot.getLong();
            note.attempted = slot.getLong();
            note.ttlEnd = slot.getLong();
            note.maxIdle = slot.getLong();
            note.sourceDeadline = slot.getLong();
            note.targetDeadline = slot.getLong();
        }
        return note;
    }

    void put(Id id, Note note) {
        if (note.isBlank()) {
            remove(id);
            return;
        }
        if (size >= (3L << bits) / 4) {
            grow();
        }
        ByteBuffer slot = slot(find(id));
        size += slot.getLong(0) == 0 ? 1 : 0;
        slot.putLong(id.high).putInt(id.low);
        slot.putInt((note.stamp << FLAG_BITS) | (note.isTaken ? TAKEN : 0) | (note.isUsed ? USED : 0));
        slot.putLong(note.copied).putLong(note.attempted).putLong(note.ttlEnd).putLong(note.maxIdle);
        slot.putLong(note.sourceDeadline).putLong(note.targetDeadline);
    }

    void remove(Id id) {
        long index = find(id);
        if (slot(index).getLong(0) != 0) {
            free(index);
        }
    }

    /** Forgets the keys that walks from this one on have found on neither side. */
    void removeOlderThan(int stamp) {
        for (long index = 0; index < 1L << bits; index++) {
            ByteBuffer slot = slot(index);
            while (slot.getLong(0) != 0 && slot.getInt(STAMP_OFFSET) >>> FLAG_BITS < stamp) {
                free(index);
            }
        }
    }

    @Override
    public void close() {
        release(file);
    }

    /** The key's slot, or the free one that it would take. */
    private long find(Id id) {
        for (long index = home(id.high); ; index = (index + 1) & mask()) {
            ByteBuffer slot = slot(index);
            if (slot.getLong(0) == 0 || (slot.getLong(0) == id.high && slot.getInt(Long.BYTES) == id.low)) {
                return index;
            }
        }
    }

    /** Moves later slots of the run back, so that no search ends at the gap too early. */
    private void free(long index) {
        long gap = index;
        for (long next = (gap + 1) & mask(); slot(next).getLong(0) != 0; next = (next + 1) & mask()) {
            if (((next - home(slot(next).getLong(0))) & mask()) >= ((next - gap) & mask())) {
                slot(gap).put(slot(next));
                gap = next;
            }
        }
        slot(gap).putLong(0);
        size--;
    }

    /** Slots are in the order of their ids, so both files are walked from start to end. */
    private void grow() {
        FileChannel oldFile = file;
        ByteBuffer[] oldChunks = chunks;
        allocate(bits + 1);
        for (ByteBuffer chunk : oldChunks) {
            for (int at = 0; at < chunk.capacity(); at += SLOT_BYTES) {
                if (chunk.getLong(at) != 0) {
                    slot(find(new Id(chunk.getLong(at), chunk.getInt(at + Long.BYTES))))
                            .put(0, chunk, at, SLOT_BYTES);
                }
            }
        }
        release(oldFile);
    }

    private void allocate(int newBits) {
        long bytes = (long) SLOT_BYTES << newBits;
        long chunkBytes = Math.min(bytes, (long) SLOT_BYTES << CHUNK_BITS);
        try {
            FileChannel newFile = FileChannel.open(
                    Files.createTempFile(directory, "filbert-import", null), READ, WRITE, DELETE_ON_CLOSE);
            // A full disk must fail here, and not as a fault in a mapped page.
            ByteBuffer zeros = ByteBuffer.allocate(SLOT_BYTES << FIRST_BITS);
            while (newFile.position() < bytes) {
                newFile.write(zeros.clear());
            }
            ByteBuffer[] mapped = new ByteBuffer[(int) (bytes / chunkBytes)];
            for (int i = 0; i < mapped.length; i++) {
                mapped[i] = newFile.map(FileChannel.MapMode.READ_WRITE, i * chunkBytes, chunkBytes);
            }
            file = newFile;
            chunks = mapped;
            bits = newBits;
        } catch (IOException e) {
            throw new ImportException(
                    "Cannot write a temporary file of " + (bytes >> 10) + " KiB in " + directory + " (" + e
                            + "); choose another directory with --temp-dir",
                    e,
                    false);
        }
    }

    /** A mapping lasts until it is collected, so the file is cut short to give its space back now. */
    private static void release(FileChannel unused) {
        try (unused) {
            unused.truncate(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ByteBuffer slot(long index) {
        int inChunk = (int) (index & ((1 << CHUNK_BITS) - 1));
        return chunks[(int) (index >>> CHUNK_BITS)].slice(inChunk * SLOT_BYTES, SLOT_BYTES);
    }

    private long home(long high) {
        return high >>> (Long.SIZE - bits);
    }

    private long mask() {
        return (1L << bits) - 1;
    }
}
