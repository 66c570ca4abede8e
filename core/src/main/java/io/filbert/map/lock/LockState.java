package io.filbert.map.lock;

import static io.filbert.protocol.HeapMessageWriter.littleEndian;

import java.nio.ByteBuffer;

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

    public static LockState read(ByteBuffer in, long nowMillis) {
        Holder holder = Holder.read(in);
        long count = in.getLong();
        long referenceId = in.getLong();
        long remaining = in.getLong();
        // The extra millisecond covers the part of one that the sender's clock has not shown yet.
        return new LockState(holder, count, referenceId, remaining == NO_LEASE ? NO_LEASE : nowMillis + remaining + 1);
    }

    public byte[] toBytes(long nowMillis) {
        byte[] bytes = new byte[BYTES];
        holder.write(littleEndian(bytes))
                .putLong(count)
                .putLong(referenceId)
                .putLong(leaseEndMillis == NO_LEASE ? NO_LEASE : leaseEndMillis - nowMillis);
        return bytes;
    }
}
