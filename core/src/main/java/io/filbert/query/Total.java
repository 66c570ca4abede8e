package io.filbert.query;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Counts, sums and averages. */
final class Total extends Aggregation {
    /** What it takes. The first five refuse a number that they cannot hold exactly, or one of another type. */
    enum Kind {
        INT,
        LONG,
        DOUBLE,
        BIG_INTEGER,
        BIG_DECIMAL,
        FIXED_POINT,
        FLOATING_POINT,
        COUNT
    }

    private final Kind kind;
    private final boolean averages;

    // Only one of the sums is used.
    private long count;
    private long wholeSum;
    private double realSum;
    private BigDecimal bigSum = BigDecimal.ZERO;

    Total(Source source, Kind kind, boolean averages) {
        super(source);
        this.kind = kind;
        this.averages = averages;
    }

    @Override
    void gather(Reading reading) {
        if (kind == Kind.COUNT && path.isOpaque) {
            count++;
        } else {
            super.gather(reading);
        }
    }

    @Override
    void take(Cell value, Reading reading) {
        if (kind != Kind.COUNT) {
            sum(reading.comparable(value, path));
        }
        count++;
    }

    @Override
    void write(Output out, Reading reading) {
        out.putLong(count).putLong(wholeSum).putLong(Double.doubleToLongBits(realSum));
        out.putBytes(bigSum.unscaledValue().toByteArray()).putLong(bigSum.scale());
    }

    @Override
    void merge(Input in, Reading reading) {
        count += in.number();
        wholeSum += in.number();
        realSum += Double.longBitsToDouble(in.number());
        bigSum = bigSum.add(Types.checked(new BigDecimal(new BigInteger(in.bytes()), (int) in.number())));
    }

    @Override
    byte @Nullable [] result(Reading reading) {
        return averages && count == 0 ? null : Output.dataOf(averages ? average() : total(), reading);
    }

    private void sum(Cell value) {
        switch (kind) {
            case INT ->
                wholeSum += checked(value, value.isWhole() && value.whole() == (int) value.whole())
                        .whole();
            case LONG -> wholeSum += checked(value, value.isWhole()).whole();
            case DOUBLE ->
                realSum += checked(
                                value,
                                value.family == Family.FLOATING
                                        || (value.family == Family.INTEGRAL && (long) value.real() == value.bits))
                        .real();
            case FIXED_POINT ->
                wholeSum += value.family.isNumber()
                        ? value.whole()
                        : as(Number.class, value).longValue();
            case FLOATING_POINT ->
                realSum += value.family.isNumber()
                        ? value.real()
                        : as(Number.class, value).doubleValue();
            case BIG_INTEGER -> bigSum = bigSum.add(new BigDecimal(as(BigInteger.class, value)));
            default -> bigSum = bigSum.add(as(BigDecimal.class, value));
        }
    }

    private Object total() {
        return switch (kind) {
            case COUNT -> Long.valueOf(count);
            case INT, LONG, FIXED_POINT -> Long.valueOf(wholeSum);
            case DOUBLE, FLOATING_POINT -> Double.valueOf(realSum);
            case BIG_INTEGER -> bigSum.toBigInteger();
            case BIG_DECIMAL -> bigSum;
        };
    }

    private Object average() {
        if (kind != Kind.BIG_INTEGER && kind != Kind.BIG_DECIMAL) {
            return (kind == Kind.INT || kind == Kind.LONG ? (double) wholeSum : realSum) / (double) count;
        }
        try {
            return bigSum.divide(BigDecimal.valueOf(count));
        } catch (ArithmeticException doesNotEnd) {
            return bigSum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL128);
        }
    }

    private Cell checked(Cell value, boolean fits) {
        if (!fits) {
            as(Number.class, value);
            throw Errors.invalid(problem(value));
        }
        return value;
    }

    private <T> T as(Class<T> type, Cell value) {
        Object object = value.toObject();
        if (object == null || !type.isInstance(object)) {
            throw Errors.wrongType(problem(value));
        }
        return type.cast(object);
    }

    private String problem(Cell value) {
        return "Cannot add " + value + " of the attribute " + Errors.quote(path.text) + " to a sum of the kind '"
                + kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + "'";
    }
}
