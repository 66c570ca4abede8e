package io.filbert.query.result;

import io.filbert.query.read.EntryReader;
import io.filbert.query.read.Input;
import io.filbert.query.read.Output;
import io.filbert.query.value.Cell;
import io.filbert.query.value.Decimals;
import io.filbert.query.value.Errors;
import io.filbert.query.value.ValueKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Counts, sums and averages. */
final class Sum extends Aggregation {
    /** What it takes. The first five refuse a number that they cannot hold exactly, or one of another type. */
    enum Type {
        INT,
        LONG,
        DOUBLE,
        BIG_INTEGER,
        BIG_DECIMAL,
        FIXED_POINT,
        FLOATING_POINT,
        COUNT
    }

    private final Type type;
    private final boolean averages;

    // Only one of the sums is used, except that the big one takes what a long cannot hold.
    private long count;
    private long wholeSum;
    private double realSum;
    private BigDecimal bigSum = BigDecimal.ZERO;

    Sum(Source source, Type type, boolean averages) {
        super(source);
        this.type = type;
        this.averages = averages;
    }

    @Override
    void gather(EntryReader reader) {
        if (type == Type.COUNT && path.isOpaque) {
            count++;
        } else {
            super.gather(reader);
        }
    }

    @Override
    void take(Cell value, EntryReader reader) {
        if (type != Type.COUNT) {
            sum(reader.comparable(value, path), reader);
        }
        count++;
    }

    @Override
    void write(Output out, EntryReader reader) {
        out.putLong(count).putLong(wholeSum).putLong(Double.doubleToLongBits(realSum));
        out.putBytes(bigSum.unscaledValue().toByteArray()).putLong(bigSum.scale());
    }

    @Override
    void merge(Input in, EntryReader reader) {
        count += in.number();
        addWhole(in.number());
        realSum += Double.longBitsToDouble(in.number());
        bigSum = bigSum.add(Decimals.checked(new BigDecimal(new BigInteger(in.bytes()), (int) in.number())));
    }

    @Override
    byte @Nullable [] result(EntryReader reader) {
        return averages && count == 0 ? null : Output.dataOf(averages ? average() : total(), reader);
    }

    private void sum(Cell value, EntryReader reader) {
        switch (type) {
            case INT ->
                addWhole(checked(value, value.isWhole() && value.whole() == (int) value.whole())
                        .whole());
            case LONG -> addWhole(checked(value, value.isWhole()).whole());
            case DOUBLE -> realSum += exactDouble(value, reader);
            case FIXED_POINT ->
                addWhole(
                        value.kind.isNumber()
                                ? value.whole()
                                : as(Number.class, value).longValue());
            case FLOATING_POINT ->
                realSum += value.kind.isNumber()
                        ? value.real()
                        : as(Number.class, value).doubleValue();
            case BIG_INTEGER -> bigSum = bigSum.add(new BigDecimal(as(BigInteger.class, value)));
            default -> bigSum = bigSum.add(as(BigDecimal.class, value));
        }
    }

    private void addWhole(long number) {
        long sum = wholeSum + number;
        if (((wholeSum ^ sum) & (number ^ sum)) < 0) {
            bigSum = bigSum.add(BigDecimal.valueOf(wholeSum));
            sum = number;
        }
        wholeSum = sum;
    }

    private double exactDouble(Cell value, EntryReader reader) {
        // JavaScript writes the doubles below 1e21 without an exponent.
        if (value.kind == ValueKind.BIG_INTEGER && reader.isJson(path)) {
            return as(Number.class, value).doubleValue();
        }
        boolean fits = value.kind == ValueKind.FLOATING
                || (value.kind == ValueKind.INTEGRAL && (long) value.real() == value.bits);
        return checked(value, fits).real();
    }

    private Object total() {
        return switch (type) {
            case COUNT -> Long.valueOf(count);
            case INT, LONG, FIXED_POINT -> Long.valueOf(wholeSum + bigSum.longValue());
            case DOUBLE, FLOATING_POINT -> Double.valueOf(realSum);
            case BIG_INTEGER -> bigSum.toBigInteger();
            case BIG_DECIMAL -> bigSum;
        };
    }

    private Object average() {
        if (type != Type.BIG_INTEGER && type != Type.BIG_DECIMAL) {
            double wholes = bigSum.add(BigDecimal.valueOf(wholeSum)).doubleValue();
            return (type == Type.INT || type == Type.LONG ? wholes : realSum) / (double) count;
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

    private <T> T as(Class<T> wanted, Cell value) {
        Object object = value.toObject();
        if (object == null || !wanted.isInstance(object)) {
            throw Errors.wrongType(problem(value));
        }
        return wanted.cast(object);
    }

    private String problem(Cell value) {
        return "Cannot add " + value + " of the attribute " + Errors.quote(path.text) + " to a sum of the kind '"
                + type.name().toLowerCase(Locale.ROOT).replace('_', ' ') + "'";
    }
}
