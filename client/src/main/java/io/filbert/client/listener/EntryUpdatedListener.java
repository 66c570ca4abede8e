package io.filbert.client.listener;

/** Hears that an entry was written again. */
@FunctionalInterface
public interface EntryUpdatedListener<K, V> extends MapListener {
    /** Is called for each such change. */
    void entryUpdated(EntryEvent<K, V> event);
}
