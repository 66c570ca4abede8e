package io.filbert.bench.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleBinaryOperator;

/** One figure's values, in the order of the rounds. */
public final class Series {
    private final List<Double> values = new ArrayList<>();

    public void add(double value) {
        values.add(value);
    }

    public int size() {
        return values.size();
    }

    public double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** The ratio within each round, which cancels what slowed the whole machine at the time. */
    public Series over(Series other) {
        return combine(other, (own, others) -> own / others);
    }

    /** The differences within each round. */
    public Series minus(Series other) {
        return combine(other, (own, others) -> own - others);
    }

    /** The median, and after several rounds the least and greatest value. */
    public String withRange() {
        String median = Report.figure(median());
        if (values.size() == 1) {
            return median;
        }
        return median + " (" + Report.figure(Collections.min(values)) + "-" + Report.figure(Collections.max(values))
                + ")";
    }

    /** The contestants in a round's order. Each round begins with the next one, so that none is always first. */
    public static <T> List<T> order(List<T> contestants, int round) {
        List<T> order = new ArrayList<>(contestants);
        Collections.rotate(order, -round);
        return order;
    }

    private Series combine(Series other, DoubleBinaryOperator operator) {
        Series results = new Series();
        for (int round = 0; round < values.size(); round++) {
            results.add(operator.applyAsDouble(values.get(round), other.values.get(round)));
        }
        return results;
    }
}
