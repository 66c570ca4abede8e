package io.filbert.client.listener;

/** What has happened to an entry or to a map. */
public enum EntryEventType {
    /** A key that had no entry has one. */
    ADDED,
    /** An entry was removed. */
    REMOVED,
    /** An entry was written again. */
    UPDATED,
    /** An entry was evicted. */
    EVICTED,
    /** An entry has expired. */
    EXPIRED,
    /** The whole map was evicted. */
    EVICT_ALL,
    /** The map was cleared. */
    CLEAR_ALL,
    /** An entry came from the other side of a split cluster. */
    MERGED,
    /** An entry was loaded from the map's store. */
    LOADED
}
