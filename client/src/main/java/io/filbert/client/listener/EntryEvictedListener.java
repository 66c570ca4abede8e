package io.filbert.client.listener;

/** Hears that an entry was evicted. */
@FunctionalInterface
public interface EntryEvictedListener<K, V> extends MapListener {
    /** Is called for each such change. */
    void entryEvicted(EntryEvent<K, V> event);
}
