package io.filbert.client.listener;

/** Hears that a key that had no entry has one. */
@FunctionalInterface
public interface EntryAddedListener<K, V> extends MapListener {
    /** Is called for each such change. */
    void entryAdded(EntryEvent<K, V> event);
}
