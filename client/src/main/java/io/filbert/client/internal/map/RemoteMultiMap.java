package io.filbert.client.internal.map;

import io.filbert.client.MultiMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.internal.object.RemoteObject;
import io.filbert.client.listener.MapListener;
import io.filbert.protocol.MessageType;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** A multimap, whose locks and listeners are those of a map. */
final class RemoteMultiMap<K, V> extends RemoteObject implements MultiMap<K, V> {
    private final KeyLocks locks;

    RemoteMultiMap(ObjectCalls calls) {
        super(calls);
        locks = KeyLocks.ofMultiMap(calls);
    }

    @Override
    public boolean put(K key, V value) {
        return calls.isTrue(onEntry(MessageType.MULTI_MAP_PUT, key, value));
    }

    @Override
    public Collection<V> get(K key) {
        return calls.listOf(onKey(MessageType.MULTI_MAP_GET, key).reading());
    }

    @Override
    public boolean remove(Object key, Object value) {
        return calls.isTrue(onEntry(MessageType.MULTI_MAP_REMOVE_ENTRY, key, value));
    }

    @Override
    public Collection<V> remove(Object key) {
        return calls.listOf(onKey(MessageType.MULTI_MAP_REMOVE, key));
    }

    @Override
    public void delete(Object key) {
        invoker.call(onKey(MessageType.MULTI_MAP_DELETE, key));
    }

    @Override
    public boolean containsKey(K key) {
        return calls.isTrue(onKey(MessageType.MULTI_MAP_CONTAINS_KEY, key).reading());
    }

    @Override
    public boolean containsValue(Object value) {
        return calls.isTrue(read(MessageType.MULTI_MAP_CONTAINS_VALUE).add(calls.value(value)));
    }

    @Override
    public boolean containsEntry(K key, V value) {
        return calls.isTrue(
                onEntry(MessageType.MULTI_MAP_CONTAINS_ENTRY, key, value).reading());
    }

    @Override
    public int valueCount(K key) {
        return calls.intOf(onKey(MessageType.MULTI_MAP_VALUE_COUNT, key).reading());
    }

    @Override
    public int size() {
        return calls.intOf(read(MessageType.MULTI_MAP_SIZE));
    }

    @Override
    public void clear() {
        invoker.call(calls.onWhole(MessageType.MULTI_MAP_CLEAR));
    }

    @Override
    public Set<K> keySet() {
        return Collections.unmodifiableSet(new HashSet<>(calls.<K>listOf(read(MessageType.MULTI_MAP_KEY_SET))));
    }

    @Override
    public Collection<V> values() {
        return calls.listOf(read(MessageType.MULTI_MAP_VALUES));
    }

    @Override
    public Set<Map.Entry<K, V>> entrySet() {
        Set<Map.Entry<K, V>> entries = new HashSet<>();
        calls.<K, V>readEntries(
                invoker.call(read(MessageType.MULTI_MAP_ENTRY_SET)),
                (key, value) -> entries.add(Map.entry(key, value)));
        return Collections.unmodifiableSet(entries);
    }

    @Override
    public UUID addEntryListener(MapListener listener, boolean includeValue) {
        return invoker.subscriptions.add(new EntrySubscription(calls, listener, null, null, includeValue));
    }

    @Override
    public UUID addEntryListener(MapListener listener, K key, boolean includeValue) {
        return invoker.subscriptions.add(new EntrySubscription(calls, listener, calls.key(key), null, includeValue));
    }

    @Override
    public boolean removeEntryListener(UUID id) {
        return invoker.subscriptions.remove(id, EntrySubscription.class);
    }

    @Override
    public void lock(K key) {
        locks.lock(calls.key(key), KeyLocks.NO_LEASE);
    }

    @Override
    public void lock(K key, long leaseTime, TimeUnit unit) {
        locks.lock(calls.key(key), KeyLocks.lease(leaseTime, unit));
    }

    @Override
    public boolean tryLock(K key) {
        return locks.tryLock(calls.key(key));
    }

    @Override
    public boolean tryLock(K key, long time, TimeUnit unit) throws InterruptedException {
        return locks.tryLock(calls.key(key), ObjectCalls.millis(time, unit), KeyLocks.NO_LEASE);
    }

    @Override
    public boolean isLocked(K key) {
        return calls.isTrue(
                calls.onKey(MessageType.MULTI_MAP_IS_LOCKED, calls.key(key)).reading());
    }

    @Override
    public void unlock(K key) {
        locks.unlock(calls.key(key));
    }

    @Override
    public void forceUnlock(K key) {
        locks.forceUnlock(calls.key(key));
    }

    private Call read(MessageType type) {
        return calls.onWhole(type).reading();
    }

    private Call onKey(MessageType type, Object key) {
        return calls.onKey(type, calls.key(key), ObjectCalls.thread());
    }

    private Call onEntry(MessageType type, Object key, Object value) {
        return calls.onEntry(type, calls.key(key), calls.value(value), ObjectCalls.thread());
    }
}
