package io.filbert.server.engine.call;

import static java.util.Objects.requireNonNull;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.server.engine.ClientProfile;
import io.filbert.server.engine.Incidents;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Worker;
import io.filbert.server.security.RareWarning;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The cluster as this member's clients know it, and the connections that have to hear of changes. Thread-safe. */
public final class Membership {
    public record Snapshot(ClusterMember self, ClusterView view) {}

    /** A client that was not let in. */
    public record TurnedAway(ClientProfile client, String reason) {}

    public final Incidents<TurnedAway> turnedAway = new Incidents<>();

    private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
    private final Map<Session, ViewListener> viewListeners = new ConcurrentHashMap<>();
    private volatile @Nullable Snapshot current;
    private final AtomicInteger life = new AtomicInteger();

    private final int maxConnections;
    private final RareWarning refusals = new RareWarning(LoggerFactory.getLogger(Membership.class));

    public Membership(int maxConnections) {
        this.maxConnections = maxConnections;
    }

    public boolean hasJoined() {
        return current != null;
    }

    /** The connections on which a client has introduced itself. */
    public int connectionCount() {
        return sessions.size();
    }

    public void update(ClusterMember self, ClusterView view) {
        Snapshot before;
        synchronized (this) {
            before = current;
            current = new Snapshot(self, view);
            // Clients know a connection by the member's id, so they have to connect again to learn a new one.
            if (before != null && !before.self.equals(self)) {
                disconnectAll();
            }
        }
        viewListeners.values().forEach(ViewListener::notifyChange);
    }

    /** Sends all clients away, so that they turn to the members that are still in the cluster, and voids their calls. */
    public synchronized void disconnectAll() {
        life.incrementAndGet();
        sessions.forEach(Session::disconnect);
    }

    /** Rises whenever the clients are sent away. */
    public int life() {
        return life.get();
    }

    /** The ids of the clients that are connected to this member. */
    public Set<UUID> clients() {
        return sessions.stream().map(Session::client).filter(Objects::nonNull).collect(Collectors.toSet());
    }

    /** One worker's connections on which a client has introduced itself. */
    public List<Session> sessionsOf(Worker worker) {
        return sessions.stream().filter(session -> session.worker == worker).toList();
    }

    public Snapshot current() {
        return requireNonNull(current);
    }

    /** Returns null if there is no room for another connection. */
    synchronized @Nullable Snapshot add(Session session) {
        if (sessions.size() >= maxConnections && !sessions.contains(session)) {
            refusals.warn("Refusing a client, because network.max-connections is " + maxConnections);
            return null;
        }
        if (sessions.add(session)) {
            session.executor.life = life();
        }
        return current();
    }

    public void remove(Session session) {
        sessions.remove(session);
        viewListeners.remove(session);
    }

    /** Called on the session's worker. A connection has one listener: its latest. */
    void addViewListener(Session session, long correlationId) {
        ViewListener listener = new ViewListener(session, correlationId);
        viewListeners.put(session, listener);
        listener.writeNews();
    }

    /** Sends only the latest view, so a client that reads slowly misses some and holds up nothing. */
    private final class ViewListener implements Runnable {
        private final Session session;
        private final long correlationId;
        private final AtomicBoolean due = new AtomicBoolean();
        private int membersVersion = -1;
        private int partitionsVersion = -1;

        ViewListener(Session session, long correlationId) {
            this.session = session;
            this.correlationId = correlationId;
        }

        void notifyChange() {
            if (due.compareAndSet(false, true)) {
                session.backlog.awaitFewerReplies(() -> session.post(this));
            }
        }

        @Override
        public void run() {
            due.set(false);
            writeNews();
        }

        void writeNews() {
            ClusterView view = current().view;
            if (view.memberListVersion() != membersVersion) {
                membersVersion = view.memberListVersion();
                ViewMessages.writeMembersEvent(session.worker.outbox, correlationId, view);
            }
            if (view.partitionTableVersion() != partitionsVersion) {
                partitionsVersion = view.partitionTableVersion();
                ViewMessages.writePartitionsEvent(session.worker.outbox, correlationId, view);
            }
        }
    }
}
