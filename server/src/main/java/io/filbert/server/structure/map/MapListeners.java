package io.filbert.server.structure.map;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.map.MapServices.need;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.Listeners;
import io.filbert.server.engine.event.ClientFeed;
import io.filbert.server.engine.event.EntryFilter;
import io.filbert.server.engine.event.Event;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.EventWriter;
import io.filbert.server.engine.event.Subscription;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls that add and remove a map's listeners and near caches, and the form of their events. */
public final class MapListeners {
    private final MapServices services;

    MapListeners(MapServices services) {
        this.services = services;
    }

    List<Operation> operations() {
        Need toListen = need(Action.LISTEN);
        NearCacheCalls nearCaches = new NearCacheCalls(services.engine(), services.maps());
        return List.of(
                onConnection(MessageType.MAP_ADD_ENTRY_LISTENER, NONE, toListen, entryListener(false, false)),
                onConnection(MessageType.MAP_ADD_ENTRY_LISTENER_TO_KEY, NONE, toListen, entryListener(true, false)),
                onConnection(
                        MessageType.MAP_ADD_ENTRY_LISTENER_WITH_PREDICATE, NONE, toListen, entryListener(false, true)),
                onConnection(
                        MessageType.MAP_ADD_ENTRY_LISTENER_TO_KEY_WITH_PREDICATE,
                        NONE,
                        toListen,
                        entryListener(true, true)),
                onConnection(MessageType.MAP_ADD_NEAR_CACHE_INVALIDATION_LISTENER, NONE, toListen, this::addNearCache),
                onConnection(MessageType.MAP_ADD_PARTITION_LOST_LISTENER, NONE, toListen, this::addLossListener),
                Listeners.removal(MessageType.MAP_REMOVE_ENTRY_LISTENER, toListen),
                Listeners.removal(MessageType.MAP_REMOVE_PARTITION_LOST_LISTENER, toListen),
                onConnection(
                        MessageType.MAP_FETCH_NEAR_CACHE_INVALIDATION_METADATA,
                        NONE,
                        Need.NOTHING,
                        nearCaches::fetchMetadata),
                nearCaches.step());
    }

    private Operation.OnConnection entryListener(boolean hasKey, boolean hasPredicate) {
        return (session, request) -> {
            MessageReader in = request.message;
            ObjectName map = services.nextMap(request).objectName();
            ByteBuffer key = hasKey ? ClientFeed.nextKey(in) : null;
            int interest = EventTypes.interest(in.fixedInt(1), in.fixedByte(0) != 0);
            boolean localOnly = in.fixedByte(1 + Integer.BYTES) != 0;
            Call call = new Call(session, request);
            Consumer<@Nullable EntryFilter> add = filter -> session.listeners()
                    .add(
                            call.type,
                            call.correlationId,
                            new Subscription(map, interest, localOnly, key, filter, MapListeners::writeEntryEvent));
            if (hasPredicate) {
                PredicateFilter.compile(services, call, map, Entries.nextData(in), add);
            } else {
                add.accept(null);
            }
        };
    }

    private void addNearCache(Session session, Request request) {
        EventWriter writer = (event, type, withValues, out) -> event.writeKey(
                out.putUuid(event.source).putUuid(event.partitionUuid).putLong(event.sequence));
        ObjectName map = services.nextMap(request).objectName();
        boolean localOnly = request.message.fixedByte(Integer.BYTES) != 0;
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        new Subscription(map, EventTypes.INVALIDATION, localOnly, null, null, writer));
    }

    private void addLossListener(Session session, Request request) {
        String map = services.nextMap(request).name();
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        Subscription.toCluster(map, request.message.fixedByte(0) != 0));
    }

    public static void writeEntryEvent(Event event, int type, boolean withValues, MessageWriter out) {
        out.putInt(type).putUuid(event.member).putInt((int) Math.min(event.number, Integer.MAX_VALUE));
        event.writeKey(out);
        event.writeValue(out, withValues);
        event.writeOldValue(out, withValues);
        // A merge either stores the merging value or changes nothing.
        event.writeValue(out, withValues && type == EventTypes.MERGED);
    }
}
