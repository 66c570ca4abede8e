package io.filbert.map;

import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One change that a partition's owner is about to make. Each shard reuses one, so it is valid only during {@link
 * EffectConsumer#reserve}.
 */
public final class Effect {
    /** What happened. The first group has a key. */
    public enum Kind {
        ADDED,
        UPDATED,
        /** Written by the merge after a split. */
        MERGED,
        /** Stored again with a new time-to-live. Only backups care. */
        RETIMED,
        REMOVED,
        EVICTED,
        EXPIRED,
        /** A read has put the entry's deadline off. Only backups care. */
        TOUCHED,
        /** A key's lock was taken or released. Only backups care. */
        LOCK_CHANGED,

        CLEARED,
        EVICTED_ALL,
        DESTROYED,
        /** The map has an index, and a step of its build was done. Only backups care. */
        INDEXED;

        public boolean hasKey() {
            return compareTo(CLEARED) < 0;
        }

        public boolean hasValue() {
            return compareTo(REMOVED) < 0;
        }
    }

    public Kind kind = Kind.ADDED;
    public int partition;

    // Each of these three is left over from an earlier effect unless the kind has it.
    public Key key = new Key();
    public Value value = new Value();
    public EntryMeta meta = EntryMeta.NONE;

    public long version;

    /** Left over from an earlier effect unless the kind is {@link Kind#LOCK_CHANGED}. */
    public @Nullable LockState lock;

    /** Left over from an earlier effect unless the kind is {@link Kind#INDEXED}. */
    public @Nullable IndexSpec index;

    /** The entry that a put or a removal ends, unless there is none or the disk has lost it. */
    public @Nullable EntryRecord old;

    /** The client that caused it, if one did. */
    public @Nullable UUID client;
}
