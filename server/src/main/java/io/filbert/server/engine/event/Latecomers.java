package io.filbert.server.engine.event;

import static java.util.Objects.requireNonNull;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.MessageType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps a new member's events for the clients that listen on every member, and have yet to find this one. They take up
 * to a second for that, by which time it may own partitions. The other members report whom to expect:
 *
 * <pre>
 * | client: 16 | interest: 4 | subject | ...        one for each listener, big-endian
 * </pre>
 */
final class Latecomers {
    private final Subscriptions subscriptions;
    private final EventMemory memory;
    private final Map<ObjectName, Kept> bySubject = new ConcurrentHashMap<>();
    private final AtomicLong keptBytes = new AtomicLong();

    /** One subject's events. Its audience delivers under its lock, so a latecomer gets each event once and in order. */
    private final class Kept implements Receiver {
        final Listener standIn;
        final Audience audience;
        final List<Event> events = new ArrayList<>();

        // Listeners by client.
        final Map<UUID, Integer> expected = new HashMap<>();
        final Map<UUID, Integer> arrived = new HashMap<>();

        int missing;
        boolean ended;

        Kept(ObjectName subject, Map<UUID, Integer> present) {
            arrived.putAll(present);
            standIn = new Listener(this, Subscription.ofPeer(subject, 0), MessageType.UNKNOWN, 0);
            subscriptions.add(standIn);
            audience = requireNonNull(subscriptions.audienceOf(subject));
            audience.deliveryLock = this;
        }

        @Override
        public boolean offer(Listener listener, Event event) {
            if (memory.isScarce() || keptBytes.get() >= memory.connectionLimitBytes / 2) {
                return false;
            }
            keptBytes.addAndGet(event.cost());
            event.retain();
            return events.add(event);
        }

        @Override
        public void markStale(Listener listener) {}

        /** Several members report the same listeners. */
        synchronized void expect(Map<UUID, Integer> counts, int interest) {
            if (!ended) {
                subscriptions.changeInterest(standIn, standIn.interest | interest);
                counts.forEach((client, count) -> {
                    int before = expected.getOrDefault(client, 0);
                    expected.put(client, Math.max(before, count));
                    missing += Math.max(0, count - Math.max(before, arrived.getOrDefault(client, 0)));
                });
            }
        }

        synchronized void add(Listener listener, UUID client) {
            subscriptions.addForClient(listener);
            if (!ended && arrived.merge(client, 1, Integer::sum) <= expected.getOrDefault(client, 0)) {
                events.forEach(event -> audience.deliverTo(listener, event));
                if (--missing == 0) {
                    end();
                }
            }
        }

        synchronized void end() {
            if (!ended) {
                ended = true;
                subscriptions.remove(standIn);
                audience.deliveryLock = null;
                for (Event event : events) {
                    keptBytes.addAndGet(-event.cost());
                    event.release();
                }
                events.clear();
            }
        }
    }

    Latecomers(Subscriptions subscriptions, EventMemory memory) {
        this.subscriptions = subscriptions;
        this.memory = memory;
    }

    /** The listeners here that a new member has to expect. */
    List<byte[]> report() {
        List<byte[]> parts = new ArrayList<>();
        for (Listener listener : subscriptions.ofClients()) {
            if (canBeLate(listener)) {
                ByteBuffer head = ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES);
                Event.putUuid(head, clientOf(listener));
                parts.add(head.putInt(listener.interest).array());
                parts.add(Subjects.encode(listener.subject));
            }
        }
        return parts;
    }

    void onReport(ByteBuffer in) {
        Map<ObjectName, Map<UUID, Integer>> counts = new HashMap<>();
        Map<ObjectName, Integer> interests = new HashMap<>();
        while (in.hasRemaining()) {
            UUID client = Event.getUuid(in);
            int interest = in.getInt();
            ObjectName subject = Subjects.decode(in);
            counts.computeIfAbsent(subject, unused -> new HashMap<>()).merge(client, 1, Integer::sum);
            interests.merge(subject, interest, (one, other) -> one | other);
        }
        Map<ObjectName, Map<UUID, Integer>> present = new HashMap<>();
        subscriptions.ofClients().stream()
                .filter(Latecomers::canBeLate)
                .forEach(listener -> present.computeIfAbsent(listener.subject, unused -> new HashMap<>())
                        .merge(clientOf(listener), 1, Integer::sum));
        interests.forEach((subject, interest) -> bySubject
                .computeIfAbsent(subject, unused -> new Kept(subject, present.getOrDefault(subject, Map.of())))
                .expect(requireNonNull(counts.get(subject)), interest));
    }

    /** Registers a client's listener, and gives it what was kept for it. */
    void add(Listener listener, UUID client) {
        Kept kept = canBeLate(listener) ? bySubject.get(listener.subject) : null;
        if (kept == null) {
            subscriptions.addForClient(listener);
        } else {
            kept.add(listener, client);
        }
    }

    /** Expects nobody any more. */
    void giveUp() {
        bySubject.values().forEach(Kept::end);
        bySubject.clear();
    }

    private static UUID clientOf(Listener listener) {
        return ((ClientFeed.Inlet) listener.receiver).client();
    }

    /** A near cache is emptied when its client meets a new member, and news of the cluster comes from an old one. */
    private static boolean canBeLate(Listener listener) {
        return listener.localOnly
                && !listener.isNearCache()
                && !listener.subject.type().equals(Subjects.CLUSTER);
    }
}
