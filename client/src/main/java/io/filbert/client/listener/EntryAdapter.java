package io.filbert.client.listener;

/** An {@link EntryListener} whose methods call {@link #onEntryEvent} or {@link #onMapEvent} unless they are overridden. */
public class EntryAdapter<K, V> implements EntryListener<K, V> {
    /** Makes one that does nothing. */
    public EntryAdapter() {}

    /** Is called for each change of an entry. */
    public void onEntryEvent(EntryEvent<K, V> event) {}

    /** Is called for each change of the whole map. */
    public void onMapEvent(MapEvent event) {}

    @Override
    public void entryAdded(EntryEvent<K, V> event) {
        onEntryEvent(event);
    }

    @Override
    public void entryUpdated(EntryEvent<K, V> event) {
        onEntryEvent(event);
    }

    @Override
    public void entryRemoved(EntryEvent<K, V> event) {
        onEntryEvent(event);
    }

    @Override
    public void entryEvicted(EntryEvent<K, V> event) {
        onEntryEvent(event);
    }

    @Override
    public void entryExpired(EntryEvent<K, V> event) {
        onEntryEvent(event);
    }

    @Override
    public void mapCleared(MapEvent event) {
        onMapEvent(event);
    }

    @Override
    public void mapEvicted(MapEvent event) {
        onMapEvent(event);
    }
}
