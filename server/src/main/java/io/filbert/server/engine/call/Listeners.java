package io.filbert.server.engine.call;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.engine.Operation.onConnection;
import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.event.ClientFeed;
import io.filbert.server.engine.event.EventHub;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.EventWriter;
import io.filbert.server.engine.event.Subjects;
import io.filbert.server.engine.event.Subscription;
import java.util.List;
import java.util.UUID;

/** One connection's listeners, which end with it, and the listeners' calls that belong to no structure. */
public final class Listeners implements ClientFeed.Outlet {
    private final Session session;
    private final ClientFeed feed;

    public Listeners(Session session) {
        this.session = session;
        feed = new ClientFeed(session.engine.events(), this, session.worker.outbox, session.backlog);
    }

    /** The operation that removes a listener of any kind. */
    public static Operation removal(MessageType type, Need need) {
        return onConnection(type, NONE, need, (session, request) -> {
            UUID id = request.message.fixedUuid(0);
            boolean removed = id != null && session.engine.events().removeListener(id);
            session.respond(request).putBoolean(removed).endMessage();
        });
    }

    /** Registers a listener, and answers its request once every member that has to send it events knows of it. */
    public void add(MessageType type, long correlationId, Subscription subscription) {
        feed.listen(type, correlationId, subscription);
    }

    public static List<Operation> operations(EventHub events) {
        Operation.OnConnection toCluster = (session, request) -> session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        Subscription.toCluster("", request.message.fixedByte(0) != 0));
        return List.of(
                onConnection(
                        MessageType.CLIENT_ADD_DISTRIBUTED_OBJECT_LISTENER, NONE, Need.NOTHING, Listeners::toObjects),
                onConnection(MessageType.CLIENT_ADD_PARTITION_LOST_LISTENER, NONE, Need.NOTHING, toCluster),
                onConnection(MessageType.CLIENT_ADD_MIGRATION_LISTENER, NONE, Need.NOTHING, toCluster),
                removal(MessageType.CLIENT_REMOVE_DISTRIBUTED_OBJECT_LISTENER, Need.NOTHING),
                removal(MessageType.CLIENT_REMOVE_PARTITION_LOST_LISTENER, Need.NOTHING),
                removal(MessageType.CLIENT_REMOVE_MIGRATION_LISTENER, Need.NOTHING),
                // It is sent again if its answer is lost, since a near cache must not miss it.
                inPartition(
                        MessageType.PARTITION_ANNOUNCE,
                        NONE,
                        Need.NOTHING,
                        (request, out) -> announce(events, request)));
    }

    public void close() {
        feed.close();
    }

    @Override
    public void post(Runnable task) {
        session.post(task);
    }

    @Override
    public void postAfter(long millis, Runnable task) {
        session.worker.after(millis, () -> post(task));
    }

    @Override
    public void written() {
        session.executor.replies.flushIfLarge();
    }

    @Override
    public UUID client() {
        return requireNonNull(session.client());
    }

    @Override
    public long connectedNanos() {
        return session.authenticatedNanos;
    }

    /** The event's key is the object's name, and its value the service. */
    private static void toObjects(Session session, Request request) {
        EventWriter writer = (event, type, withValues, out) -> {
            event.writeKey(out.putUuid(event.source));
            event.writeValue(out, true);
            out.string(type == EventTypes.ADDED ? "CREATED" : "DESTROYED");
        };
        int interest = EventTypes.interest(EventTypes.ADDED | EventTypes.REMOVED, true);
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        new Subscription(
                                Subjects.OBJECTS, interest, request.message.fixedByte(0) != 0, null, null, writer));
    }

    /** Its request is {@code | event types: 4 | number: 8 | subject | key | value |}. */
    private static Outcome announce(EventHub events, Request request) {
        if (!events.emitter().isReady()) {
            return Outcome.NOT_READY;
        }
        MessageReader in = request.message;
        ObjectName subject = Subjects.decode(in.nextSlice());
        events.emitter()
                .publish(
                        subject,
                        in.fixedInt(0),
                        request.partition,
                        request.client,
                        in.fixedLong(Integer.BYTES),
                        in.nextSlice(),
                        in.nextSlice());
        return Outcome.APPLIED;
    }
}
