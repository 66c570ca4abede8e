package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Invoker;
import io.filbert.client.internal.net.Subscription;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.protocol.MessageType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads one map's values by key, through its near cache if it has one, and tells that of this client's writes. */
final class Reads<K, V> {
    private final ObjectCalls calls;
    private final Invoker invoker;
    private final @Nullable NearCache near;

    Reads(ObjectCalls calls, @Nullable NearCache near) {
        this.calls = calls;
        this.near = near;
        invoker = calls.invoker;
    }

    @Nullable
    V get(byte[] key) {
        byte[] cached = near == null ? null : near.get(key);
        return cached != null ? decode(cached) : calls.nextOrNull(invoker.call(toGet(key)));
    }

    CompletableFuture<@Nullable V> getAsync(byte[] key) {
        byte[] cached = near == null ? null : near.get(key);
        return cached != null
                ? CompletableFuture.completedFuture(cached).thenApply(this::decode)
                : invoker.async(toGet(key), calls::nextOrNull);
    }

    Map<K, V> getAll(Set<K> keys) {
        Map<K, V> found = new HashMap<>();
        Map<Integer, List<byte[]>> byPartition = new HashMap<>();
        for (K key : keys) {
            byte[] data = calls.key(key);
            byte[] cached = near == null ? null : near.get(data);
            if (cached != null) {
                found.put(key, requireNonNull(decode(cached)));
            } else {
                byPartition
                        .computeIfAbsent(calls.partitionOf(data), partition -> new ArrayList<>())
                        .add(data);
            }
        }
        List<Call> started = new ArrayList<>();
        byPartition.forEach((partition, missing) -> {
            Call call = calls.named(new Call(MessageType.MAP_GET_ALL, partition, 0));
            call.request.begin();
            missing.forEach(call.request::bytes);
            call.request.end();
            if (near != null) {
                near.fillFrom(call, missing);
            }
            started.add(invoker.start(call));
        });
        started.forEach(call -> calls.<K, V>readEntries(invoker.await(call), found::put));
        return found;
    }

    boolean isNearCache(Subscription subscription) {
        return subscription == near;
    }

    /** Makes sure that this client reads what it has written, without waiting for the member's event. */
    Call changing(byte[] key, Call write) {
        return near == null ? write : near.invalidateAround(write, List.of(key));
    }

    /** Null stands for all keys. */
    Call changingAll(@Nullable List<byte[]> keys, Call write) {
        return near == null ? write : near.invalidateAround(write, keys);
    }

    private Call toGet(byte[] key) {
        Call call = calls.onKey(MessageType.MAP_GET, key, ObjectCalls.thread());
        if (near != null) {
            near.fillFrom(call, List.of(key));
        }
        return call;
    }

    private @Nullable V decode(byte[] value) {
        return calls.toObject(value, 0, value.length);
    }
}
