package io.filbert.persistence.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/**
 * A file that only takes room, to be given up when the disk is full. The log may have all but a last part of it, which is
 * kept for the state file. Its bytes are random, so that a file system that compresses has to store them. Thread-safe.
 */
final class Reserve {
    static final String NAME = "reserve";

    private static final int STEP_BYTES = 64 << 10;

    private final Disk disk;
    private final long forLogBytes;
    private volatile long forStateBytes;
    private volatile long bytes;
    private volatile boolean kept;

    Reserve(Disk disk, int segmentBytes) throws IOException {
        this.disk = disk;
        forStateBytes = segmentBytes / 16;
        forLogBytes = segmentBytes / 2;
        if (disk.list().contains(NAME)) {
            try (Disk.File file = disk.open(NAME)) {
                bytes = file.size();
            }
        }
    }

    long bytes() {
        return bytes;
    }

    boolean isKept() {
        return kept;
    }

    /** Fills the file if that leaves as much room again, so that it is not given up at once. */
    synchronized void regain() throws IOException {
        long wanted = forLogBytes + forStateBytes;
        if (bytes < wanted) {
            grow(disk.usableBytes() >= wanted - bytes + forLogBytes ? wanted : forStateBytes);
        }
        kept = bytes >= wanted;
    }

    /** Likewise, but it finds the room by writing. Returns whether the file is filled; if not, it is as it was. */
    synchronized boolean regainByTrial() throws IOException {
        long before = bytes;
        long wanted = forLogBytes + forStateBytes;
        grow(wanted + forLogBytes);
        boolean fits = bytes >= wanted + forLogBytes;
        shrink(fits ? wanted : before);
        kept = fits;
        return fits;
    }

    synchronized void releaseForLog() throws IOException {
        shrink(forStateBytes);
    }

    synchronized void releaseAll() throws IOException {
        shrink(0);
    }

    /** Sets room aside for the next state file, which may be larger than the last. */
    synchronized void keepForState(long fileBytes) throws IOException {
        forStateBytes = Math.max(forStateBytes, 2 * fileBytes);
        grow(kept ? forLogBytes + forStateBytes : forStateBytes);
    }

    private void shrink(long size) throws IOException {
        kept = false;
        if (bytes > size) {
            try (Disk.File file = disk.open(NAME)) {
                file.truncate(size);
                // Some file systems hand the blocks out again only after a commit.
                file.sync();
            }
            bytes = size;
        }
    }

    private void grow(long size) throws IOException {
        if (bytes >= size) {
            return;
        }
        byte[] noise = new byte[(int) Math.min(STEP_BYTES, size - bytes)];
        SplittableRandom random = new SplittableRandom(bytes);
        try (Disk.File file = bytes == 0 ? disk.create(NAME) : disk.open(NAME)) {
            try {
                for (long at = bytes; at < size; at += noise.length) {
                    random.nextBytes(noise);
                    file.write(at, ByteBuffer.wrap(noise, 0, (int) Math.min(noise.length, size - at)));
                }
            } finally {
                bytes = file.size();
            }
        } catch (Disk.FullException e) {
            kept = false;
        }
    }
}
