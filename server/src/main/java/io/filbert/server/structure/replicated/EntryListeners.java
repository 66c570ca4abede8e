package io.filbert.server.structure.replicated;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;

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
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.PredicateFilter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The listeners and near caches of replicated maps. Their clients fail on any type of event but five, so an expiry is called
 * an eviction, as in Hazelcast, and a merge an addition.
 */
record EntryListeners(MapServices services) {
    private static final int INTEREST = EventTypes.interest(
            EventTypes.ADDED
                    | EventTypes.UPDATED
                    | EventTypes.REMOVED
                    | EventTypes.EXPIRED
                    | EventTypes.MERGED
                    | EventTypes.CLEARED,
            true);

    /** A near cache hears of entries too, but needs no values. */
    private static final EventWriter TO_NEAR_CACHE = new EventWriter() {
        @Override
        public void write(Event event, int type, boolean withValues, MessageWriter out) {
            event.writeKey(begin(event.hasKey() ? EventTypes.UPDATED : EventTypes.CLEARED, event.member, 1, out));
            out.nullFrame().nullFrame().nullFrame();
        }

        @Override
        public void writeInvalidateAll(UUID member, Consumer<MessageWriter> lastNumber, MessageWriter out) {
            begin(EventTypes.CLEARED, member, 0, out)
                    .nullFrame()
                    .nullFrame()
                    .nullFrame()
                    .nullFrame();
        }
    };

    List<Operation> operations() {
        Need toListen = Need.on(ReplicatedMapStructure.TYPE, Action.LISTEN);
        return List.of(
                onConnection(MessageType.REPLICATED_MAP_ADD_ENTRY_LISTENER, NONE, toListen, listener(false, false)),
                onConnection(
                        MessageType.REPLICATED_MAP_ADD_ENTRY_LISTENER_TO_KEY, NONE, toListen, listener(true, false)),
                onConnection(
                        MessageType.REPLICATED_MAP_ADD_ENTRY_LISTENER_WITH_PREDICATE,
                        NONE,
                        toListen,
                        listener(false, true)),
                onConnection(
                        MessageType.REPLICATED_MAP_ADD_ENTRY_LISTENER_TO_KEY_WITH_PREDICATE,
                        NONE,
                        toListen,
                        listener(true, true)),
                onConnection(
                        MessageType.REPLICATED_MAP_ADD_NEAR_CACHE_ENTRY_LISTENER,
                        NONE,
                        toListen,
                        EntryListeners::addNearCache),
                Listeners.removal(MessageType.REPLICATED_MAP_REMOVE_ENTRY_LISTENER, toListen));
    }

    private Operation.OnConnection listener(boolean hasKey, boolean hasPredicate) {
        return (session, request) -> {
            MessageReader in = request.message;
            ObjectName map = ReplicatedMapStructure.TYPE.named(request.nextName());
            ByteBuffer key = hasKey ? ClientFeed.nextKey(in) : null;
            boolean localOnly = in.fixedByte(0) != 0;
            Call call = new Call(session, request);
            Consumer<@Nullable EntryFilter> add = filter -> session.listeners()
                    .add(
                            call.type,
                            call.correlationId,
                            new Subscription(map, INTEREST, localOnly, key, filter, EntryListeners::write));
            if (hasPredicate) {
                PredicateFilter.compile(services, call, map, Entries.nextData(in), add);
            } else {
                add.accept(null);
            }
        };
    }

    private static void addNearCache(Session session, Request request) {
        ObjectName map = ReplicatedMapStructure.TYPE.named(request.nextName());
        boolean localOnly = request.message.fixedByte(1) != 0;
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        new Subscription(map, EventTypes.INVALIDATION, localOnly, null, null, TO_NEAR_CACHE));
    }

    private static void write(Event event, int type, boolean withValues, MessageWriter out) {
        int known = switch (type) {
            case EventTypes.EXPIRED -> EventTypes.EVICTED;
            case EventTypes.MERGED -> EventTypes.ADDED;
            default -> type;
        };
        event.writeKey(begin(known, event.member, event.number, out));
        event.writeValue(out, withValues);
        event.writeOldValue(out, withValues);
        out.nullFrame();
    }

    private static MessageWriter begin(int type, UUID member, long entries, MessageWriter out) {
        return out.putInt(type).putUuid(member).putInt((int) Math.min(entries, Integer.MAX_VALUE));
    }
}
