package io.filbert.server.structure.shared;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectType;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Listeners;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.EventWriter;
import io.filbert.server.engine.event.Subscription;
import java.util.List;

/** The item listeners of a collection whose items are its entries' values. */
public final class ItemListeners {
    /** The protocol numbers an item's two events as it does an entry's. */
    private static final EventWriter WRITER = (event, type, withValues, out) -> {
        out.putUuid(event.member).putInt(type);
        if (type == EventTypes.ADDED) {
            event.writeValue(out, withValues);
        } else {
            event.writeOldValue(out, withValues);
        }
    };

    private ItemListeners() {}

    public static List<Operation> operations(ObjectType type, MessageType add, MessageType remove) {
        Need toListen = Need.on(type, Action.LISTEN);
        return List.of(
                onConnection(add, NONE, toListen, (session, request) -> listen(type, session, request)),
                Listeners.removal(remove, toListen));
    }

    private static void listen(ObjectType type, Session session, Request request) {
        MessageReader in = request.message;
        int interest = EventTypes.interest(EventTypes.ADDED | EventTypes.REMOVED, in.fixedByte(0) != 0);
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        new Subscription(
                                type.named(request.nextName()), interest, in.fixedByte(1) != 0, null, null, WRITER));
    }
}
