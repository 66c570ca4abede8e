package io.filbert.client.listener;

/** Hears that an entry has expired. */
@FunctionalInterface
public interface EntryExpiredListener<K, V> extends MapListener {
    /** Is called for each such change. */
    void entryExpired(EntryEvent<K, V> event);
}
