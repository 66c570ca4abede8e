package io.filbert.server.structure.list;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * A number of 126 bits, of which each half has 63. As a key it follows the header of a serialized value:
 *
 * <pre>
 * | high: 8 | low: 8 |        little-endian
 * </pre>
 */
record Place(long high, long low) implements Comparable<Place> {
    static final int BYTES = 2 * Long.BYTES;

    /** No item lies at either end. */
    static final Place FIRST = new Place(0, 0);

    static final Place LAST = new Place(Long.MAX_VALUE, Long.MAX_VALUE);

    private static final int HALF_BITS = Long.SIZE - 1;

    Place {
        if ((high | low) < 0) {
            throw new IllegalArgumentException("An item of a list has no valid place");
        }
    }

    static Place of(BigInteger number) {
        return new Place(number.shiftRight(HALF_BITS).longValueExact(), number.longValue() & Long.MAX_VALUE);
    }

    static Place read(ByteBuffer source, int offset) {
        return new Place(source.getLong(offset), source.getLong(offset + Long.BYTES));
    }

    ByteBuffer write(ByteBuffer target, int offset) {
        return target.putLong(offset, high).putLong(offset + Long.BYTES, low);
    }

    BigInteger number() {
        return BigInteger.valueOf(high).shiftLeft(HALF_BITS).or(BigInteger.valueOf(low));
    }

    Place next() {
        return low == Long.MAX_VALUE ? new Place(high + 1, 0) : new Place(high, low + 1);
    }

    @Override
    public int compareTo(Place other) {
        return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
    }
}
