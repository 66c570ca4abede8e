package io.filbert.server.request;

import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The listeners for lost partitions and migrations. A listener ends with its connection. Thread-safe. */
public final class Subscriptions {
    static final int MAX_LISTENERS = 65_536;

    /**
     * One listener.
     *
     * @param type the request that registered it
     * @param mapName empty unless it is for one map
     * @param localOnly its client has registered with every member, so only one of them may send an event
     */
    public record Subscription(
            Session session, MessageType type, long correlationId, String mapName, boolean localOnly) {
        public MessageWriter beginEvent(MessageWriter out, int event, int partition) {
            return out.beginEvent(type, event, correlationId, partition);
        }
    }

    private final Map<UUID, Subscription> byId = new ConcurrentHashMap<>();

    /**
     * Sends an event to the listeners of one type that match. A client with too many replies unread misses it.
     *
     * @param speaksForCluster whether this is the one member that tells the {@code localOnly} listeners
     */
    public void publish(
            MessageType type,
            boolean speaksForCluster,
            Predicate<Subscription> matches,
            BiConsumer<Subscription, MessageWriter> writer) {
        for (Subscription listener : byId.values()) {
            Session session = listener.session;
            if (listener.type == type
                    && (speaksForCluster || !listener.localOnly)
                    && !session.backlog.hasTooManyReplies()
                    && matches.test(listener)) {
                session.dispatcher.post(() -> {
                    writer.accept(listener, session.worker.outbox);
                    session.worker.outbox.endMessage();
                });
            }
        }
    }

    boolean isFull() {
        return byId.size() >= MAX_LISTENERS;
    }

    UUID add(Subscription listener) {
        UUID id = UUID.randomUUID();
        byId.put(id, listener);
        return id;
    }

    boolean remove(UUID id) {
        return byId.remove(id) != null;
    }

    void removeAll(Session session) {
        byId.values().removeIf(listener -> listener.session == session);
    }
}
