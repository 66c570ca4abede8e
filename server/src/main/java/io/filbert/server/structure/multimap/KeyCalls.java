package io.filbert.server.structure.multimap;

import io.filbert.map.lock.Lockable;
import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.collection.CollectionCalls;
import io.filbert.server.structure.collection.Given;
import io.filbert.server.structure.collection.Walk;
import io.filbert.server.structure.map.MapServices;
import java.util.List;

/** The calls on one key, each under its partition's lock. The fixed part of each begins with the caller's thread. */
final class KeyCalls implements Blocking {

    private final StoredMultiMap.All multiMaps;
    private final CollectionCalls<Pairs> calls;

    KeyCalls(StoredMultiMap.All multiMaps, CollectionCalls<Pairs> calls) {
        this.multiMaps = multiMaps;
        this.calls = calls;
    }

    List<Operation> operations() {
        return List.of(
                onKey(calls.read(
                                MessageType.MULTI_MAP_GET,
                                (pairs, request, out) -> Walk.of(request).copy(pairs.ofKey(), Long.MAX_VALUE, out)))
                        .inSteps(),
                onKey(calls.figure(MessageType.MULTI_MAP_CONTAINS_KEY, (pairs, out) -> out.putBoolean(pairs.hasKey()))),
                onKey(calls.figure(MessageType.MULTI_MAP_CONTAINS_ENTRY, (pairs, out) -> out.putBoolean(find(pairs)))),
                onKey(calls.figure(
                        MessageType.MULTI_MAP_VALUE_COUNT,
                        (pairs, out) -> out.putInt((int) Math.min(pairs.valueCount(), Integer.MAX_VALUE)))),
                awaitingLock(MessageType.MULTI_MAP_PUT, Action.PUT, KeyCalls::put),
                awaitingLock(MessageType.MULTI_MAP_REMOVE_ENTRY, Action.REMOVE, KeyCalls::removePair),
                awaitingLock(MessageType.MULTI_MAP_REMOVE, Action.REMOVE, this::removeKey)
                        .inSteps(),
                // As in Hazelcast, these two pass locks by, and no listener hears of a delete.
                onKey(calls.write(
                                MessageType.MULTI_MAP_DELETE,
                                Action.REMOVE,
                                (pairs, request, out) ->
                                        Walk.of(request).removeIf(pairs.ofKey().quietly(), () -> true)))
                        .inSteps(),
                calls.write(MessageType.MULTI_MAP_PUT_ALL, Action.PUT, KeyCalls::putAll)
                        .inSteps());
    }

    @Override
    public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
        return multiMaps
                .locks(request.partition)
                .await(
                        request.object(Lockable.class),
                        request.key,
                        MapServices.holderOf(request),
                        patienceMillis,
                        signal);
    }

    @Override
    public void timedOut(MessageWriter out) {
        out.putBoolean(false);
    }

    private Operation awaitingLock(MessageType type, Action action, CollectionCalls.Handler<Pairs> handler) {
        CollectionCalls.Handler<Pairs> inTurn = (pairs, request, out) ->
                hasBegun(request) || mayWrite(pairs, request) ? handler.run(pairs, request, out) : Outcome.BLOCKED;
        return onKey(calls.write(type, action, inTurn)).blocking(this, Operation.Order.FOLLOWS);
    }

    private static boolean hasBegun(Request request) {
        return request.continuation != null && request.continuation.hasChanged;
    }

    private boolean mayWrite(Pairs pairs, Request request) {
        return !pairs.hasLocks()
                || multiMaps
                        .locks(request.partition)
                        .letsWrite(request.object(Lockable.class), request.key, MapServices.holderOf(request));
    }

    private static Operation onKey(Operation operation) {
        return operation.decodedBy(request -> {
            request.onlyKey();
            request.thread = request.message.fixedLong(0);
        });
    }

    private static boolean find(Pairs pairs) {
        pairs.request.message.nextData();
        return pairs.findGiven();
    }

    private static Outcome put(Pairs pairs, Request request, Outbox out) {
        request.message.nextData();
        return CollectionCalls.answer(CollectionCalls.addOne(pairs), out);
    }

    private static Outcome putAll(Pairs pairs, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        Given given = walk.given(request, true);
        return pairs.inOneGroup(walk, () -> given.forEach(pairs, pairs::admit, pairs::add));
    }

    private static Outcome removePair(Pairs pairs, Request request, Outbox out) {
        return CollectionCalls.answer(find(pairs) ? CollectionCalls.removeOne(pairs) : Outcome.SKIPPED, out);
    }

    /** It first measures the values, so that it removes none if they would not fit its reply. */
    private Outcome removeKey(Pairs pairs, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        if (!walk.isInSecondPass) {
            long[] bytes = {walk.count};
            Outcome outcome = walk.find(
                    pairs.ofKey(), () -> (bytes[0] += Frames.HEADER_BYTES + pairs.length()) > out.maxReplyBytes() / 2);
            if (outcome == Outcome.APPLIED) {
                throw new RequestException(
                        ErrorCode.RESULT_TOO_LARGE,
                        "The values of this key take more than " + (out.maxReplyBytes() >> 21) + " MiB; use delete");
            }
            walk.count = bytes[0];
            if (outcome == Outcome.UNFINISHED) {
                return outcome;
            }
            walk.isInSecondPass = true;
            walk.position = null;
            walk.count = 0;
        }
        return walk.take(calls.view().apply(request).ofKey(), Long.MAX_VALUE, Integer.MAX_VALUE, out);
    }
}
