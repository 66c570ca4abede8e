package io.filbert.client.listener;

import org.jspecify.annotations.Nullable;

/** A change of one entry. A listener that did not ask for values gets null for them. */
public interface EntryEvent<K, V> {
    /** Returns the map's name. */
    String getName();

    /** Returns what has happened. */
    EntryEventType getEventType();

    /** Returns the key. */
    K getKey();

    /** Returns the new value, or null if the entry is gone. */
    @Nullable
    V getValue();

    /** Returns the value before the change, or null if there was none. */
    @Nullable
    V getOldValue();

    /** Returns the other side's value in a merge, or else null. */
    @Nullable
    V getMergingValue();
}
