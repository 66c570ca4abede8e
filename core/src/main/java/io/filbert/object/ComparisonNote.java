package io.filbert.object;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Writes or reads what the sides of a {@link ComparisonSide comparison} tell each other. A field of 8 bytes is little-endian, and every
 * other is a zigzag varint.
 *
 * <pre>
 * From the owner:
 * | OBJECTS | salt: 8 | name digest: 8 ... |
 * | SUMS    | shift | first place | (length of a group >> shift | sum of its digests: 8) ... |
 * | VERDICT | from place | to place | for each entry of the answer: 0, or for each deadline 1 + delay (1 if it has none) |
 *
 * The learner's answer to SUMS:
 * | place reached | count | number of a group that differs ... | (digest: 8 | time remaining for each deadline) ... |
 * </pre>
 */
final class ComparisonNote {
    static final int OBJECTS = 1;
    static final int SUMS = 2;
    static final int VERDICT = 3;

    private static final int FIRST_BYTES = 256;
    private static final int MAX_FIELD_BYTES = 10;

    private ByteBuffer bytes;

    /** One to be written. */
    ComparisonNote() {
        this(ByteBuffer.allocate(FIRST_BYTES));
    }

    /** One to be read. The buffer is left as it is. */
    ComparisonNote(ByteBuffer heard) {
        bytes = heard.slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    ComparisonNote addWord(long word) {
        makeRoom();
        bytes.putLong(word);
        return this;
    }

    ComparisonNote add(long number) {
        makeRoom();
        long rest = (number << 1) ^ (number >> (Long.SIZE - 1));
        for (; rest >>> 7 != 0; rest >>>= 7) {
            bytes.put((byte) (rest | 0x80));
        }
        bytes.put((byte) rest);
        return this;
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    boolean hasMore() {
        return bytes.hasRemaining();
    }

    long nextWord() {
        return bytes.getLong();
    }

    long next() {
        long zigzag = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = bytes.get();
            zigzag |= (part & 0x7fL) << shift;
            if (part >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
    }

    private void makeRoom() {
        if (bytes.remaining() < MAX_FIELD_BYTES) {
            bytes = ByteBuffer.allocate(2 * bytes.capacity())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(bytes.flip());
        }
    }
}
