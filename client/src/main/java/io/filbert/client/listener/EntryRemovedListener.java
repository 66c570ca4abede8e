package io.filbert.client.listener;

/** Hears that an entry was removed. */
@FunctionalInterface
public interface EntryRemovedListener<K, V> extends MapListener {
    /** Is called for each such change. */
    void entryRemoved(EntryEvent<K, V> event);
}
