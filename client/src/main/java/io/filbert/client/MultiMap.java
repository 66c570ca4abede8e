package io.filbert.client;

import io.filbert.client.listener.MapListener;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * A map in which a key has several values. They form a set or a list, as its settings say. All results are read-only
 * copies. Keys, values and locks are as in an {@link IMap}.
 */
public interface MultiMap<K, V> extends DistributedObject {
    /** Adds a value, and returns false if the key's set has it already. */
    boolean put(K key, V value);

    /** Returns the key's values, which may be none. */
    Collection<V> get(K key);

    /** Removes a value once, and returns whether the key had it. */
    boolean remove(Object key, Object value);

    /** Removes the key's values, and returns them. */
    Collection<V> remove(Object key);

    /** Removes the key's values. */
    void delete(Object key);

    /** Returns whether the key has a value. */
    boolean containsKey(K key);

    /** Returns whether any key has this value. */
    boolean containsValue(Object value);

    /** Returns whether the key has this value. */
    boolean containsEntry(K key, V value);

    /** Returns how many values the key has. */
    int valueCount(K key);

    /** Returns how many values all keys have. */
    int size();

    /** Removes all values. */
    void clear();

    /** Returns the keys. */
    Set<K> keySet();

    /** Returns the values of all keys. */
    Collection<V> values();

    /** Returns the pairs of a key and a value. */
    Set<Map.Entry<K, V>> entrySet();

    /** Adds a listener, and returns its id. A value that is removed is its event's old value. */
    UUID addEntryListener(MapListener listener, boolean includeValue);

    /** Adds a listener to one key, and returns its id. */
    UUID addEntryListener(MapListener listener, K key, boolean includeValue);

    /** Returns false if there is no such listener. */
    boolean removeEntryListener(UUID id);

    /** See {@link IMap#lock(Object)}. */
    void lock(K key);

    /** See {@link IMap#lock(Object, long, TimeUnit)}. */
    void lock(K key, long leaseTime, TimeUnit unit);

    /** See {@link IMap#tryLock(Object)}. */
    boolean tryLock(K key);

    /** See {@link IMap#tryLock(Object, long, TimeUnit)}. */
    boolean tryLock(K key, long time, TimeUnit unit) throws InterruptedException;

    /** Returns whether anybody holds the key's lock. */
    boolean isLocked(K key);

    /** See {@link IMap#unlock}. */
    void unlock(K key);

    /** See {@link IMap#forceUnlock}. */
    void forceUnlock(K key);
}
