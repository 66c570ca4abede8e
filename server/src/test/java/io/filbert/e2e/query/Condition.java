package io.filbert.e2e.query;

import com.hazelcast.query.Predicate;
import java.util.List;

/** A predicate, how to show it, and the predicates that it is made of. */
record Condition(String text, Predicate<Object, Object> predicate, List<Condition> parts) {
    Condition(String text, Predicate<Object, Object> predicate) {
        this(text, predicate, List.of());
    }

    @Override
    public String toString() {
        return text;
    }
}
