package io.filbert.client.internal.map;

import static io.filbert.client.internal.object.ObjectCalls.millis;
import static io.filbert.client.internal.object.ObjectCalls.thread;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.filbert.client.EntryView;
import io.filbert.client.IMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The calls of an {@link IMap} that read or write one entry. Its subclasses add the others. */
abstract sealed class KeyedMap<K, V> implements IMap<K, V> permits QueriedMap {
    private static final long MAP_DEFAULT = -1;

    final ObjectCalls calls;
    final Invoker invoker;
    final Reads<K, V> reads;

    KeyedMap(ObjectCalls calls, @Nullable NearCache near) {
        this.calls = calls;
        invoker = calls.invoker;
        reads = new Reads<>(calls, near);
    }

    @Override
    public @Nullable V get(Object key) {
        return reads.get(calls.key(key));
    }

    @Override
    public CompletionStage<@Nullable V> getAsync(K key) {
        return reads.getAsync(calls.key(key));
    }

    @Override
    public boolean containsKey(Object key) {
        return invoker.call(calls.onKey(MessageType.MAP_CONTAINS_KEY, calls.key(key), thread()))
                .isTrue();
    }

    @Override
    public @Nullable EntryView<K, V> getEntryView(K key) {
        return RemoteEntryView.read(
                calls, invoker.call(calls.onKey(MessageType.MAP_GET_ENTRY_VIEW, calls.key(key), thread())));
    }

    @Override
    public @Nullable V put(K key, V value) {
        return put(key, value, MAP_DEFAULT, MILLISECONDS);
    }

    @Override
    public @Nullable V put(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit) {
        return oldValue(store(PutCall.PUT, key, value, millis(ttl, ttlUnit), millis(maxIdle, maxIdleUnit)));
    }

    @Override
    public CompletionStage<@Nullable V> putAsync(
            K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit) {
        return invoker.async(
                store(PutCall.PUT, key, value, millis(ttl, ttlUnit), millis(maxIdle, maxIdleUnit)), calls::nextOrNull);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return putIfAbsent(key, value, MAP_DEFAULT, MILLISECONDS);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit) {
        return oldValue(store(PutCall.PUT_IF_ABSENT, key, value, millis(ttl, ttlUnit), millis(maxIdle, maxIdleUnit)));
    }

    @Override
    public void set(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit) {
        invoker.call(store(PutCall.SET, key, value, millis(ttl, ttlUnit), millis(maxIdle, maxIdleUnit)));
    }

    @Override
    public CompletionStage<@Nullable Void> setAsync(
            K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit) {
        return invoker.async(
                store(PutCall.SET, key, value, millis(ttl, ttlUnit), millis(maxIdle, maxIdleUnit)), reply -> null);
    }

    @Override
    public void putTransient(K key, V value, long ttl, TimeUnit ttlUnit, long maxIdle, TimeUnit maxIdleUnit) {
        invoker.call(store(PutCall.PUT_TRANSIENT, key, value, millis(ttl, ttlUnit), millis(maxIdle, maxIdleUnit)));
    }

    @Override
    public @Nullable V replace(K key, V value) {
        byte[] data = calls.key(key);
        return oldValue(
                reads.changing(data, calls.onEntry(MessageType.MAP_REPLACE, data, calls.value(value), thread())));
    }

    @Override
    public boolean replace(K key, V oldValue, V newValue) {
        byte[] data = calls.key(key);
        Call call = calls.onEntry(MessageType.MAP_REPLACE_IF_SAME, data, calls.value(oldValue), thread());
        return isTrue(data, call.add(calls.value(newValue)));
    }

    @Override
    public boolean tryPut(K key, V value, long timeout, TimeUnit timeunit) {
        byte[] data = calls.key(key);
        Call call = calls.onEntry(
                MessageType.MAP_TRY_PUT, data, calls.value(value), thread(), Math.max(0, millis(timeout, timeunit)));
        return isTrue(data, call.mayWait(timeunit.toNanos(timeout)));
    }

    @Override
    public boolean setTtl(K key, long ttl, TimeUnit timeunit) {
        byte[] data = calls.key(key);
        return isTrue(data, calls.onKey(MessageType.MAP_SET_TTL, data, millis(ttl, timeunit)));
    }

    @Override
    public @Nullable V remove(Object key) {
        return oldValue(removal(MessageType.MAP_REMOVE, key));
    }

    @Override
    public CompletionStage<@Nullable V> removeAsync(K key) {
        return invoker.async(removal(MessageType.MAP_REMOVE, key), calls::nextOrNull);
    }

    @Override
    public boolean remove(Object key, Object value) {
        return removeSerialized(calls.key(key), calls.value(value));
    }

    @Override
    public boolean tryRemove(K key, long timeout, TimeUnit timeunit) {
        byte[] data = calls.key(key);
        Call call = calls.onKey(MessageType.MAP_TRY_REMOVE, data, thread(), Math.max(0, millis(timeout, timeunit)));
        return isTrue(data, call.mayWait(timeunit.toNanos(timeout)));
    }

    @Override
    public void delete(Object key) {
        invoker.call(removal(MessageType.MAP_DELETE, key));
    }

    @Override
    public CompletionStage<Boolean> deleteAsync(K key) {
        return invoker.async(removal(MessageType.MAP_DELETE, key), Message::isTrue);
    }

    @Override
    public boolean evict(K key) {
        return invoker.call(removal(MessageType.MAP_EVICT, key)).isTrue();
    }

    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        byte[] data = calls.key(key);
        while (true) {
            // The stored bytes are what is compared. The function may change the object, or it may serialize
            // differently.
            byte[] old = invoker.call(calls.onKey(MessageType.MAP_GET, data, thread()))
                    .nextBytesOrNull();
            V value = function.apply(key, old == null ? null : calls.<V>toObject(old, 0, old.length));
            boolean done = old == null
                    ? value == null || putIfAbsent(key, value) == null
                    : isTrue(
                            data,
                            value == null
                                    ? calls.onEntry(MessageType.MAP_REMOVE_IF_SAME, data, old, thread())
                                    : calls.onEntry(MessageType.MAP_REPLACE_IF_SAME, data, old, thread())
                                            .add(calls.value(value)));
            if (done) {
                return value;
            }
        }
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return compute(key, (same, old) -> old == null ? null : function.apply(key, old));
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        requireNonNull(value, "value");
        requireNonNull(function, "function");
        return compute(key, (same, old) -> old == null ? value : function.apply(old, value));
    }

    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        requireNonNull(function, "function");
        forEach((key, seen) -> computeIfPresent(key, (same, old) -> requireNonNull(function.apply(key, old))));
    }

    boolean removeSerialized(byte[] key, byte[] value) {
        return isTrue(key, calls.onEntry(MessageType.MAP_REMOVE_IF_SAME, key, value, thread()));
    }

    void setSerialized(byte[] key, byte[] value) {
        invoker.call(reads.changing(key, PutCall.SET.of(calls, key, value, MAP_DEFAULT, MAP_DEFAULT)));
    }

    private Call store(PutCall kind, K key, V value, long ttlMillis, long maxIdleMillis) {
        byte[] data = calls.key(key);
        return reads.changing(data, kind.of(calls, data, calls.value(value), ttlMillis, maxIdleMillis));
    }

    private Call removal(MessageType type, Object key) {
        byte[] data = calls.key(key);
        return reads.changing(data, calls.onKey(type, data, thread()));
    }

    private @Nullable V oldValue(Call write) {
        return calls.nextOrNull(invoker.call(write));
    }

    private boolean isTrue(byte[] key, Call write) {
        return invoker.call(reads.changing(key, write)).isTrue();
    }
}
