package io.filbert.server.structure.list;

import java.math.BigInteger;

/**
 * Chooses places for one list's new items, on its owner and under its lock.
 *
 * <p>Halving a gap lasts for 72 insertions at one spot, and then needs a cut. So when insertions follow each other, it learns
 * whether the next will come before or after the last, as a processor predicts a branch, and leaves most of the gap on that
 * side. Inserting at a fixed index, at a rising one or always in the middle then needs no cuts.
 */
final class Placer {
    /** The distance between items that are added at an end. The line has room for 2<sup>53</sup> of them. */
    private static final BigInteger STRIDE = BigInteger.ONE.shiftLeft(72);

    private static final BigInteger WIDEST_GAP = STRIDE.shiftLeft(1);

    /** What a new stretch leaves to the one before it on the line. */
    private static final BigInteger STRETCH = STRIDE.shiftLeft(20);

    private static final int TRUSTED_STREAK = 4;
    private static final int HISTORY_MASK = Long.SIZE - 1;

    /** Makes a cut on all replicas; see {@link Order#cut}. */
    interface Cutter {
        void cut(Place from, Place before);
    }

    private final Order order;
    private long lastIndex = Long.MIN_VALUE;

    /** For each of the last six insertions, whether it came after the one before. */
    private int history;

    /** For each history, whether the next came after. */
    private long predictions;

    private long streak;

    Placer(Order order) {
        this.order = order;
    }

    /** {@code salt} differs between members, so that the two sides of a split choose different places. */
    Place placeFor(long index, long salt, Cutter cutter) {
        learn(index);
        Place before = index == 0 ? Place.FIRST : order.at(index - 1);
        BigInteger low = before.number();
        BigInteger high = order.freeUpTo(before).number();
        boolean fromBelow = index > 0;
        Place after = index == order.size() || !order.hasCuts() ? null : order.at(index);
        if (after != null && !order.startOf(after).equals(order.startOf(before))) {
            BigInteger start = order.startOf(after).number();
            if (after.number().subtract(start).compareTo(high.subtract(low)) > 0) {
                low = start;
                high = after.number();
                fromBelow = false;
            }
        }
        BigInteger gap = high.subtract(low);
        if (gap.compareTo(BigInteger.TWO) < 0) {
            return cutAfter(before, salt, cutter);
        }
        BigInteger step;
        if (order.size() == 0) {
            step = gap.shiftRight(1);
        } else if (gap.compareTo(WIDEST_GAP) >= 0) {
            step = STRIDE;
        } else {
            step = gap.divide(BigInteger.valueOf(streak < TRUSTED_STREAK ? 2 : streak))
                    .max(BigInteger.ONE);
            fromBelow = predictsAfter();
        }
        step = salted(step, salt);
        return Place.of(fromBelow ? low.add(step) : high.subtract(step));
    }

    private Place cutAfter(Place before, long salt, Cutter cutter) {
        Place start = order.startOf(before);
        cutter.cut(before.next(), start);
        BigInteger unused = order.lastUsed().number().add(STRETCH);
        cutter.cut(Place.of(unused), start);
        return Place.of(unused.add(salted(STRETCH.shiftRight(1), salt)));
    }

    private void learn(long index) {
        boolean isAfter = index == lastIndex + 1;
        if (isAfter || index == lastIndex) {
            streak = isAfter == predictsAfter() ? streak + 1 : 0;
            predictions = isAfter ? predictions | 1L << history : predictions & ~(1L << history);
            history = (history << 1 | (isAfter ? 1 : 0)) & HISTORY_MASK;
        } else {
            streak = 0;
        }
        lastIndex = index;
    }

    private boolean predictsAfter() {
        return (predictions >>> history & 1) != 0;
    }

    private static BigInteger salted(BigInteger step, long salt) {
        return step.subtract(
                BigInteger.valueOf(salt).mod(step.shiftRight(Byte.SIZE).add(BigInteger.ONE)));
    }
}
