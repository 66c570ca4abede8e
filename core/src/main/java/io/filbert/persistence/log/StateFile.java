package io.filbert.persistence.log;

import io.filbert.persistence.log.FileHeader.Identity;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are replaced as a whole, by renaming a synced draft. No other member can repair them, so the file's two
 * halves are equal. A header's {@code first} is the state's length, and its {@code second} the state's CRC32C.
 *
 * <pre>
 * | header: 64 | state | zeros up to a sector's end | header: 64 | state | zeros up to a sector's end |
 * </pre>
 */
final class StateFile {
    static final String NAME = "state";
    static final String DRAFT = "state.new";

    private StateFile() {}

    static long bytesFor(Identity identity, int stateBytes) {
        return 2 * identity.sectorAfter((long) FileHeader.BYTES + stateBytes);
    }

    static void save(Disk disk, Identity identity, byte[] state) throws IOException {
        long half = bytesFor(identity, state.length) / 2;
        FileHeader header = new FileHeader(identity, state.length, checksum(state));
        try (Disk.File file = disk.create(DRAFT)) {
            for (int copy = 0; copy < 2; copy++) {
                ByteBuffer zeros = ByteBuffer.allocate((int) (half - FileHeader.BYTES - state.length));
                file.write(copy * half, header.encode(FileHeader.STATE), ByteBuffer.wrap(state), zeros);
            }
            file.sync();
        }
        disk.rename(DRAFT, NAME);
        disk.syncDirectory();
    }

    static byte @Nullable [] load(Disk disk, Identity identity) throws IOException {
        if (!disk.list().contains(NAME)) {
            return null;
        }
        String path = disk.pathOf(NAME);
        try (Disk.File file = disk.open(NAME)) {
            long size = file.size();
            for (long at : new long[] {0, size / 2}) {
                FileHeader header = FileHeader.read(file, at, FileHeader.STATE, path);
                if (header != null && header.first() >= 0 && header.first() <= Math.min(size, Log.MAX_FRAME_BYTES)) {
                    header.requireOf(identity, path);
                    byte[] state = new byte[(int) header.first()];
                    Sectors.read(file, at + FileHeader.BYTES, ByteBuffer.wrap(state), identity.sectorBytes());
                    if (checksum(state) == header.second()) {
                        return state;
                    }
                }
            }
        }
        throw new PersistenceException(path + " is damaged in both of its copies. " + Log.WAY_ON);
    }

    private static long checksum(byte[] state) {
        return Integer.toUnsignedLong(FileHeader.checksum(state, state.length));
    }
}
