package io.filbert.e2e.query;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Turns results into lines that are equal when the results are, types included. */
final class Answers {
    static final List<String> FAILURE = List.of("(an error)");

    private Answers() {}

    static List<String> unordered(Collection<?> items) {
        return items.stream().map(Answers::show).sorted().toList();
    }

    static String show(Object value) {
        if (value instanceof Map.Entry<?, ?> entry) {
            return show(entry.getKey()) + "=" + show(entry.getValue());
        }
        if (value instanceof Object[] array) {
            return Stream.of(array).map(Answers::show).toList().toString();
        }
        if (value instanceof Collection<?> items) {
            return "list" + items.stream().map(Answers::show).toList();
        }
        return value instanceof Comparable ? value.getClass().getSimpleName() + ":" + value : String.valueOf(value);
    }

    /** Drops a number's type, for results that may be any one of several equal numbers. */
    static Object byValue(Object value) {
        return value instanceof Number number ? (Object) number.doubleValue() : value;
    }
}
