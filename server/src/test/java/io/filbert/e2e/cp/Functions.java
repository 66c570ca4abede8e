package io.filbert.e2e.cp;

import com.hazelcast.core.IFunction;

/** User code for the atomic values. */
final class Functions {
    private Functions() {}

    record Add(long delta) implements IFunction<Long, Long> {
        @Override
        public Long apply(Long value) {
            return Math.addExact(value, delta);
        }
    }

    record Describe<T>() implements IFunction<T, String> {
        @Override
        public String apply(T value) {
            return "<" + value + ">";
        }
    }

    record Forget() implements IFunction<String, String> {
        @Override
        public String apply(String value) {
            return null;
        }
    }
}
