package io.filbert.protocol;

import java.nio.ByteBuffer;

/**
 * A serialized key or value. Unlike frames, its header is big-endian; the buffers given here are little-endian.
 *
 * <pre>
 * 0                4         8
 * | partition hash | type id | payload ...
 * </pre>
 *
 * Two of them are equal when type id and payload are. A partition hash of 0 means "hash the payload".
 */
public final class Data {
    public static final int TYPE_OFFSET = 4;
    public static final int HEADER_BYTES = 8;

    private static final int MURMUR_SEED = 0x01000193;

    private Data() {}

    public static int explicitPartitionHash(ByteBuffer buffer, int offset) {
        return Integer.reverseBytes(buffer.getInt(offset));
    }

    public static int type(ByteBuffer buffer, int offset) {
        return Integer.reverseBytes(buffer.getInt(offset + TYPE_OFFSET));
    }

    /** The partition to which every client sends this key. */
    public static int partition(ByteBuffer buffer, int offset, int length, int partitionCount) {
        int hash = partitionHash(buffer, offset, length);
        return hash == Integer.MIN_VALUE ? 0 : Math.abs(hash) % partitionCount;
    }

    public static int partitionHash(ByteBuffer buffer, int offset, int length) {
        int hash = explicitPartitionHash(buffer, offset);
        return hash != 0 ? hash : murmur3(buffer, offset + HEADER_BYTES, length - HEADER_BYTES);
    }

    /** Austin Appleby's MurmurHash3, in its x86 32-bit form. */
    private static int murmur3(ByteBuffer buffer, int offset, int length) {
        int hash = MURMUR_SEED;
        int at = offset;
        int end = offset + length;
        for (; end - at >= Integer.BYTES; at += Integer.BYTES) {
            hash = Integer.rotateLeft(hash ^ scramble(buffer.getInt(at)), 13) * 5 + 0xe6546b64;
        }
        int tail = 0;
        for (int shift = 0; at < end; at++, shift += Byte.SIZE) {
            tail |= (buffer.get(at) & 0xff) << shift;
        }
        hash ^= scramble(tail) ^ length;
        hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
        hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
        return hash ^ (hash >>> 16);
    }

    private static int scramble(int word) {
        return Integer.rotateLeft(word * 0xcc9e2d51, 15) * 0x1b873593;
    }
}
