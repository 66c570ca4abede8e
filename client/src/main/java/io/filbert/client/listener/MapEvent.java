package io.filbert.client.listener;

/** A change of a whole map. */
public interface MapEvent {
    /** Returns the map's name. */
    String getName();

    /** Returns what has happened. */
    EntryEventType getEventType();

    /** Returns how many entries went. */
    int getNumberOfEntriesAffected();
}
