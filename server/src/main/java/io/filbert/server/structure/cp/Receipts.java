package io.filbert.server.structure.cp;

import static java.util.Objects.requireNonNullElse;

import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.server.structure.shared.Words;
import java.util.OptionalLong;

/**
 * The results of recent calls that carry an invocation uid, by their tickets. Clients send such a call again after a
 * disconnect, and its first copy may even arrive after the second.
 *
 * <p>Each lies in one of a fixed number of buckets, from which the sixteenth after it pushes it out. That keeps about the last
 * 100,000 in at most 2.5 MiB, without a clock or a sweep. Keeping each thread's last would not do: a Node.js client makes
 * up a thread for every call, and a Python thread can have many calls under way.
 *
 * <pre>
 * under the numbers 1 to 8192: | ticket | result | ... |        the newest first
 * </pre>
 */
final class Receipts {
    private static final int BUCKET_BITS = 13;
    private static final int WORDS_PER_BUCKET = 2 * 16;

    /** The highest number that a bucket has. */
    static final long LAST_BUCKET = 1 << BUCKET_BITS;

    private Receipts() {}

    static OptionalLong find(Words words, StoredObject keeper, long ticket) {
        return find(bucket(words, keeper, ticket), ticket);
    }

    static Outcome add(Words words, StoredObject keeper, long ticket, long result) {
        long[] old = bucket(words, keeper, ticket);
        if (find(old, ticket).isPresent()) {
            return Outcome.APPLIED;
        }
        long[] bucket = new long[Math.min(old.length + 2, WORDS_PER_BUCKET)];
        bucket[0] = ticket;
        bucket[1] = result;
        System.arraycopy(old, 0, bucket, 2, bucket.length - 2);
        return words.write(keeper, numberOf(ticket), bucket);
    }

    private static OptionalLong find(long[] bucket, long ticket) {
        for (int at = 0; at < bucket.length; at += 2) {
            if (bucket[at] == ticket) {
                return OptionalLong.of(bucket[at + 1]);
            }
        }
        return OptionalLong.empty();
    }

    private static long[] bucket(Words words, StoredObject keeper, long ticket) {
        return requireNonNullElse(words.read(keeper, numberOf(ticket)), new long[0]);
    }

    private static long numberOf(long ticket) {
        return 1 + (ticket >>> (Long.SIZE - BUCKET_BITS));
    }
}
