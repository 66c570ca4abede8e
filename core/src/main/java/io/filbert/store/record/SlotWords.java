package io.filbert.store.record;

import io.filbert.store.alloc.Space;

/**
 * What a wide index slot keeps of its entry: everything that a read changes, so that a read never writes to a record.
 * This is a reusable view, valid until its shard is next used.
 *
 * <pre>
 * second long of a slot: | deadline: 44    | usage: 20 |
 * third long:            | last access: 44 | hits: 20  |
 * </pre>
 *
 * Times are milliseconds since 1970. A word that the slot lacks reads as zero, and setting it does nothing.
 */
public final class SlotWords {
    /** The deadline of an entry that does not expire. */
    public static final long NEVER = 0;

    public static final long MAX_TIME = (1L << 44) - 1;
    public static final int COUNT_BITS = 20;
    public static final int MAX_COUNT = (1 << COUNT_BITS) - 1;

    private static final int EXPIRY_WORD = 1;
    private static final int ACCESS_WORD = 2;

    private final Space space;
    private long slotAddress;
    private int width = 1;

    public SlotWords(Space space) {
        this.space = space;
    }

    public long deadline() {
        return get(EXPIRY_WORD) >>> COUNT_BITS;
    }

    /** An entry is gone once the time is past its deadline. */
    public boolean isExpired(long nowMillis) {
        long deadline = deadline();
        return deadline != NEVER && nowMillis > deadline;
    }

    /** Moves a deadline that is set, and only ever later: the sweep is not told. */
    public void postpone(long deadline) {
        if (deadline() != NEVER && deadline > deadline()) {
            set(EXPIRY_WORD, deadline, usage());
        }
    }

    /** Whatever the map's eviction policy keeps; the store does not look at it. */
    public int usage() {
        return (int) get(EXPIRY_WORD) & MAX_COUNT;
    }

    public void setUsage(int usage) {
        set(EXPIRY_WORD, deadline(), usage & MAX_COUNT);
    }

    public long lastAccessMillis() {
        return get(ACCESS_WORD) >>> COUNT_BITS;
    }

    /** Stops counting at {@link #MAX_COUNT}. */
    public int hits() {
        return (int) get(ACCESS_WORD) & MAX_COUNT;
    }

    public void countHit(long nowMillis) {
        set(ACCESS_WORD, nowMillis, Math.min(hits() + 1, MAX_COUNT));
    }

    public void moveTo(long address, int words) {
        slotAddress = address;
        width = words;
    }

    public void setAll(EntryMeta meta) {
        set(EXPIRY_WORD, meta.deadline, meta.usage & MAX_COUNT);
        set(ACCESS_WORD, meta.lastAccessMillis, meta.hits);
    }

    private long get(int word) {
        return word < width ? space.buffer(slotAddress).getLong(space.offset(slotAddress) + word * Long.BYTES) : 0;
    }

    private void set(int word, long time, int count) {
        if (word < width) {
            space.buffer(slotAddress)
                    .putLong(space.offset(slotAddress) + word * Long.BYTES, time << COUNT_BITS | count);
        }
    }
}
