package io.filbert.store.alloc;

import java.nio.ByteBuffer;

/** Comparing and hashing ranges of little-endian buffers, eight bytes at a time and without garbage. */
public final class Bytes {
    public static final ByteBuffer NONE = ByteBuffer.allocateDirect(0);

    private static final long GOLDEN = 0x9e3779b97f4a7c15L;
    private static final long ODD_NOISE = 0xd1b54a32d192ed03L;

    private Bytes() {}

    public static boolean equal(ByteBuffer a, int aOffset, ByteBuffer b, int bOffset, int length) {
        if (length < Long.BYTES) {
            return shortWord(a, aOffset, length) == shortWord(b, bOffset, length);
        }
        int last = length - Long.BYTES;
        for (int i = 0; i < last; i += Long.BYTES) {
            if (a.getLong(aOffset + i) != b.getLong(bOffset + i)) {
                return false;
            }
        }
        return a.getLong(aOffset + last) == b.getLong(bOffset + last);
    }

    /**
     * A keyed hash by folded multiplication, the idea behind wyhash. Both factors depend on the seed, so a client that
     * does not know it cannot zero a product and so make keys collide.
     */
    public static long hash(long seed, int typeCode, ByteBuffer buffer, int offset, int length) {
        long secret = Long.rotateLeft(seed * GOLDEN, 29) ^ ODD_NOISE;
        long state = seed ^ GOLDEN;
        int at = offset;
        int end = offset + length;
        for (; end - at > 2 * Long.BYTES; at += 2 * Long.BYTES) {
            state = fold(buffer.getLong(at) ^ secret, buffer.getLong(at + Long.BYTES) ^ state);
        }
        long first;
        long second;
        if (length < Long.BYTES) {
            first = shortWord(buffer, offset, length);
            second = 0;
        } else {
            first = buffer.getLong(Math.min(at, end - Long.BYTES));
            second = buffer.getLong(end - Long.BYTES);
        }
        state = fold(first ^ secret, second ^ state);
        return fold(state ^ secret, GOLDEN + (((long) length << 3 | typeCode) << 1)) * ODD_NOISE;
    }

    private static long fold(long a, long b) {
        return Math.multiplyHigh(a, b) ^ (a * b);
    }

    /** Up to seven bytes as a number that differs whenever bytes of the same length do. */
    private static long shortWord(ByteBuffer buffer, int offset, int length) {
        if (length >= Integer.BYTES) {
            long high = buffer.getInt(offset + length - Integer.BYTES);
            return high << Integer.SIZE | Integer.toUnsignedLong(buffer.getInt(offset));
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word = word << Byte.SIZE | (buffer.get(offset + i) & 0xff);
        }
        return word;
    }
}
