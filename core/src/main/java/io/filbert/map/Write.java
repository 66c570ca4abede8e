package io.filbert.map;

import io.filbert.store.Key;
import io.filbert.store.Value;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A write to one key, as its caller asks for it. An interface, so that a decoded request can be one without a copy. */
public interface Write {
    /** A time-to-live or max-idle that stands for the map's own. 0 stands for "forever". */
    long MAP_DEFAULT = -1;

    Key key();

    /** The new value, or null to remove the key. */
    @Nullable
    Value value();

    Condition condition();

    /** What {@link Condition#IF_EQUAL} compares with. */
    Value expected();

    long ttlMillis();

    long maxIdleMillis();

    /** For a removal: whether it is called an eviction. */
    boolean isEviction();

    /** The client that asks, or null if the member itself does. */
    @Nullable
    UUID client();
}
