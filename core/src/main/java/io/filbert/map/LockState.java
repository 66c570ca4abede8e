package io.filbert.map;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * What a key's lock is after a change. Between members it is the value part of an effect:
 *
 * <pre>
 * | client: 16 | thread: 8 | count: 8 | reference id: 8 | lease remaining: 8 |
 * </pre>
 *
 * @param holder if {@code count} is 0, whoever released the lock
 * @param referenceId of the call that made the change, so that a repeat of that call is recognised
 */
public record LockState(Holder holder, long count, long referenceId, long leaseEndMillis) {
    static final long NO_LEASE = Long.MAX_VALUE;
    static final int BYTES = 6 * Long.BYTES;

    static LockState read(ByteBuffer source, int offset, long nowMillis) {
        UUID client = new UUID(source.getLong(offset), source.getLong(offset + 8));
        long remaining = source.getLong(offset + 40);
        // The extra millisecond covers the part of one that the sender's clock has not shown yet.
        return new LockState(
                new Holder(client, source.getLong(offset + 16)),
                source.getLong(offset + 24),
                source.getLong(offset + 32),
                remaining == NO_LEASE ? NO_LEASE : nowMillis + remaining + 1);
    }

    void write(ByteBuffer target, int offset, long nowMillis) {
        target.putLong(offset, holder.client().getMostSignificantBits());
        target.putLong(offset + 8, holder.client().getLeastSignificantBits());
        target.putLong(offset + 16, holder.thread());
        target.putLong(offset + 24, count);
        target.putLong(offset + 32, referenceId);
        target.putLong(offset + 40, leaseEndMillis == NO_LEASE ? NO_LEASE : leaseEndMillis - nowMillis);
    }
}
