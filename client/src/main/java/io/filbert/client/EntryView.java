package io.filbert.client;

/**
 * An entry with its statistics. Times are in milliseconds, and instants count from 1970. The statistics are -1 unless the
 * map has {@code per-entry-stats-enabled}.
 */
public interface EntryView<K, V> {
    /** Returns the key. */
    K getKey();

    /** Returns the value. */
    V getValue();

    /** Returns the bytes that the entry takes on its owner. */
    long getCost();

    /** Returns when the entry was created. */
    long getCreationTime();

    /** Returns when the entry expires, or {@link Long#MAX_VALUE} if it never does. */
    long getExpirationTime();

    /** Returns how often the entry has been used. */
    long getHits();

    /** Returns when the entry was last used. */
    long getLastAccessTime();

    /** Returns when a map store last stored the entry. Filbert's members do not keep that. */
    long getLastStoredTime();

    /** Returns when the entry was last written. */
    long getLastUpdateTime();

    /** Returns the number of updates since the entry was created. */
    long getVersion();

    /** Returns the time-to-live, or {@link Long#MAX_VALUE} if there is none. */
    long getTtl();

    /** Returns the max-idle time, or {@link Long#MAX_VALUE} if there is none. */
    long getMaxIdle();
}
