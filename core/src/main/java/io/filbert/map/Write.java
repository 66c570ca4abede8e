package io.filbert.map;

import io.filbert.store.record.EntryMeta;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A write to one key, as its caller asks for it. An interface, so that a decoded request can be one without a copy. The
 * defaults are those of a plain write by the member itself.
 */
public interface Write {
    /** A time-to-live or max-idle that stands for the map's own. 0 stands for "forever". */
    long MAP_DEFAULT = -1;

    Key key();

    /** The new value, or null to remove the key. */
    @Nullable
    Value value();

    default Condition condition() {
        return Condition.ALWAYS;
    }

    /** What {@link Condition#IF_EQUAL} compares with. */
    default Value expected() {
        throw new IllegalStateException("The write compares nothing");
    }

    default long ttlMillis() {
        return MAP_DEFAULT;
    }

    default long maxIdleMillis() {
        return MAP_DEFAULT;
    }

    /** Lets a structure that works lifetimes out by itself have the last word on an entry that is not plain. */
    default void adjust(EntryMeta meta) {}

    /** For a removal: whether it is called an eviction. */
    default boolean isEviction() {
        return false;
    }

    /** The client that asks, or null if the member itself does. */
    default @Nullable UUID client() {
        return null;
    }
}
