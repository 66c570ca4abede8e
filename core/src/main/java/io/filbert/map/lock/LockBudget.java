package io.filbert.map.lock;

import io.filbert.memory.HeapShare;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The member-wide bounds on locks, which live on the Java heap. Backups count, but are never refused: their owner has
 * granted them already. Thread-safe; shards that ask at the same moment can each overdraw it by one.
 */
public final class LockBudget {
    static final int MAX_LOCKS = HeapShare.of(100_000);
    public static final int MAX_KEY_BYTES = 64 << 10;
    static final int MAX_TOTAL_KEY_BYTES = HeapShare.of(16 << 20);

    public final AtomicLong locks = new AtomicLong();
    final AtomicLong keyBytes = new AtomicLong();

    /** The keys that are locked or waited for on this member, backups included. */
    public long locks() {
        return locks.get();
    }

    void checkRoomFor(int bytes) {
        if (bytes > MAX_KEY_BYTES) {
            throw new RequestException(
                    ErrorCode.OVERLOAD, "A locked key can have at most " + MAX_KEY_BYTES + " bytes, not " + bytes);
        }
        if (locks.get() >= MAX_LOCKS || keyBytes.get() + bytes > MAX_TOTAL_KEY_BYTES) {
            throw new RequestException(
                    ErrorCode.OVERLOAD,
                    "A member keeps at most " + MAX_LOCKS + " locks, with " + (MAX_TOTAL_KEY_BYTES >> 20)
                            + " MiB of keys; unlock some");
        }
    }
}
