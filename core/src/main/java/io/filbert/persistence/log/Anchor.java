package io.filbert.persistence.log;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * The file that names the directory and bounds its log, so that a lost first or last segment is noticed. It holds two
 * equal {@link FileHeader}s, a sector apart. They are overwritten and synced one after the other, so one is always whole,
 * and no update needs room on the disk.
 *
 * @param start the address of the oldest segment that is needed
 * @param synced an address up to which the log is known to be synced: the end of a frame, or the start
 */
record Anchor(Identity identity, long start, long synced) {
    static final String NAME = "anchor";

    private static final String DRAFT = "anchor.new";
    private static final int SECOND_COPY = 4096;
    private static final long MAX_ADDRESS = 1L << 62;

    static Anchor create(Disk disk, int partitionCount, RandomGenerator random) throws IOException {
        UUID directory = new UUID(random.nextLong(), random.nextLong());
        int sectorBytes = disk.sectorBytes();
        // No address is 0, so that zeros never look like a frame.
        Anchor anchor = new Anchor(
                new Identity(directory, partitionCount, sectorBytes, random.nextLong()), sectorBytes, sectorBytes);
        try (Disk.File file = disk.create(DRAFT)) {
            file.write(0, anchor.encode(), ByteBuffer.allocate(SECOND_COPY - FileHeader.BYTES), anchor.encode());
            file.sync();
        }
        disk.rename(DRAFT, NAME);
        disk.syncDirectory();
        return anchor;
    }

    /** The first copy is never the older. If the two differ they are made equal, before anything relies on either. */
    static Anchor load(Disk disk, int partitionCount) throws IOException {
        String path = disk.pathOf(NAME);
        try (Disk.File file = disk.open(NAME)) {
            FileHeader first = FileHeader.read(file, 0, FileHeader.ANCHOR, path);
            FileHeader second = FileHeader.read(file, SECOND_COPY, FileHeader.ANCHOR, path);
            FileHeader header = first != null ? first : second;
            if (header == null
                    || header.first() <= 0
                    || header.first() > header.identity().sectorAfter(header.second())
                    || header.second() > MAX_ADDRESS) {
                throw lost(disk, "is damaged");
            }
            if (header.identity().partitionCount() != partitionCount) {
                int stored = header.identity().partitionCount();
                throw new PersistenceException(
                        path + " was written with " + stored + " partitions, and this member has " + partitionCount
                                + ". Set the partition count to " + stored + ", or use an empty directory.");
            }
            Anchor anchor = new Anchor(header.identity(), header.first(), header.second());
            // A process that was killed may have left a copy unsynced.
            file.sync();
            if (!header.equals(first) || !header.equals(second)) {
                if (first == null) {
                    // To write only a part of a bad sector, the kernel would have to read it.
                    file.write(0, anchor.encode(), ByteBuffer.allocate(SECOND_COPY - FileHeader.BYTES));
                } else {
                    file.write(SECOND_COPY, anchor.encode());
                }
                file.sync();
            }
            return anchor;
        }
    }

    void save(Disk disk) throws IOException {
        try (Disk.File file = disk.open(NAME)) {
            file.write(0, encode());
            file.sync();
            file.write(SECOND_COPY, encode());
            file.sync();
        }
    }

    static PersistenceException lost(Disk disk, String how) {
        return new PersistenceException(
                disk.pathOf(NAME) + " " + how + ", and the log cannot be read without it. " + Log.WAY_ON);
    }

    private ByteBuffer encode() {
        return new FileHeader(identity, start, synced).encode(FileHeader.ANCHOR);
    }
}
