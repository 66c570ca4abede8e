package io.filbert.store.record;

/**
 * All that an entry can have beside key, value and version, as a reusable value. A field that is 0 is not set and takes
 * no room. Times are milliseconds since 1970, at most {@link SlotWords#MAX_TIME}.
 */
public final class EntryMeta {
    /** Of an entry that has nothing. Never changed. */
    public static final EntryMeta NONE = new EntryMeta();

    // Kept in the record, so set only by a write.
    public long ttlMillis;
    public long maxIdleMillis;

    /** The end of the time-to-live, needed only with a max-idle, which moves {@link #deadline}. */
    public long ttlDeadline;

    public long createdMillis;
    public long updatedMillis;

    // Kept in the slot.
    public long deadline;
    public int usage;
    public long lastAccessMillis;
    public int hits;

    /** Whether the slot needs room for {@link #usage} even while that is 0. */
    public boolean tracksUsage;

    public EntryMeta clear() {
        ttlMillis = 0;
        maxIdleMillis = 0;
        ttlDeadline = 0;
        createdMillis = 0;
        updatedMillis = 0;
        deadline = 0;
        usage = 0;
        lastAccessMillis = 0;
        hits = 0;
        tracksUsage = false;
        return this;
    }

    /** Whether the entry's times and hits are kept. */
    public boolean hasStatistics() {
        return createdMillis != 0;
    }

    public int slotWidth() {
        return hasStatistics() ? 3 : deadline != SlotWords.NEVER || tracksUsage ? 2 : 1;
    }
}
