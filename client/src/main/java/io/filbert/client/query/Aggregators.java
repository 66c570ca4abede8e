package io.filbert.client.query;

import io.filbert.client.internal.serial.Identified;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The aggregators that members have built in. Paths are those of {@link Predicates}. Over no entries, counts and sums
 * are 0, and averages, minima and maxima are null.
 */
public final class Aggregators {
    // An aggregator is sent with its empty state. A double of 0 has the bytes of a long of 0.
    private static final Identified.Fields LONG = out -> out.writeLong(0);
    private static final Identified.Fields NO_ITEMS = out -> out.writeInt(0);
    private static final Identified.Fields NULL = out -> out.writeObject(null);

    private Aggregators() {}

    /** Counts the entries. */
    public static <I> Aggregator<I, Long> count() {
        return of(4, null, LONG);
    }

    /** Counts an attribute, with nulls and each item of an {@code [any]}. */
    public static <I> Aggregator<I, Long> count(String attributePath) {
        return of(4, attributePath, LONG);
    }

    /** Collects the values without repetitions. */
    public static <I, R> Aggregator<I, Set<R>> distinct() {
        return of(5, null, NO_ITEMS);
    }

    /** Collects an attribute without repetitions. */
    public static <I, R> Aggregator<I, Set<R>> distinct(String attributePath) {
        return of(5, attributePath, NO_ITEMS);
    }

    /** Adds up the values: ints. */
    public static <I> Aggregator<I, Long> integerSum() {
        return of(11, null, LONG);
    }

    /** Adds up an attribute: ints. */
    public static <I> Aggregator<I, Long> integerSum(String attributePath) {
        return of(11, attributePath, LONG);
    }

    /** Adds up the values: longs. */
    public static <I> Aggregator<I, Long> longSum() {
        return of(13, null, LONG);
    }

    /** Adds up an attribute: longs. */
    public static <I> Aggregator<I, Long> longSum(String attributePath) {
        return of(13, attributePath, LONG);
    }

    /** Adds up the values: doubles. */
    public static <I> Aggregator<I, Double> doubleSum() {
        return of(7, null, LONG);
    }

    /** Adds up an attribute: doubles. */
    public static <I> Aggregator<I, Double> doubleSum(String attributePath) {
        return of(7, attributePath, LONG);
    }

    /** Adds up the values: {@code BigInteger}s. */
    public static <I> Aggregator<I, BigInteger> bigIntegerSum() {
        return of(3, null, out -> out.writeObject(BigInteger.ZERO));
    }

    /** Adds up an attribute: {@code BigInteger}s. */
    public static <I> Aggregator<I, BigInteger> bigIntegerSum(String attributePath) {
        return of(3, attributePath, out -> out.writeObject(BigInteger.ZERO));
    }

    /** Adds up the values: {@code BigDecimal}s. */
    public static <I> Aggregator<I, BigDecimal> bigDecimalSum() {
        return of(1, null, out -> out.writeObject(BigDecimal.ZERO));
    }

    /** Adds up an attribute: {@code BigDecimal}s. */
    public static <I> Aggregator<I, BigDecimal> bigDecimalSum(String attributePath) {
        return of(1, attributePath, out -> out.writeObject(BigDecimal.ZERO));
    }

    /** Adds up the values: any numbers, without their fractions. */
    public static <I> Aggregator<I, Long> fixedPointSum() {
        return of(8, null, LONG);
    }

    /** Adds up an attribute: any numbers, without their fractions. */
    public static <I> Aggregator<I, Long> fixedPointSum(String attributePath) {
        return of(8, attributePath, LONG);
    }

    /** Adds up the values: any numbers. */
    public static <I> Aggregator<I, Double> floatingPointSum() {
        return of(9, null, LONG);
    }

    /** Adds up an attribute: any numbers. */
    public static <I> Aggregator<I, Double> floatingPointSum(String attributePath) {
        return of(9, attributePath, LONG);
    }

    /** Averages the values: ints. */
    public static <I> Aggregator<I, Double> integerAvg() {
        return average(10, null, LONG);
    }

    /** Averages an attribute: ints. */
    public static <I> Aggregator<I, Double> integerAvg(String attributePath) {
        return average(10, attributePath, LONG);
    }

    /** Averages the values: longs. */
    public static <I> Aggregator<I, Double> longAvg() {
        return average(12, null, LONG);
    }

    /** Averages an attribute: longs. */
    public static <I> Aggregator<I, Double> longAvg(String attributePath) {
        return average(12, attributePath, LONG);
    }

    /** Averages the values: doubles. */
    public static <I> Aggregator<I, Double> doubleAvg() {
        return average(6, null, LONG);
    }

    /** Averages an attribute: doubles. */
    public static <I> Aggregator<I, Double> doubleAvg(String attributePath) {
        return average(6, attributePath, LONG);
    }

    /** Averages the values: {@code BigInteger}s. */
    public static <I> Aggregator<I, BigDecimal> bigIntegerAvg() {
        return average(2, null, out -> out.writeObject(BigInteger.ZERO));
    }

    /** Averages an attribute: {@code BigInteger}s. */
    public static <I> Aggregator<I, BigDecimal> bigIntegerAvg(String attributePath) {
        return average(2, attributePath, out -> out.writeObject(BigInteger.ZERO));
    }

    /** Averages the values: {@code BigDecimal}s. */
    public static <I> Aggregator<I, BigDecimal> bigDecimalAvg() {
        return average(0, null, out -> out.writeObject(BigDecimal.ZERO));
    }

    /** Averages an attribute: {@code BigDecimal}s. */
    public static <I> Aggregator<I, BigDecimal> bigDecimalAvg(String attributePath) {
        return average(0, attributePath, out -> out.writeObject(BigDecimal.ZERO));
    }

    /** Averages the values: any numbers. */
    public static <I> Aggregator<I, Double> numberAvg() {
        return average(16, null, LONG);
    }

    /** Averages an attribute: any numbers. */
    public static <I> Aggregator<I, Double> numberAvg(String attributePath) {
        return average(16, attributePath, LONG);
    }

    /** Finds the maximum of the values. */
    public static <I, R extends Comparable<?>> Aggregator<I, R> comparableMax() {
        return of(14, null, NULL);
    }

    /** Finds the maximum of an attribute. */
    public static <I, R extends Comparable<?>> Aggregator<I, R> comparableMax(String attributePath) {
        return of(14, attributePath, NULL);
    }

    /** Finds the minimum of the values. */
    public static <I, R extends Comparable<?>> Aggregator<I, R> comparableMin() {
        return of(15, null, NULL);
    }

    /** Finds the minimum of an attribute. */
    public static <I, R extends Comparable<?>> Aggregator<I, R> comparableMin(String attributePath) {
        return of(15, attributePath, NULL);
    }

    /** {@link #comparableMax(String)} with a type. */
    public static <I> Aggregator<I, Integer> integerMax(String attributePath) {
        return comparableMax(attributePath);
    }

    /** {@link #comparableMin(String)} with a type. */
    public static <I> Aggregator<I, Integer> integerMin(String attributePath) {
        return comparableMin(attributePath);
    }

    /** {@link #comparableMax(String)} with a type. */
    public static <I> Aggregator<I, Long> longMax(String attributePath) {
        return comparableMax(attributePath);
    }

    /** {@link #comparableMin(String)} with a type. */
    public static <I> Aggregator<I, Long> longMin(String attributePath) {
        return comparableMin(attributePath);
    }

    /** {@link #comparableMax(String)} with a type. */
    public static <I> Aggregator<I, Double> doubleMax(String attributePath) {
        return comparableMax(attributePath);
    }

    /** {@link #comparableMin(String)} with a type. */
    public static <I> Aggregator<I, Double> doubleMin(String attributePath) {
        return comparableMin(attributePath);
    }

    /** {@link #comparableMax(String)} with a type. */
    public static <I> Aggregator<I, BigInteger> bigIntegerMax(String attributePath) {
        return comparableMax(attributePath);
    }

    /** {@link #comparableMin(String)} with a type. */
    public static <I> Aggregator<I, BigInteger> bigIntegerMin(String attributePath) {
        return comparableMin(attributePath);
    }

    /** {@link #comparableMax(String)} with a type. */
    public static <I> Aggregator<I, BigDecimal> bigDecimalMax(String attributePath) {
        return comparableMax(attributePath);
    }

    /** {@link #comparableMin(String)} with a type. */
    public static <I> Aggregator<I, BigDecimal> bigDecimalMin(String attributePath) {
        return comparableMin(attributePath);
    }

    /** Finds an entry with the greatest value of an attribute. */
    public static <I> Aggregator<I, I> maxBy(String attributePath) {
        return entryBy(17, attributePath);
    }

    /** Finds an entry with the least value of an attribute. */
    public static <I> Aggregator<I, I> minBy(String attributePath) {
        return entryBy(18, attributePath);
    }

    private static <I> Aggregator<I, I> entryBy(int classId, String path) {
        return of(classId, path, out -> {
            NULL.write(out);
            NULL.write(out);
        });
    }

    private static <I, R> Aggregator<I, R> average(int classId, @Nullable String path, Identified.Fields sum) {
        return of(classId, path, out -> {
            sum.write(out);
            LONG.write(out);
        });
    }

    private static <I, R> Aggregator<I, R> of(int classId, @Nullable String path, Identified.Fields state) {
        return new Identified<>(Identified.AGGREGATORS, classId, out -> {
            out.writeString(path);
            state.write(out);
        });
    }
}
