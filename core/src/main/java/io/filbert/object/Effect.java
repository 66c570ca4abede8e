package io.filbert.object;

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
        /** Added from the database behind a map. */
        LOADED,
        /** Likewise, for a write that is about to replace it. Only backups care. */
        FETCHED,
        /** Stored again with a new time-to-live. Only backups care. */
        RETIMED,
        REMOVED,
        EVICTED,
        EXPIRED,
        /** Removed as a part of something that is announced as a whole. Only backups care. */
        DROPPED,
        /** A read has put the entry's deadline off. Only backups care. */
        TOUCHED,
        CLEARED,
        EVICTED_ALL,
        DESTROYED,
        /** Something that a structure keeps beside its entries has changed. Only backups care. */
        STATE;

        public boolean hasKey() {
            return compareTo(CLEARED) < 0;
        }

        public boolean hasValue() {
            return compareTo(REMOVED) < 0;
        }
    }

    /** An effect of a structure's own. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record State(int kind, @Nullable Key key, byte[] bytes) {}

    public Kind kind = Kind.ADDED;
    public int partition;

    // Each of these three is left over from an earlier effect unless the kind has it.
    public Key key = new Key();
    public Value value = new Value();
    public EntryMeta meta = EntryMeta.NONE;

    public long version;

    /** Left over from an earlier effect unless the kind is {@link Kind#STATE}. */
    public @Nullable State state;

    /** The entry that a put or a removal ends or a read touches, unless there is none or the disk has lost it. */
    public @Nullable EntryRecord old;

    /** The client that caused it, if one did. */
    public @Nullable UUID client;

    /** In one of {@link StoredObject#eventsOf}: what listeners see in the place of {@link #old}. */
    public @Nullable Value oldValue;

    @Nullable
    EffectGroup group;

    /** The group that it is part of. A change of state never is, and so passes the group's effects. */
    public @Nullable EffectGroup group() {
        return group == null || kind == Kind.STATE ? null : group;
    }

    /** An effect like this one, of another kind, for {@link StoredObject#eventsOf}. */
    public Effect as(Kind otherKind) {
        Effect event = new Effect();
        event.kind = otherKind;
        event.partition = partition;
        event.key = key;
        event.value = value;
        event.old = old;
        event.client = client;
        event.group = group;
        return event;
    }
}
