package io.filbert.server.structure.cache;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.cache.CacheStructure.need;

import io.filbert.catalog.ObjectName;
import io.filbert.map.GridMap;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.Listeners;
import io.filbert.server.engine.event.Event;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.EventWriter;
import io.filbert.server.engine.event.Subscription;
import io.filbert.server.structure.map.NearCacheCalls;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The calls that add and remove a cache's listeners and near caches, and the form of their events.
 *
 * <p>A client that has synchronous listeners holds each write until every one of them has seen an event with that write's
 * <em>completion id</em>. Entries' events carry none. Instead each write is followed, in its partition, by an empty event that
 * only the writer's own listeners get. A client handles a partition's events in order, so its listeners have finished by then.
 * And unlike in Hazelcast, no other client's write that happens to have the same id can end the wait.
 */
final class CacheListeners {
    static final int NO_COMPLETION = -1;

    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);
    private static final int ENTRY_INTEREST = EventTypes.COMPLETED
            | EventTypes.interest(
                    EventTypes.ADDED | EventTypes.LOADED | EventTypes.UPDATED | EventTypes.REMOVED | EventTypes.EXPIRED,
                    true);

    // The protocol's numbers.
    private static final int CREATED = 1;
    private static final int UPDATED = 2;
    private static final int REMOVED = 3;
    private static final int EXPIRED = 4;
    private static final int COMPLETED = 7;

    private final Engine engine;
    private final Caches caches;

    CacheListeners(Engine engine, Caches caches) {
        this.engine = engine;
        this.caches = caches;
    }

    List<Operation> operations() {
        Need toListen = need(Action.LISTEN);
        // These two name the cache without its manager's prefix.
        Need toHearOfLoss = (guard, request) ->
                guard.require(CacheStructure.TYPE.named(caches.fullNameOf(request.nextName())), Action.LISTEN);
        return List.of(
                onConnection(
                        MessageType.CACHE_ADD_ENTRY_LISTENER,
                        NONE,
                        toListen,
                        (session, request) -> add(session, request, ENTRY_INTEREST, EntryEvents::new)),
                onConnection(
                        MessageType.CACHE_ADD_NEAR_CACHE_INVALIDATION_LISTENER,
                        NONE,
                        toListen,
                        (session, request) -> add(session, request, EventTypes.INVALIDATION, Invalidations::new)),
                onConnection(MessageType.CACHE_ADD_PARTITION_LOST_LISTENER, NONE, toHearOfLoss, this::addLossListener),
                Listeners.removal(MessageType.CACHE_REMOVE_ENTRY_LISTENER, toListen),
                Listeners.removal(MessageType.CACHE_REMOVE_INVALIDATION_LISTENER, toListen),
                Listeners.removal(MessageType.CACHE_REMOVE_PARTITION_LOST_LISTENER, toHearOfLoss),
                onConnection(
                        MessageType.CACHE_FETCH_NEAR_CACHE_INVALIDATION_METADATA,
                        NONE,
                        Need.NOTHING,
                        new NearCacheCalls(engine, caches.maps)::fetchMetadata));
    }

    /** Says that a write has ended. Called under its partition's lock. */
    void complete(Request request, GridMap map, int completionId) {
        if (completionId != NO_COMPLETION && engine.events().emitter().wants(map, request.partition)) {
            engine.events()
                    .emitter()
                    .publish(
                            map.objectName(),
                            EventTypes.COMPLETED,
                            request.partition,
                            request.client,
                            completionId,
                            NOTHING,
                            NOTHING);
        }
    }

    /**
     * Likewise for a call of many steps, from its connection.
     *
     * @param partition the one that its client waits for, or {@link Frames#NO_PARTITION} for all
     */
    void complete(Call call, ObjectName cache, int completionId, int partition, Runnable then) {
        if (completionId == NO_COMPLETION || !engine.events().hasListeners(cache)) {
            then.run();
        } else {
            call.announceIn(partition, cache, EventTypes.COMPLETED, completionId, then);
        }
    }

    private static void add(Session session, Request request, int interest, Function<String, EventWriter> writers) {
        String name = request.nextName();
        boolean localOnly = request.message.fixedByte(0) != 0;
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        new Subscription(
                                CacheStructure.TYPE.named(name), interest, localOnly, null, null, writers.apply(name)));
    }

    private void addLossListener(Session session, Request request) {
        String name = caches.fullNameOf(request.nextName());
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        Subscription.toCluster(name, request.message.fixedByte(0) != 0));
    }

    private record EntryEvents(String cache) implements EventWriter {
        @Override
        public void write(Event event, int type, boolean withValues, MessageWriter out) {
            if (type == EventTypes.COMPLETED) {
                out.putInt(COMPLETED).putInt((int) event.number).begin().end();
                return;
            }
            int number = switch (type) {
                case EventTypes.ADDED, EventTypes.LOADED -> CREATED;
                case EventTypes.UPDATED -> UPDATED;
                case EventTypes.REMOVED -> REMOVED;
                default -> EXPIRED;
            };
            out.putInt(number).putInt(NO_COMPLETION).begin();
            event.writeKey(out.begin()
                    .frame()
                    .putInt(number)
                    .putBoolean(number == UPDATED)
                    .string(cache));
            // An entry that has gone has its last value in the place of the new one.
            if (number == CREATED || number == UPDATED) {
                event.writeValue(out, withValues);
            } else {
                event.writeOldValue(out, withValues);
            }
            event.writeOldValue(out, withValues && number == UPDATED);
            out.end().end();
        }
    }

    private record Invalidations(String cache) implements EventWriter {
        @Override
        public void write(Event event, int type, boolean withValues, MessageWriter out) {
            event.writeKey(out.putUuid(event.source)
                    .putUuid(event.partitionUuid)
                    .putLong(event.sequence)
                    .string(cache));
        }

        @Override
        public void writeInvalidateAll(UUID member, Consumer<MessageWriter> lastNumber, MessageWriter out) {
            lastNumber.accept(out.putUuid(member));
            out.string(cache).nullFrame();
        }
    }
}
