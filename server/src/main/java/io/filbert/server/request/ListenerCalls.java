package io.filbert.server.request;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.query.Query;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.event.ClientFeed;
import io.filbert.server.event.EntryFilter;
import io.filbert.server.event.EventTypes;
import io.filbert.server.event.Subject;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves one connection's calls that add and remove listeners. Its listeners end with it. */
final class ListenerCalls implements ClientFeed.Outlet {
    private final Session session;
    private final Services services;
    private final Outbox out;

    /** Made for the first listener. */
    private @Nullable ClientFeed feed;

    ListenerCalls(Session session) {
        this.session = session;
        services = session.services;
        out = session.worker.outbox;
    }

    /** Returns false if the request is none of these. */
    boolean execute(Request request) {
        switch (request.type) {
            case MAP_ADD_ENTRY_LISTENER, MAP_ADD_ENTRY_LISTENER_TO_KEY -> addEntryListener(request);
            case MAP_ADD_ENTRY_LISTENER_WITH_PREDICATE, MAP_ADD_ENTRY_LISTENER_TO_KEY_WITH_PREDICATE ->
                addFilteredListener(request);
            case MAP_ADD_NEAR_CACHE_INVALIDATION_LISTENER ->
                listen(request, Subject.map(mapName(request)), EventTypes.NEAR_CACHE_INTEREST, Integer.BYTES, null);
            case TOPIC_ADD_MESSAGE_LISTENER ->
                listen(request, Subject.topic(request.nextName()), EventTypes.TOPIC_INTEREST, 0, null);
            case CLIENT_ADD_DISTRIBUTED_OBJECT_LISTENER ->
                listen(request, Subject.OBJECTS, EventTypes.OBJECTS_INTEREST, 0, null);
            case CLIENT_ADD_PARTITION_LOST_LISTENER, CLIENT_ADD_MIGRATION_LISTENER ->
                listen(request, new Subject(Subject.Kind.CLUSTER, ""), 0, 0, null);
            case MAP_ADD_PARTITION_LOST_LISTENER ->
                listen(request, new Subject(Subject.Kind.CLUSTER, mapName(request)), 0, 0, null);
            case MAP_REMOVE_ENTRY_LISTENER,
                    TOPIC_REMOVE_MESSAGE_LISTENER,
                    CLIENT_REMOVE_DISTRIBUTED_OBJECT_LISTENER,
                    CLIENT_REMOVE_PARTITION_LOST_LISTENER,
                    CLIENT_REMOVE_MIGRATION_LISTENER,
                    MAP_REMOVE_PARTITION_LOST_LISTENER -> {
                UUID id = request.message.fixedUuid(0);
                boolean removed = id != null && services.events().removeListener(id);
                out.beginResponse(request.type, request.correlationId).putBoolean(removed);
                out.endMessage();
            }
            case MAP_FETCH_NEAR_CACHE_INVALIDATION_METADATA -> fetchMetadata(request);
            default -> {
                return false;
            }
        }
        return true;
    }

    void close() {
        if (feed != null) {
            feed.close();
        }
    }

    @Override
    public void post(Runnable task) {
        session.dispatcher.post(task);
    }

    @Override
    public void postAfter(long millis, Runnable task) {
        session.worker.after(millis, () -> post(task));
    }

    @Override
    public void written() {
        session.dispatcher.replies.flushIfLarge();
    }

    @Override
    public UUID client() {
        return requireNonNull(session.client());
    }

    @Override
    public long connectedNanos() {
        return session.authenticatedNanos;
    }

    private void addEntryListener(Request request) {
        MessageReader message = request.message;
        Subject map = Subject.map(mapName(request));
        ByteBuffer key = request.type == MessageType.MAP_ADD_ENTRY_LISTENER ? null : ClientFeed.nextKey(message);
        int interest = EventTypes.entryInterest(message.fixedInt(1), message.fixedByte(0) != 0);
        listen(request, map, interest, 1 + Integer.BYTES, key);
    }

    private void listen(
            Request request, Subject subject, int interest, int localOnlyPosition, @Nullable ByteBuffer key) {
        boolean localOnly = request.message.fixedByte(localOnlyPosition) != 0;
        feed().listen(request.type, request.correlationId, subject, interest, localOnly, key, null);
    }

    private void addFilteredListener(Request request) {
        MessageReader message = request.message;
        MessageType type = request.type;
        long correlationId = request.correlationId;
        String map = mapName(request);
        ByteBuffer key = type == MessageType.MAP_ADD_ENTRY_LISTENER_WITH_PREDICATE ? null : ClientFeed.nextKey(message);
        byte[] predicate = Copies.nextData(message);
        int interest = EventTypes.entryInterest(message.fixedInt(1), message.fixedByte(0) != 0);
        boolean localOnly = message.fixedByte(1 + Integer.BYTES) != 0;
        Consumer<RequestException> onFailure = error -> session.dispatcher.replies.error(correlationId, error, null);
        Consumer<Query> then = query -> {
            try {
                if (!session.isClosed()) {
                    EntryFilter filter = new PredicateFilter(session, map, query, predicate.length);
                    feed().listen(type, correlationId, Subject.map(map), interest, localOnly, key, filter);
                }
            } catch (RequestException full) {
                onFailure.accept(full);
            }
        };
        int cost = Backlog.FREE_BYTES + predicate.length;
        session.backlog.requests.accept(cost);
        SideWork.run(
                session,
                predicate.length > QueryPlan.MAX_QUICK_BYTES,
                () -> services.queries().filter(map, predicate),
                then.andThen(query -> session.backlog.requests.accept(-cost)),
                onFailure.andThen(error -> session.backlog.requests.accept(-cost)));
    }

    private ClientFeed feed() {
        if (feed == null) {
            feed = new ClientFeed(services.events(), this, out, session.backlog);
        }
        return feed;
    }

    /** The client names the member that it wants to hear from, which is reached through one of its partitions. */
    private void fetchMetadata(Request request) {
        MessageReader message = request.message;
        UUID member = message.fixedUuid(0);
        List<ClusterMember> owners = services.membership().current().view().owners();
        // For a member that owns none, another's answer is as good: the client gets that one anyway.
        int partition =
                Math.max(0, owners.stream().map(ClusterMember::id).toList().indexOf(member));
        int namesAt = message.position();
        message.begin();
        int mark = out.position();
        // The frames that are copied include the one that ends the message.
        out.beginRequest(MessageType.PARTITION_NEAR_CACHE_METADATA, request.correlationId, partition);
        out.append(message.buffer(), namesAt, message.start() + message.length() - namesAt);
        session.submit(
                partition,
                out.cutRequest(mark),
                session.client(),
                reply -> post(() -> session.dispatcher.replies.deliver(reply, null)));
    }

    private String mapName(Request request) {
        return services.maps().get(request.nextMapName()).name();
    }
}
