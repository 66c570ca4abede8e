package io.filbert.client.internal.map;

import static io.filbert.client.internal.object.ObjectCalls.millis;
import static java.util.Objects.requireNonNull;

import io.filbert.client.IMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.Listening;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.listener.MapListener;
import io.filbert.client.listener.MapPartitionLostEvent;
import io.filbert.client.listener.MapPartitionLostListener;
import io.filbert.client.query.Predicate;
import io.filbert.protocol.MessageType;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The calls of an {@link IMap} on many entries, on locks and on listeners. */
final class RemoteMap<K, V> extends QueriedMap<K, V> {
    private static final int USUAL_FETCH_SIZE = 1000;

    private final KeyLocks locks;

    private record Loss(String getName, int getPartitionId) implements MapPartitionLostEvent {}

    RemoteMap(ObjectCalls calls, @Nullable NearCache near) {
        super(calls, near);
        locks = KeyLocks.ofMap(calls);
    }

    @Override
    public String getName() {
        return calls.name;
    }

    @Override
    public int size() {
        return invoker.call(calls.onWhole(MessageType.MAP_SIZE)).reader.fixedInt(0);
    }

    @Override
    public boolean isEmpty() {
        return invoker.call(calls.onWhole(MessageType.MAP_IS_EMPTY)).isTrue();
    }

    @Override
    public boolean containsValue(Object value) {
        return invoker.call(calls.onWhole(MessageType.MAP_CONTAINS_VALUE).add(calls.value(value)))
                .isTrue();
    }

    @Override
    public Map<K, V> getAll(Set<K> keys) {
        return reads.getAll(keys);
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        Invoker.join(PutAll.start(calls, reads, entries, true));
    }

    @Override
    public void setAll(Map<? extends K, ? extends V> entries) {
        Invoker.join(PutAll.start(calls, reads, entries, false));
    }

    @Override
    public CompletionStage<@Nullable Void> putAllAsync(Map<? extends K, ? extends V> entries) {
        return invoker.threads.completeLater(PutAll.start(calls, reads, entries, true));
    }

    @Override
    public CompletionStage<@Nullable Void> setAllAsync(Map<? extends K, ? extends V> entries) {
        return invoker.threads.completeLater(PutAll.start(calls, reads, entries, false));
    }

    @Override
    public Set<K> keySet() {
        Message reply = invoker.call(calls.onWhole(MessageType.MAP_KEY_SET));
        return Copies.keys(this, new LinkedHashSet<>(reply.<K>nextList(calls::next)));
    }

    @Override
    public Collection<V> values() {
        return Copies.values(copyEntries());
    }

    @Override
    public Set<Map.Entry<K, V>> entrySet() {
        return Copies.entries(copyEntries());
    }

    private List<CopiedEntry<K, V>> copyEntries() {
        return CopiedEntry.readAll(this, invoker.call(calls.onWhole(MessageType.MAP_ENTRY_SET)));
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() {
        return iterator(USUAL_FETCH_SIZE);
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator(int fetchSize) {
        return new EntryIterator<>(this, fetchSize);
    }

    @Override
    public void forEach(BiConsumer<? super K, ? super V> action) {
        requireNonNull(action, "action");
        iterator().forEachRemaining(entry -> action.accept(entry.getKey(), entry.getValue()));
    }

    @Override
    public void clear() {
        invoker.call(reads.changingAll(null, calls.onWhole(MessageType.MAP_CLEAR)));
    }

    @Override
    public void evictAll() {
        invoker.call(reads.changingAll(null, calls.onWhole(MessageType.MAP_EVICT_ALL)));
    }

    @Override
    public void flush() {
        invoker.call(calls.onWhole(MessageType.MAP_FLUSH).mayWait(Call.FOR_EVER));
    }

    @Override
    public void loadAll(boolean replaceExistingValues) {
        invoker.call(reads.changingAll(null, toLoad(MessageType.MAP_LOAD_ALL, replaceExistingValues)));
    }

    @Override
    public void loadAll(Set<K> keys, boolean replaceExistingValues) {
        List<byte[]> all = keys.stream().map(calls::key).toList();
        Call call = toLoad(MessageType.MAP_LOAD_GIVEN_KEYS, replaceExistingValues);
        call.request.begin();
        all.forEach(call.request::bytes);
        call.request.end();
        invoker.call(reads.changingAll(all, call));
    }

    private Call toLoad(MessageType type, boolean replaces) {
        Call call = new Call(type).mayWait(Call.FOR_EVER);
        call.request.putBoolean(replaces);
        return calls.named(call);
    }

    @Override
    public void destroy() {

        invoker.call(reads.changingAll(null, calls.toDestroy()));
        // A Hazelcast member drops a map's listeners with it.
        invoker.subscriptions.renew(reads::isNearCache);
    }

    @Override
    public void lock(K key) {
        locks.lock(calls.key(key), KeyLocks.NO_LEASE);
    }

    @Override
    public void lock(K key, long leaseTime, TimeUnit timeUnit) {
        locks.lock(calls.key(key), KeyLocks.lease(leaseTime, timeUnit));
    }

    @Override
    public boolean tryLock(K key) {
        return locks.tryLock(calls.key(key));
    }

    @Override
    public boolean tryLock(K key, long time, TimeUnit timeunit) throws InterruptedException {
        return locks.tryLock(calls.key(key), millis(time, timeunit), KeyLocks.NO_LEASE);
    }

    @Override
    public boolean tryLock(K key, long time, TimeUnit timeunit, long leaseTime, TimeUnit leaseTimeunit)
            throws InterruptedException {
        return locks.tryLock(
                calls.key(key),
                millis(time, timeunit),
                leaseTime > 0 ? millis(leaseTime, leaseTimeunit) : KeyLocks.NO_LEASE);
    }

    @Override
    public boolean isLocked(K key) {
        return invoker.call(calls.onKey(MessageType.MAP_IS_LOCKED, calls.key(key)))
                .isTrue();
    }

    @Override
    public void unlock(K key) {
        locks.unlock(calls.key(key));
    }

    @Override
    public void forceUnlock(K key) {
        locks.forceUnlock(calls.key(key));
    }

    @Override
    public UUID addEntryListener(MapListener listener, boolean includeValue) {
        return invoker.subscriptions.add(
                new EntrySubscription(calls, requireNonNull(listener), null, null, includeValue));
    }

    @Override
    public UUID addEntryListener(MapListener listener, K key, boolean includeValue) {
        return invoker.subscriptions.add(
                new EntrySubscription(calls, requireNonNull(listener), calls.key(key), null, includeValue));
    }

    @Override
    public UUID addEntryListener(MapListener listener, Predicate<K, V> predicate, boolean includeValue) {
        return addEntryListener(listener, predicate, null, includeValue);
    }

    @Override
    public UUID addEntryListener(
            MapListener listener, Predicate<K, V> predicate, @Nullable K key, boolean includeValue) {
        return invoker.subscriptions.add(new EntrySubscription(
                calls,
                requireNonNull(listener),
                key == null ? null : calls.key(key),
                Selection.unpaged(calls, predicate),
                includeValue));
    }

    @Override
    public boolean removeEntryListener(UUID id) {
        return invoker.subscriptions.remove(id, EntrySubscription.class);
    }

    @Override
    public UUID addPartitionLostListener(MapPartitionLostListener listener) {
        requireNonNull(listener, "listener");
        return new Listening(
                        calls,
                        MessageType.MAP_ADD_PARTITION_LOST_LISTENER,
                        MessageType.MAP_REMOVE_PARTITION_LOST_LISTENER,
                        List.of(),
                        event -> listener.partitionLost(new Loss(calls.name, event.reader.fixedInt(0))))
                .begin();
    }

    @Override
    public boolean removePartitionLostListener(UUID id) {
        return Listening.end(calls, id);
    }

    @Override
    public String toString() {
        return "IMap{name='" + calls.name + "'}";
    }
}
