package io.filbert.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.filbert.client.listener.MapListener;
import io.filbert.client.listener.MapPartitionLostListener;
import io.filbert.client.query.Aggregator;
import io.filbert.client.query.IndexConfig;
import io.filbert.client.query.IndexType;
import io.filbert.client.query.Predicate;
import io.filbert.client.query.Projection;
import java.time.Duration;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A map in the cluster, with the names and signatures of Hazelcast's {@code IMap}. It is thread-safe.
 *
 * <p>Keys and values are never null. They are copied, and compared by their serialized bytes. A time-to-live or max-idle
 * of 0 means for ever, and a negative one, or none, means the map's setting. Every write starts both anew.
 *
 * <p>Any call can throw a {@link FilbertException}. Writes to a key that another thread has locked wait for it, as {@code lock} does. The
 * stages of the async forms complete on the client's callback threads.
 *
 * <p>Unlike other maps, it equals only itself, and {@code toString} and {@code hashCode} read no entries.
 */
public interface IMap<K, V> extends ConcurrentMap<K, V>, Iterable<Map.Entry<K, V>>, DistributedObject {

    /** Returns the entries of those keys that have one, read with one request for each partition. */
    Map<K, V> getAll(Set<K> keys);

    /** Returns an entry with its statistics, or null. This is no use of the entry. */
    @Nullable
    EntryView<K, V> getEntryView(K key);

    /** Like {@link #put(Object, Object)}, with a time-to-live. */
    default @Nullable V put(K key, V value, long ttl, TimeUnit ttlUnit) {
        return put(key, value, ttl, ttlUnit, -1, NANOSECONDS);
    }

    /** Like {@link #put(Object, Object)}, with a time-to-live and a max-idle. */
    @Nullable
    V put(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit);

    /** Like {@link #putIfAbsent(Object, Object)}, with a time-to-live. */
    default @Nullable V putIfAbsent(K key, V value, long ttl, TimeUnit ttlUnit) {
        return putIfAbsent(key, value, ttl, ttlUnit, -1, NANOSECONDS);
    }

    /** Like {@link #putIfAbsent(Object, Object)}, with a time-to-live and a max-idle. */
    @Nullable
    V putIfAbsent(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit);

    /** Stores a value. It is cheaper than {@code put}, since the old value is not sent back. */
    default void set(K key, V value) {
        set(key, value, -1, NANOSECONDS);
    }

    /** Like {@link #set(Object, Object)}, with a time-to-live. */
    default void set(K key, V value, long ttl, TimeUnit ttlUnit) {
        set(key, value, ttl, ttlUnit, -1, NANOSECONDS);
    }

    /** Like {@link #set(Object, Object)}, with a time-to-live and a max-idle. */
    void set(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit);

    /** Like {@code set}, but the map's store is not given the value. */
    default void putTransient(K key, V value, long ttl, TimeUnit ttlUnit) {
        putTransient(key, value, ttl, ttlUnit, -1, NANOSECONDS);
    }

    /** Like {@code set}, but the map's store is not given the value. */
    void putTransient(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit);

    /** Stores entries, with one request for each partition. It is not atomic: after a failure, some may be stored. */
    @Override
    void putAll(Map<? extends K, ? extends V> entries);

    /** The same as {@link #putAll}. */
    void setAll(Map<? extends K, ? extends V> entries);

    /** Gives an entry a new time-to-live from now on, and returns false if there is no entry. */
    boolean setTtl(K key, long ttl, TimeUnit timeunit);

    /** Removes an entry. It is cheaper than {@code remove}, since the old value is not sent back. */
    void delete(Object key);

    /** Stores a value, and returns false if the key stays locked for the whole time-out. */
    boolean tryPut(K key, V value, long timeout, TimeUnit timeunit);

    /** Removes an entry, and returns false if there is none or the key stays locked for the whole time-out. */
    boolean tryRemove(K key, long timeout, TimeUnit timeunit);

    /** Removes an entry as an eviction does, and returns whether there was one. */
    boolean evict(K key);

    /** Evicts all entries that are not locked. */
    void evictAll();

    /** Waits until the map's store has all earlier writes. */
    void flush();

    /** Loads all the keys that the map's store names. With {@code replaceExistingValues}, also those that have entries. */
    void loadAll(boolean replaceExistingValues);

    /** Like {@link #loadAll(boolean)}, for these keys. */
    void loadAll(Set<K> keys, boolean replaceExistingValues);

    /** Removes the map with its entries and locks. Using it afterwards creates it anew. */
    @Override
    void destroy();

    /** Like {@link #put(Object, Object)}, with a time-to-live. */
    default @Nullable V put(K key, V value, Duration ttl) {
        return put(key, value, NANOSECONDS.convert(ttl), NANOSECONDS);
    }

    /** Like {@link #put(Object, Object)}, with a time-to-live and a max-idle. */
    default @Nullable V put(K key, V value, Duration ttl, Duration maxIdle) {
        return put(key, value, NANOSECONDS.convert(ttl), NANOSECONDS, NANOSECONDS.convert(maxIdle), NANOSECONDS);
    }

    /** Like {@link #putIfAbsent(Object, Object)}, with a time-to-live. */
    default @Nullable V putIfAbsent(K key, V value, Duration ttl) {
        return putIfAbsent(key, value, NANOSECONDS.convert(ttl), NANOSECONDS);
    }

    /** Like {@link #putIfAbsent(Object, Object)}, with a time-to-live and a max-idle. */
    default @Nullable V putIfAbsent(K key, V value, Duration ttl, Duration maxIdle) {
        return putIfAbsent(
                key, value, NANOSECONDS.convert(ttl), NANOSECONDS, NANOSECONDS.convert(maxIdle), NANOSECONDS);
    }

    /** Like {@link #set(Object, Object)}, with a time-to-live. */
    default void set(K key, V value, Duration ttl) {
        set(key, value, NANOSECONDS.convert(ttl), NANOSECONDS);
    }

    /** Like {@link #set(Object, Object)}, with a time-to-live and a max-idle. */
    default void set(K key, V value, Duration ttl, Duration maxIdle) {
        set(key, value, NANOSECONDS.convert(ttl), NANOSECONDS, NANOSECONDS.convert(maxIdle), NANOSECONDS);
    }

    /** Does a {@code put} without waiting for it. */
    default CompletionStage<@Nullable V> putAsync(K key, V value) {
        return putAsync(key, value, -1, NANOSECONDS);
    }

    /** Like {@link #putAsync(Object, Object)}, with a time-to-live. */
    default CompletionStage<@Nullable V> putAsync(K key, V value, long ttl, TimeUnit ttlUnit) {
        return putAsync(key, value, ttl, ttlUnit, -1, NANOSECONDS);
    }

    /** Like {@link #putAsync(Object, Object)}, with a time-to-live and a max-idle. */
    CompletionStage<@Nullable V> putAsync(
            K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit);

    /** Like {@link #putAsync(Object, Object)}, with a time-to-live. */
    default CompletionStage<@Nullable V> putAsync(K key, V value, Duration ttl) {
        return putAsync(key, value, NANOSECONDS.convert(ttl), NANOSECONDS);
    }

    /** Like {@link #putAsync(Object, Object)}, with a time-to-live and a max-idle. */
    default CompletionStage<@Nullable V> putAsync(K key, V value, Duration ttl, Duration maxIdle) {
        return putAsync(key, value, NANOSECONDS.convert(ttl), NANOSECONDS, NANOSECONDS.convert(maxIdle), NANOSECONDS);
    }

    /** Does a {@code set} without waiting for it. */
    default CompletionStage<@Nullable Void> setAsync(K key, V value) {
        return setAsync(key, value, -1, NANOSECONDS);
    }

    /** Like {@link #setAsync(Object, Object)}, with a time-to-live. */
    default CompletionStage<@Nullable Void> setAsync(K key, V value, long ttl, TimeUnit ttlUnit) {
        return setAsync(key, value, ttl, ttlUnit, -1, NANOSECONDS);
    }

    /** Like {@link #setAsync(Object, Object)}, with a time-to-live and a max-idle. */
    CompletionStage<@Nullable Void> setAsync(
            K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit);

    /** Like {@link #setAsync(Object, Object)}, with a time-to-live. */
    default CompletionStage<@Nullable Void> setAsync(K key, V value, Duration ttl) {
        return setAsync(key, value, NANOSECONDS.convert(ttl), NANOSECONDS);
    }

    /** Like {@link #setAsync(Object, Object)}, with a time-to-live and a max-idle. */
    default CompletionStage<@Nullable Void> setAsync(K key, V value, Duration ttl, Duration maxIdle) {
        return setAsync(key, value, NANOSECONDS.convert(ttl), NANOSECONDS, NANOSECONDS.convert(maxIdle), NANOSECONDS);
    }

    /** Gives an entry a new time-to-live from now on, and returns false if there is no entry. */
    default boolean setTtl(K key, Duration ttl) {
        return setTtl(key, NANOSECONDS.convert(ttl), NANOSECONDS);
    }

    /** Does a {@code get} without waiting for it. */
    CompletionStage<@Nullable V> getAsync(K key);

    /** Does a {@code remove} without waiting for it. */
    CompletionStage<@Nullable V> removeAsync(K key);

    /** Does a {@code delete} without waiting for it. The result says whether there was an entry. */
    CompletionStage<Boolean> deleteAsync(K key);

    /** Does a {@link #putAll} without waiting for it. */
    CompletionStage<@Nullable Void> putAllAsync(Map<? extends K, ? extends V> entries);

    /** The same as {@link #putAllAsync}. */
    CompletionStage<@Nullable Void> setAllAsync(Map<? extends K, ? extends V> entries);

    /** Returns a copy of all keys. It does not follow later changes, but removing from it removes from the map. */
    @Override
    Set<K> keySet();

    /** Returns a copy of all values. It does not follow later changes, but removing from it removes from the map. */
    @Override
    Collection<V> values();

    /** Returns a copy of all entries. It does not follow later changes, but its own changes are made to the map too. */
    @Override
    Set<Map.Entry<K, V>> entrySet();

    /** Fetches entries as they are needed. An entry that is present throughout appears exactly once. */
    @Override
    Iterator<Map.Entry<K, V>> iterator();

    /** Like {@link #iterator()}, with about so many entries in each request. */
    Iterator<Map.Entry<K, V>> iterator(int fetchSize);

    /** Returns the keys of the entries that match, as a read-only copy. */
    Set<K> keySet(Predicate<K, V> predicate);

    /** Returns the values of the entries that match, as a read-only copy. */
    Collection<V> values(Predicate<K, V> predicate);

    /** Returns the entries that match, as a read-only copy. */
    Set<Map.Entry<K, V>> entrySet(Predicate<K, V> predicate);

    /** Removes the entries that match. It is not atomic: after a failure, some may be removed. */
    void removeAll(Predicate<K, V> predicate);

    /** Aggregates all entries. */
    <R> @Nullable R aggregate(Aggregator<? super Map.Entry<K, V>, R> aggregator);

    /** Aggregates the entries that match. */
    <R> @Nullable R aggregate(Aggregator<? super Map.Entry<K, V>, R> aggregator, Predicate<K, V> predicate);

    /** Returns a result for each entry, which is null for a missing attribute. */
    <R> Collection<R> project(Projection<? super Map.Entry<K, V>, R> projection);

    /** Like {@link #project(Projection)}, for the entries that match. */
    <R> Collection<R> project(Projection<? super Map.Entry<K, V>, R> projection, Predicate<K, V> predicate);

    /** Like {@link #project(Projection, Predicate)}, but fetches about so many results at a time, as they are needed. */
    <R> Iterator<R> iterator(
            int fetchSize, Projection<? super Map.Entry<K, V>, R> projection, Predicate<K, V> predicate);

    /** Adds an index, unless it is there. It changes no answer. */
    void addIndex(IndexConfig indexConfig);

    /** Like {@link #addIndex(IndexConfig)}. */
    default void addIndex(IndexType type, String... attributes) {
        addIndex(new IndexConfig(type, attributes));
    }

    /**
     * Has a key's owner run an entry processor on it, atomically, and returns the result. The processor is serialized
     * like a value, and the member must be able to read it as a {@code com.hazelcast.map.EntryProcessor}.
     */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    <R> @Nullable R executeOnKey(K key, Object entryProcessor);

    /** Does an {@link #executeOnKey} without waiting for it. */
    <R> CompletionStage<@Nullable R> submitToKey(K key, Object entryProcessor);

    /** Like {@link #executeOnKey} for each key, and returns the results that are not null. */
    <R> Map<K, R> executeOnKeys(Set<K> keys, Object entryProcessor);

    /** Does an {@link #executeOnKeys} without waiting for it. */
    <R> CompletionStage<Map<K, R>> submitToKeys(Set<K> keys, Object entryProcessor);

    /** Like {@link #executeOnKeys}, for all entries. */
    <R> Map<K, R> executeOnEntries(Object entryProcessor);

    /** Like {@link #executeOnKeys}, for the entries that match. */
    <R> Map<K, R> executeOnEntries(Object entryProcessor, Predicate<K, V> predicate);

    /** Locks a key for this thread, waiting for as long as that takes, and through interrupts. Locks are reentrant. */
    void lock(K key);

    /** Like {@link #lock(Object)}, with a positive lease after which the lock ends by itself. */
    void lock(K key, long leaseTime, TimeUnit timeUnit);

    /** Locks a key if nobody else holds it, and returns whether it did. */
    boolean tryLock(K key);

    /** Locks a key if it becomes free in time, and returns whether it did. */
    boolean tryLock(K key, long time, TimeUnit timeunit) throws InterruptedException;

    /** Like {@link #tryLock(Object, long, TimeUnit)}, with a lease after which the lock ends by itself. */
    boolean tryLock(K key, long time, TimeUnit timeunit, long leaseTime, TimeUnit leaseTimeunit)
            throws InterruptedException;

    /** Returns whether anybody has locked a key. */
    boolean isLocked(K key);

    /** Gives up one hold, or throws {@link IllegalMonitorStateException} if this thread has none. */
    void unlock(K key);

    /** Ends a lock, whoever holds it. */
    void forceUnlock(K key);

    /** Adds a listener for the whole map, and returns its id. It is registered again after a reconnect. */
    UUID addEntryListener(MapListener listener, boolean includeValue);

    /** Adds a listener for one key, and returns its id. */
    UUID addEntryListener(MapListener listener, K key, boolean includeValue);

    /** Adds a listener for the entries whose new value matches, or whose old one does when they go. Returns its id. */
    UUID addEntryListener(MapListener listener, Predicate<K, V> predicate, boolean includeValue);

    /** Like {@link #addEntryListener(MapListener, Predicate, boolean)}, for one key unless that is null. */
    UUID addEntryListener(MapListener listener, Predicate<K, V> predicate, @Nullable K key, boolean includeValue);

    /** Removes a listener, and returns whether it was there. */
    boolean removeEntryListener(UUID id);

    /** Adds a listener for lost partitions, and returns its id. */
    UUID addPartitionLostListener(MapPartitionLostListener listener);

    /** Removes a listener, and returns whether it was there. */
    boolean removePartitionLostListener(UUID id);
}
