package io.filbert.client.listener;

/** Hears that an entry came from the other side of a split cluster. */
@FunctionalInterface
public interface EntryMergedListener<K, V> extends MapListener {
    /** Is called for each such change. */
    void entryMerged(EntryEvent<K, V> event);
}
