package io.filbert.server.structure.cache;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;

import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.map.MapServices;
import io.filbert.store.Store;
import java.util.Arrays;
import java.util.List;

/** The operations of each {@link CacheCall}. */
final class KeyCalls {
    private KeyCalls() {}

    static List<Operation> operations(MapServices services, Caches caches, CacheListeners listeners) {
        Store store = services.maps().store();
        KeyTurn[] byShard = store.shards().stream()
                .map(shard -> new KeyTurn(services, caches, listeners, caches.maps.shardOf(shard)))
                .toArray(KeyTurn[]::new);
        return Arrays.stream(CacheCall.values())
                .map(call -> inPartition(
                                call.type,
                                call.onlyReads() ? READ : WRITE,
                                call.permission(),
                                (request, out) ->
                                        byShard[store.shardOf(request.partition).number()].execute(call, request, out))
                        .on(caches.maps)
                        .decodedBy(KeyCalls::decode)
                        .blocking(
                                services.claims(),
                                call.onlyReads() ? Operation.Order.FOLLOWS_BUSY : Operation.Order.FOLLOWS))
                .toList();
    }

    /** The protocol names no thread, so one connection's calls on a key all keep their order. */
    private static void decode(Request request) {
        request.onlyKey();
        request.thread = 0;
    }
}
