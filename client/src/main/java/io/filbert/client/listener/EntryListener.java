package io.filbert.client.listener;

/** Hears of every change but a merge. {@link EntryAdapter} saves writing the methods that are not needed. */
public interface EntryListener<K, V>
        extends EntryAddedListener<K, V>,
                EntryUpdatedListener<K, V>,
                EntryRemovedListener<K, V>,
                EntryEvictedListener<K, V>,
                EntryExpiredListener<K, V>,
                MapClearedListener,
                MapEvictedListener {}
