package io.filbert.server.importer;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.net.Message;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An entry as {@code getEntryView} shows it. Unlike a get, that call does not reset the idle time. All times are in
 * milliseconds, and points in time are by the clock of the entry's cluster.
 *
 * @param print the value's fingerprint, which is odd
 * @param deadline when it expires unless it is used, or {@link #NEVER}
 * @param ttlEnd when it expires even if it is used, or {@link #NEVER}
 * @param maxIdle 0 if it has none
 * @param isEstimate whether {@code ttlEnd} is only the latest possible time, which moves with each read
 * @param longestLife the most time that it can have left
 */
@SuppressWarnings("ArrayRecordComponent")
record Entry(byte[] value, long print, long deadline, long ttlEnd, long maxIdle, boolean isEstimate, long longestLife) {
    static final long NEVER = Long.MAX_VALUE;

    // In the view's first frame.
    private static final int DEADLINE_OFFSET = 2 * Long.BYTES;
    private static final int UPDATED_OFFSET = 6 * Long.BYTES;
    private static final int TTL_OFFSET = 8 * Long.BYTES;
    private static final int MAX_IDLE_OFFSET = 9 * Long.BYTES;

    /** Longer times count as for ever, so that sums cannot overflow. */
    private static final long LONGEST = Long.MAX_VALUE / 4;

    static @Nullable Entry read(Message reply) {
        if (reply.reader.skipNull()) {
            return null;
        }
        reply.reader.begin();
        ByteBuffer view = reply.nextFrame();
        reply.reader.nextData();
        return of(
                requireNonNull(reply.nextBytesOrNull()),
                view.getLong(DEADLINE_OFFSET),
                view.getLong(UPDATED_OFFSET),
                view.getLong(TTL_OFFSET),
                view.getLong(MAX_IDLE_OFFSET));
    }

    /** Returns 0 if there is no entry. */
    static long readDeadline(Message reply) {
        if (reply.reader.skipNull()) {
            return 0;
        }
        reply.reader.begin();
        return orNever(reply.nextFrame().getLong(DEADLINE_OFFSET));
    }

    /** {@code updated} is negative if the map keeps no statistics. */
    static Entry of(byte[] value, long expiration, long updated, long givenTtl, long givenMaxIdle) {
        long print = Digest.of(0, value).getLong() | 1;
        long deadline = orNever(expiration);
        long ttl = orNever(givenTtl);
        long maxIdle = deadline == NEVER ? NEVER : orNever(givenMaxIdle);
        if (ttl <= maxIdle) {
            return new Entry(value, print, deadline, deadline, maxIdle == NEVER ? 0 : maxIdle, false, ttl);
        }
        // The deadline may be the idle one. The last write was no later than the use that it counts from.
        long ttlEnd = ttl == NEVER ? NEVER : Math.max(deadline, (updated > 0 ? updated : deadline - maxIdle) + ttl);
        return new Entry(value, print, deadline, ttlEnd, maxIdle, ttl != NEVER && updated <= 0, maxIdle);
    }

    /** The time-to-live for a copy that is written now. 0 means for ever, whatever the map's default is. */
    long ttlLeft(long now) {
        return ttlEnd == NEVER ? 0 : Math.max(1, ttlEnd - now);
    }

    private static long orNever(long millis) {
        return millis <= 0 || millis > LONGEST ? NEVER : millis;
    }
}
