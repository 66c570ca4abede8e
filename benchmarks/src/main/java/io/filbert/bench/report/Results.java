package io.filbert.bench.report;

import java.util.HashMap;
import java.util.Map;

/** One figure's {@link Series} for each contestant. */
public final class Results<T> {
    private final Map<T, Series> series = new HashMap<>();

    public Series of(T contestant) {
        return series.computeIfAbsent(contestant, unused -> new Series());
    }

    public boolean has(T contestant) {
        return series.containsKey(contestant);
    }

    /** A table cell with a contestant's figure, which is empty unless it took part. */
    public Object cell(T contestant) {
        return has(contestant) ? of(contestant) : "";
    }

    /** A table cell with the ratio of two contestants, which is empty unless they differ and both took part. */
    public Object ratio(T dividend, T divisor) {
        return has(dividend) && has(divisor) && !dividend.equals(divisor)
                ? of(dividend).over(of(divisor))
                : "";
    }
}
