package io.filbert.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.map.GridMap;
import io.filbert.map.MapShard;
import io.filbert.map.Write;
import io.filbert.object.Outcome;
import io.filbert.store.Serialized;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One call on a key of a real map.
 *
 * @param body runs on the owner under the shard's lock; returns null if it will use {@link Site#later}
 */
record CacheCall(String map, long key, Function<Site, Answer> body) {
    /** A serialized string has its text after a header and a length. */
    private static final int TEXT_OFFSET = 12;

    /** What a call found, and when it ran. */
    record Answer(Outcome outcome, long value, long ranNanos) {
        /** The call may or may not have run. */
        static final Answer UNKNOWN = new Answer(null, 0, 0);

        boolean isKnown() {
            return outcome != null;
        }
    }

    /** Where a call runs. Values are unique numbers, and 0 stands for no entry. */
    record Site(MapShard shard, GridMap map, Key key, long nanos, Consumer<Answer> later) {
        Answer answer(Outcome outcome) {
            return new Answer(outcome, 0, nanos);
        }

        Answer get() {
            EntryRecord entry = shard.get(map, key);
            return new Answer(Outcome.APPLIED, entry == null ? 0 : numberIn(Serialized.valueOf(entry)), nanos);
        }

        Answer put(long number, long ttlMillis, long maxIdleMillis) {
            Value value = Serialized.asValue(Serialized.string(number + " ".repeat(number % 7 == 0 ? 300 : 0)));
            return answer(shard.write(map, new Put(key, value, ttlMillis, maxIdleMillis), null));
        }
    }

    static long numberIn(byte[] value) {
        return Long.parseLong(new String(value, TEXT_OFFSET, value.length - TEXT_OFFSET, UTF_8).strip());
    }

    private record Put(Key key, Value value, long ttlMillis, long maxIdleMillis) implements Write {}
}
