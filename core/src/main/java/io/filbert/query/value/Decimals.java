package io.filbert.query.value;

import java.math.BigDecimal;
import java.math.BigInteger;

/** Treats big numbers by their value, whatever their scale. */
public final class Decimals {
    /** Arithmetic on larger numbers would hold up a shard. */
    public static final int MAX_DIGITS = 2000;

    private static final long PRIME = Integer.MAX_VALUE;
    private static final BigInteger BIG_PRIME = BigInteger.valueOf(PRIME);
    private static final long TENTH = BigInteger.TEN.modInverse(BIG_PRIME).longValue();
    private static final BigDecimal LEAST_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal GREATEST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);

    private Decimals() {}

    public static BigDecimal checked(BigDecimal number) {
        checkDigits(Math.abs((long) number.scale()));
        return number;
    }

    static void checkDigits(long digits) {
        if (digits > MAX_DIGITS) {
            throw Errors.query("A number in a query may have about " + MAX_DIGITS + " digits, and no larger exponent");
        }
    }

    /** A double stands for the digits that it prints as, and has to be finite. */
    static BigDecimal of(Number number) {
        if (number instanceof BigDecimal decimal) {
            return decimal;
        } else if (number instanceof BigInteger whole) {
            return new BigDecimal(whole);
        }
        return number instanceof Float
                ? BigDecimal.valueOf(number.doubleValue())
                : checked(new BigDecimal(number.toString()));
    }

    /** The value modulo a prime. Stripping the trailing zeros instead would take quadratic time. */
    static long hash(BigDecimal number) {
        BigInteger digits = number.unscaledValue();
        long hash = digits.bitLength() < Long.SIZE
                ? Math.floorMod(digits.longValue(), PRIME)
                : digits.mod(BIG_PRIME).longValue();
        long factor = number.scale() < 0 ? 10 : TENTH;
        for (long power = Math.abs((long) number.scale()); power > 0; power >>= 1) {
            hash = (power & 1) == 0 ? hash : hash * factor % PRIME;
            factor = factor * factor % PRIME;
        }
        return hash;
    }

    /** A {@code BigInteger} if the number is whole, and otherwise the number itself. */
    static Number wholeIfPossible(BigDecimal number) {
        BigInteger whole = number.toBigInteger();
        return new BigDecimal(whole).compareTo(number) == 0 ? whole : number;
    }

    /** Drops the fraction, and goes no further than a long does. */
    public static long nearestLong(Number number) {
        return of(number).max(LEAST_LONG).min(GREATEST_LONG).longValue();
    }

    /** Compares numbers of any two types. */
    static int compare(Number first, Number second) {
        return isFinite(first) && isFinite(second)
                ? of(first).compareTo(of(second))
                : Double.compare(
                        isFinite(first) ? 0 : first.doubleValue(), isFinite(second) ? 0 : second.doubleValue());
    }

    static boolean isFinite(Number number) {
        return !(number instanceof Double || number instanceof Float) || Double.isFinite(number.doubleValue());
    }
}
