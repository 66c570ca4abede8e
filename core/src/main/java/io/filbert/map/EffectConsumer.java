package io.filbert.map;

import io.filbert.store.Key;
import io.filbert.store.Value;
import org.jspecify.annotations.Nullable;

/**
 * Hears of every change that a partition's owner makes, in order and under the shard's lock. This is the one way by
 * which changes leave a shard: no operation has a hook of its own. Keys and values are valid during the call only.
 */
public interface EffectConsumer {
    /**
     * Asked before a change, which need not follow.
     *
     * @param bytes the serialized size of what would be stored; 0 for a removal
     * @return {@link Outcome#APPLIED} to let it happen, or the outcome that the write has instead
     */
    Outcome admit(GridMap map, int partition, int bytes);

    /** A key has a new value, or none. */
    void changed(GridMap map, Key key, @Nullable Value value, long version);

    /** A partition of a map has lost all its entries, and perhaps the map is being destroyed. */
    void cleared(GridMap map, int partition, boolean destroyed);
}
