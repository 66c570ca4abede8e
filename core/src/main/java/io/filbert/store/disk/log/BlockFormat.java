package io.filbert.store.disk.log;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The layout of a block, little-endian. It begins at a page, and takes more than one only if it holds a single entry.
 *
 * <pre>
 * block: | checksum: 4 | stored bytes: 4 | raw bytes: 4 | codec: 1 | entries, compressed or not | padding |
 * entry: | fingerprint: 4 | partition: 2 | record bytes: 4 | record |
 * </pre>
 *
 * The checksum is a CRC32C that also covers the block's page and its segment's generation, so a block that was written
 * elsewhere or earlier fails it. No two entries of a block have the same fingerprint.
 */
final class BlockFormat {
    static final int STORED_OFFSET = 4;
    static final int RAW_OFFSET = 8;
    static final int CODEC_OFFSET = 12;
    static final int HEADER_BYTES = 13;
    static final int PAGE_PAYLOAD_BYTES = Device.PAGE_BYTES - HEADER_BYTES;

    /** Bounds what reading one small entry has to decompress. */
    static final int MAX_SHARED_BYTES = 32 << 10;

    // Codecs. Those above stand for zstd with the first dictionary, the second and so on.
    static final int UNCOMPRESSED = 0;
    static final int ZSTD = 1;

    static final int PARTITION_OFFSET = 4;
    static final int LENGTH_OFFSET = 6;
    static final int ENTRY_HEADER_BYTES = 10;

    private BlockFormat() {}

    static int entryBytes(ByteBuffer entries, int offset) {
        return ENTRY_HEADER_BYTES + entries.getInt(offset + LENGTH_OFFSET);
    }

    static int checksum(ByteBuffer buffer, int offset, int page, int generation) {
        CRC32C sum = new CRC32C();
        sum.update(buffer.slice(
                offset + STORED_OFFSET, HEADER_BYTES - STORED_OFFSET + buffer.getInt(offset + STORED_OFFSET)));
        return (int) sum.getValue() ^ page * 0x9e3779b1 ^ generation * 0x85ebca6b;
    }
}
