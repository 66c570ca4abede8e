package io.filbert.client.internal.map;

import static java.util.Objects.requireNonNull;

import io.filbert.client.IMap;
import io.filbert.client.internal.net.Call;
import io.filbert.client.internal.net.Message;
import io.filbert.client.internal.object.ObjectCalls;
import io.filbert.client.query.Aggregator;
import io.filbert.client.query.IndexConfig;
import io.filbert.client.query.IndexType;
import io.filbert.client.query.Predicate;
import io.filbert.client.query.Projection;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The calls of an {@link IMap} that have the members look into entries: queries, indexes and entry processors. */
@SuppressWarnings("TypeParameterUnusedInFormals") // Only the caller knows what a processor returns.
abstract sealed class QueriedMap<K, V> extends KeyedMap<K, V> permits RemoteMap {
    QueriedMap(ObjectCalls calls, @Nullable NearCache near) {
        super(calls, near);
    }

    @Override
    public Set<K> keySet(Predicate<K, V> predicate) {
        List<K> keys = select(Selection.KEYS, predicate, calls::next);
        return Collections.unmodifiableSet(new LinkedHashSet<>(keys));
    }

    @Override
    public Collection<V> values(Predicate<K, V> predicate) {
        return select(Selection.VALUES, predicate, calls::next);
    }

    @Override
    public Set<Map.Entry<K, V>> entrySet(Predicate<K, V> predicate) {
        List<Map.Entry<K, V>> entries =
                select(Selection.ENTRIES, predicate, reply -> Map.entry(calls.<K>next(reply), calls.<V>next(reply)));
        return Collections.unmodifiableSet(new LinkedHashSet<>(entries));
    }

    @Override
    public void removeAll(Predicate<K, V> predicate) {
        invoker.call(reads.changingAll(null, where(MessageType.MAP_REMOVE_ALL, predicate)));
    }

    @Override
    public <R> @Nullable R aggregate(Aggregator<? super Map.Entry<K, V>, R> aggregator) {
        return calls.nextOrNull(
                invoker.call(calls.onWhole(MessageType.MAP_AGGREGATE).add(calls.value(aggregator))));
    }

    @Override
    public <R> @Nullable R aggregate(Aggregator<? super Map.Entry<K, V>, R> aggregator, Predicate<K, V> predicate) {
        return calls.nextOrNull(invoker.call(where(MessageType.MAP_AGGREGATE_WITH_PREDICATE, predicate, aggregator)));
    }

    @Override
    public <R> Collection<R> project(Projection<? super Map.Entry<K, V>, R> projection) {
        return projected(invoker.call(calls.onWhole(MessageType.MAP_PROJECT).add(calls.value(projection))));
    }

    @Override
    public <R> Collection<R> project(Projection<? super Map.Entry<K, V>, R> projection, Predicate<K, V> predicate) {
        return projected(invoker.call(where(MessageType.MAP_PROJECT_WITH_PREDICATE, predicate, projection)));
    }

    @Override
    public <R> Iterator<R> iterator(
            int fetchSize, Projection<? super Map.Entry<K, V>, R> projection, Predicate<K, V> predicate) {
        IntStream partitions = predicate instanceof InPartitions<K, V> some
                ? some.keys().stream()
                        .map(calls::key)
                        .mapToInt(calls::partitionOf)
                        .distinct()
                : IntStream.range(0, invoker.partitionCount());
        List<byte[]> query = List.of(calls.value(projection), Selection.unpaged(calls, targetOf(predicate)));
        return new BatchIterator<>(calls, MessageType.MAP_FETCH_WITH_QUERY, partitions, fetchSize, query) {
            @Override
            Batch<R> read(Message reply) {
                List<R> results = projected(reply);
                return new Batch<>(requireNonNull(reply.nextBytesOrNull()), results);
            }
        };
    }

    @Override
    public void addIndex(IndexConfig index) {
        Call call = calls.onWhole(MessageType.MAP_ADD_INDEX);
        MessageWriter out = call.request.begin().frame().putInt(index.getType() == IndexType.SORTED ? 0 : 1);
        String name = index.getName();
        (name == null ? out.nullFrame() : out.string(name)).begin();
        index.getAttributes().forEach(out::string);
        // No bitmap options. Those of a B-tree are left out, since Hazelcast trips over a null there.
        out.end().nullFrame().end();
        invoker.call(call);
    }

    @Override
    public <R> @Nullable R executeOnKey(K key, Object entryProcessor) {
        return calls.nextOrNull(invoker.call(onKey(MessageType.MAP_EXECUTE_ON_KEY, key, entryProcessor)));
    }

    @Override
    public <R> CompletionStage<@Nullable R> submitToKey(K key, Object entryProcessor) {
        return invoker.async(onKey(MessageType.MAP_SUBMIT_TO_KEY, key, entryProcessor), calls::nextOrNull);
    }

    @Override
    public <R> Map<K, R> executeOnKeys(Set<K> keys, Object entryProcessor) {
        return results(invoker.call(onKeys(keys, entryProcessor)));
    }

    @Override
    public <R> CompletionStage<Map<K, R>> submitToKeys(Set<K> keys, Object entryProcessor) {
        return invoker.async(onKeys(keys, entryProcessor), this::results);
    }

    @Override
    public <R> Map<K, R> executeOnEntries(Object entryProcessor) {
        Call call = calls.onWhole(MessageType.MAP_EXECUTE_ON_ALL_KEYS).add(calls.value(entryProcessor));
        return results(invoker.call(reads.changingAll(null, call)));
    }

    @Override
    public <R> Map<K, R> executeOnEntries(Object entryProcessor, Predicate<K, V> predicate) {
        Call call = where(MessageType.MAP_EXECUTE_WITH_PREDICATE, predicate, entryProcessor);
        return results(invoker.call(reads.changingAll(null, call)));
    }

    private <T> List<T> select(Selection selection, Predicate<K, V> predicate, Function<Message, T> item) {
        if (!(targetOf(predicate) instanceof Paging<K, V> paging)) {
            return list(invoker.call(where(selection.whole, predicate)), item);
        }
        List<Object> keys = predicate instanceof InPartitions<K, V> some ? some.keys() : List.of();
        Message reply = invoker.call(paging.writeTo(toOwner(selection.paged, predicate), calls, selection, keys));
        List<T> items = list(reply, item);
        paging.readAnchors(reply);
        return items;
    }

    private Predicate<K, V> targetOf(Predicate<K, V> predicate) {
        return predicate instanceof InPartitions<K, V> some ? some.target() : predicate;
    }

    /** A request with the map's name, some objects, and then a predicate. */
    private Call where(MessageType type, Predicate<K, V> predicate, Object... before) {
        Call call = toOwner(type, predicate);
        for (Object object : before) {
            call.request.bytes(calls.value(object));
        }
        return call.add(Selection.unpaged(calls, predicate));
    }

    /** Any member would do, but the owner of a partition predicate's key saves a hop. */
    private Call toOwner(MessageType type, Predicate<K, V> predicate) {
        return predicate instanceof InPartitions<K, V> some
                ? calls.named(
                        new Call(type, calls.partitionOf(calls.key(some.keys().get(0))), 0))
                : calls.onWhole(type);
    }

    private Call onKey(MessageType type, K key, Object processor) {
        byte[] data = calls.key(key);
        Call call = new Call(type, calls.partitionOf(data), data.length);
        call.request.putLong(ObjectCalls.thread());
        return reads.changing(
                data, calls.named(call).add(calls.value(processor)).add(data));
    }

    private Call onKeys(Set<K> keys, Object processor) {
        List<byte[]> data = keys.stream().map(calls::key).toList();
        Call call = calls.onWhole(MessageType.MAP_EXECUTE_ON_KEYS).add(calls.value(processor));
        call.request.begin();
        data.forEach(call.request::bytes);
        call.request.end();
        return reads.changingAll(data, call);
    }

    private <R> Map<K, R> results(Message reply) {
        Map<K, R> results = new HashMap<>();
        for (reply.reader.begin(); !reply.reader.skipEnd(); ) {
            K key = calls.next(reply);
            R result = calls.nextOrNull(reply);
            if (result != null) {
                results.put(key, result);
            }
        }
        return results;
    }

    @SuppressWarnings("NullAway") // A missing attribute is a null item.
    private <R> List<R> projected(Message reply) {
        return list(reply, calls::nextOrNull);
    }

    private static <T> List<T> list(Message reply, Function<Message, T> item) {
        return Collections.unmodifiableList(reply.nextList(item));
    }
}
