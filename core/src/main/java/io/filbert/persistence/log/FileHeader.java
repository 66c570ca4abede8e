package io.filbert.persistence.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What opens a segment, and each copy in the anchor and the state file. Every version keeps the magic, the version and
 * the checksum in their places, so that any release can tell a newer file from a damaged one.
 *
 * <pre>
 * | "FILBERT": 7 | kind: 1 | version: 2 | log2 of sector bytes: 2 | partitions: 4 | directory id: 16 | salt: 8 |
 * | first: 8 | second: 8 | zero: 4 | CRC32C of all before: 4 |
 * </pre>
 *
 * The kind says what {@code first} and {@code second} mean.
 */
record FileHeader(Identity identity, long first, long second) {
    static final int BYTES = 64;
    static final int VERSION = 1;

    static final byte ANCHOR = 'A';
    static final byte SEGMENT = 'L';
    static final byte STATE = 'S';

    private static final ByteBuffer MAGIC = ByteBuffer.wrap("FILBERT".getBytes(StandardCharsets.US_ASCII));
    private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

    /**
     * What all files of a directory share.
     *
     * @param salt goes into each frame's checksum and never leaves the directory, so no stored value can pose as a frame
     */
    record Identity(UUID directory, int partitionCount, int sectorBytes, long salt) {
        /** The first boundary of a sector at or after an address. */
        long sectorAfter(long address) {
            return (address + sectorBytes - 1) & -sectorBytes;
        }
    }

    ByteBuffer encode(byte kind) {
        ByteBuffer out = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        out.put(MAGIC.duplicate()).put(kind).putShort((short) VERSION);
        out.putShort((short) Integer.numberOfTrailingZeros(identity.sectorBytes()));
        out.putInt(identity.partitionCount());
        out.putLong(identity.directory().getMostSignificantBits());
        out.putLong(identity.directory().getLeastSignificantBits());
        out.putLong(identity.salt()).putLong(first).putLong(second).putInt(0);
        return out.putInt(checksum(out.array(), CHECKED_BYTES)).flip();
    }

    /**
     * Returns null if there is no whole and readable header of that kind.
     *
     * @throws PersistenceException if it is of a newer format
     */
    static @Nullable FileHeader read(Disk.File file, long position, byte kind, String path) throws IOException {
        ByteBuffer in = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Sectors.read(file, position, in, BYTES);
        if (in.hasRemaining()
                || !in.slice(0, MAGIC.capacity()).equals(MAGIC)
                || in.getInt(CHECKED_BYTES) != checksum(in.array(), CHECKED_BYTES)) {
            return null;
        }
        byte foundKind = in.position(MAGIC.capacity()).get();
        int version = Short.toUnsignedInt(in.getShort());
        if (version > VERSION) {
            throw new PersistenceException(path + " is in format " + version + ", and this release reads up to format "
                    + VERSION + ". Start the newer release that wrote it.");
        }
        int sectorShift = in.getShort();
        int partitionCount = in.getInt();
        UUID directory = new UUID(in.getLong(), in.getLong());
        if (foundKind != kind || version == 0 || sectorShift < 6 || sectorShift > 16) {
            return null;
        }
        return new FileHeader(
                new Identity(directory, partitionCount, 1 << sectorShift, in.getLong()), in.getLong(), in.getLong());
    }

    /** Refuses a file that another directory's member wrote. */
    void requireOf(Identity expected, String path) {
        if (!identity.equals(expected)) {
            throw new PersistenceException(path + " belongs to another data directory: its id is "
                    + identity.directory() + ", and this directory's is " + expected.directory()
                    + ". Move the file back to where it came from.");
        }
    }

    static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
