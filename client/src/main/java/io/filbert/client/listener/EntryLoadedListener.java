package io.filbert.client.listener;

/** Hears that an entry was loaded from the map's store. */
@FunctionalInterface
public interface EntryLoadedListener<K, V> extends MapListener {
    /** Is called for each such change. */
    void entryLoaded(EntryEvent<K, V> event);
}
