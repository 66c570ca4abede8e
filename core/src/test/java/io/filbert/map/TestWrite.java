package io.filbert.map;

import io.filbert.store.record.Key;
import io.filbert.store.record.Value;

/** A write built in a test. */
public record TestWrite(Key key, Value value, Condition condition, Value expected, long ttlMillis, long maxIdleMillis)
        implements Write {
    public static TestWrite of(Key key, Value value) {
        return new TestWrite(key, value, Condition.ALWAYS, null, MAP_DEFAULT, MAP_DEFAULT);
    }

    TestWrite onlyIf(Condition newCondition, Value newExpected) {
        return new TestWrite(key, value, newCondition, newExpected, ttlMillis, maxIdleMillis);
    }

    public TestWrite living(long newTtlMillis, long newMaxIdleMillis) {
        return new TestWrite(key, value, condition, expected, newTtlMillis, newMaxIdleMillis);
    }
}
