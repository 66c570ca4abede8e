package io.filbert.server.backup.format;

/**
 * A backup file, little-endian: a header, blocks of records, and a last block with the {@link Summary}.
 *
 * <pre>
 * header: | "FILBERTB": 8 | format version: 4 | partition count: 4 | checksum: 4 |
 * block:  | kind: 1 | stored bytes: 4 | raw bytes: 4 | clock shift: 8 | checksum: 4 | a zstd frame | checksum: 4 |
 * </pre>
 *
 * Each checksum is the CRC32C of all that comes before it in the file, other checksums apart. So a block that is missing
 * or out of place shows too, and no length is used before it is checked. The header keeps this form in every version.
 *
 * <p>A block's deadlines are by the clock of the member that made it. Adding the shift gives the time of day.
 */
final class FileLayout {
    static final long MAGIC = 0x42545245424c4946L;
    static final int VERSION = 1;

    static final int RECORDS = 1;
    static final int SUMMARY = 2;

    // Without their checksums.
    static final int HEADER_BYTES = 16;
    static final int BLOCK_HEADER_BYTES = 17;

    /** Above the largest entry that any member takes, with the records before it. */
    static final int MAX_BLOCK_BYTES = 160 << 20;

    private FileLayout() {}
}
