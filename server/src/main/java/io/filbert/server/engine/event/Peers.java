package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.protocol.MessageType;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Gets the other members' events for the clients that listen through this one alone, and does the same for them.
 *
 * <p>A member sends each peer all that it wants, and repeats that until the peer confirms the version. Sending the whole
 * state rather than changes means that a lost message or a new member needs no special case. The peer keeps one
 * {@link Listener} for each subject, and so sends an event once however many clients wait for it.
 *
 * <pre>
 * EVENT    | tag | an {@link Event} |
 * WANTS    | tag | sender: 16 | receiver: 16 | version: 8 | (subject, interest: 4) ... |
 * HEARD    | tag | sender: 16 | receiver: 16 | version: 8 |
 * MISSED   | tag | sender: 16 | receiver: 16 | 0: 8 |          invalidations may have been lost on the way
 * CACHES   | tag | sender: 16 | receiver: 16 | 0: 8 | a report of {@link NearCaches} |
 * EXPECT   | tag | sender: 16 | receiver: 16 | 0: 8 | a report of {@link Latecomers} |
 * </pre>
 *
 * Its lock is never taken under a shard's lock.
 */
final class Peers {
    /** Tags begin above those of the cluster's own messages, with which they share the links. */
    static final byte EVENT = 64;

    private static final byte WANTS = 65;
    private static final byte HEARD = 66;
    private static final byte MISSED = 67;
    private static final byte CACHES = 68;
    private static final byte EXPECT = 69;
    private static final int CONTROL_HEADER_BYTES = 41;

    /** Events may fill the queue to a member so far, which leaves room for replication. */
    private static final long MAX_QUEUED_BYTES = 256 << 20;

    /** Large events stop earlier, so that small ones can still follow. */
    private static final long MAX_QUEUED_BYTES_FOR_LARGE = 224 << 20;

    private static final long RESEND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Repeating the report on near caches keeps those that live long from being forgotten. */
    private static final long CACHE_REPORT_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The longest that a new member holds its writes back for a peer that says nothing. */
    private static final long MAX_UNINFORMED_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** How long a new member keeps events for the clients that have not found it yet. */
    private static final long MAX_LATE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Waiter(long version, Runnable callback) {}

    private final EventHub hub;
    private final Subscriptions subscriptions;
    private final EventLinks links;

    /** By member id. A member that is dropped and comes back is a stranger. */
    private final Map<UUID, Peer> peers = new HashMap<>();

    /** Registrations that wait for the peers, in the order of their versions. */
    private final Queue<Waiter> waiters = new ArrayDeque<>();

    private @Nullable UUID self;
    private long joinedNanos;
    private volatile boolean informed = true;

    /** Another member. The methods of {@link Receiver} take no lock. */
    private final class Peer implements Receiver {
        final ClusterMember member;
        final AtomicBoolean missed = new AtomicBoolean();

        /** What it wants of this member, and the version of that. */
        final Map<ObjectName, Listener> listeners = new HashMap<>();

        long theirVersion = -1;

        // The versions of this member's wants that it was sent and that it has confirmed.
        long sentVersion = -1;
        long heardVersion = -1;
        long sentNanos;

        long cacheReportDueNanos = hub.nanoClock.getAsLong();

        Peer(ClusterMember member) {
            this.member = member;
        }

        @Override
        public boolean offer(Listener listener, Event event) {
            boolean withValues = listener.wantsValues(event);
            return hasRoom(event.bytes(withValues))
                    && links.send(
                            member, event.partition, event.encodeHeader(EVENT, withValues), event.slice(withValues));
        }

        @Override
        public void markStale(Listener listener) {
            missed.set(true);
        }

        boolean hasRoom(int bytes) {
            long limit = bytes > EventMemory.LARGE_BYTES ? MAX_QUEUED_BYTES_FOR_LARGE : MAX_QUEUED_BYTES;
            long queuedBytes = links.queuedBytes(member);
            // A member that keeps up is not made to pay for one that does not.
            return queuedBytes + bytes <= limit
                    && (queuedBytes <= EventMemory.LARGE_BYTES
                            || hub.budget.peerQueueBytes() < hub.budget.shares().linkBytes());
        }
    }

    Peers(EventHub hub, EventLinks links) {
        this.hub = hub;
        this.links = links;
        subscriptions = hub.subscriptions;
    }

    /** False while this member is new, and has not heard yet what each of the others wants. */
    boolean isInformed() {
        return informed;
    }

    /** Runs the callback, on any thread, once every member knows what is wanted here now. It must only hand over. */
    synchronized void whenHeard(Runnable callback) {
        waiters.add(new Waiter(subscriptions.wantsVersion(), callback));
        advance();
    }

    synchronized void viewChanged(UUID newSelf, List<ClusterMember> members) {
        boolean newLife = !newSelf.equals(self);

        boolean lostOne = peers.values().removeIf(peer -> {
            boolean gone = newLife || members.stream().noneMatch(peer.member::isSameProcess);
            if (gone) {
                peer.listeners.values().forEach(subscriptions::remove);
            }
            return gone;
        });
        if (lostOne) {
            // It may have taken invalidations with it, or changes that clients have already seen.
            subscriptions.markNearCachesStale(true);
        }
        for (ClusterMember member : members) {
            if (!member.id().equals(newSelf)) {
                peers.computeIfAbsent(member.id(), id -> new Peer(member));
            }
        }
        if (newLife) {
            hub.latecomers.giveUp();
            self = newSelf;
            joinedNanos = hub.nanoClock.getAsLong();
            informed = peers.isEmpty();
        }
        advance();
    }

    /** Makes the next view that of a new life, also if the member comes back with its old id. */
    synchronized void forget() {
        self = null;
    }

    synchronized void onLinkReset(UUID node) {
        for (Peer peer : peers.values()) {
            if (peer.member.node().equals(node)) {
                peer.listeners.values().stream().filter(Listener::isNearCache).forEach(peer::markStale);
                peer.cacheReportDueNanos = hub.nanoClock.getAsLong() + RESEND_NANOS;
            }
        }
    }

    /** Sends what is due, and ends the waits that are over. */
    synchronized void advance() {
        long nowNanos = hub.nanoClock.getAsLong();
        long version = subscriptions.wantsVersion();
        long heardByAll = version;
        boolean heardFromAll = true;
        List<byte[]> newCaches = hub.nearCaches.takeNews();
        for (Peer peer : peers.values()) {
            reportCaches(peer, newCaches, nowNanos);
            // One version is on its way at a time, so a burst of registrations shares a few messages.
            boolean awaitsAnswer = peer.sentVersion > peer.heardVersion && nowNanos - peer.sentNanos < RESEND_NANOS;
            if (peer.heardVersion < version && !awaitsAnswer) {
                sendWants(peer, nowNanos);
            }
            if (peer.missed.getAndSet(false) && !send(peer, MISSED, 0, List.of())) {
                peer.missed.set(true);
            }
            heardByAll = Math.min(heardByAll, peer.heardVersion);
            heardFromAll &= peer.theirVersion >= 0;
        }
        if (!informed && (heardFromAll || nowNanos - joinedNanos > MAX_UNINFORMED_NANOS)) {
            informed = true;
        }
        if (nowNanos - joinedNanos > MAX_LATE_NANOS) {
            hub.latecomers.giveUp();
        }
        while (!waiters.isEmpty() && waiters.element().version <= heardByAll) {
            waiters.remove().callback.run();
        }
    }

    /** Takes a big-endian message, which is not kept. */
    void onMessage(ByteBuffer in) {
        byte tag = in.get();
        if (tag == EVENT) {
            onEvent(in);
        } else {
            onControl(tag, Event.getUuid(in), Event.getUuid(in), in.getLong(), in);
        }
    }

    private void onEvent(ByteBuffer in) {
        Event event = Event.decode(hub.memory, in);
        Audience audience = subscriptions.audienceOf(event.subject);
        if (audience == null) {
            return;
        }
        if (event.allocate(hub.budget.allocator())) {
            event.view().put(0, in, in.position(), event.bytes(true));
            audience.deliver(event, true);
            event.release();
        } else {
            ByteBuffer key =
                    audience.looksAtKey(event.keyBytes) ? Audience.identityOf(in, in.position(), event.keyBytes) : null;
            audience.miss(event.types, key, true);
        }
    }

    private synchronized void onControl(byte tag, UUID sender, UUID receiver, long version, ByteBuffer in) {
        if (tag == MISSED) {
            // This one is not repeated, so it counts whoever sent it.
            subscriptions.markNearCachesStale(false);
            return;
        }
        if (tag == CACHES) {
            hub.nearCaches.onReport(in);
            return;
        }
        Peer peer = peers.get(sender);
        if (peer == null || !receiver.equals(self)) {
            return;
        }
        switch (tag) {
            case WANTS -> {
                if (version > peer.theirVersion) {
                    adoptWants(peer, version, in);
                }
                send(peer, HEARD, peer.theirVersion, List.of());
            }
            case EXPECT -> {
                if (peer.theirVersion < 0 && hub.nanoClock.getAsLong() - joinedNanos <= MAX_LATE_NANOS) {
                    hub.latecomers.onReport(in);
                }
            }
            case HEARD -> peer.heardVersion = Math.max(peer.heardVersion, version);
            default -> throw new IllegalArgumentException("Unknown peer message type " + tag);
        }
        advance();
    }

    private void adoptWants(Peer peer, long version, ByteBuffer in) {
        Map<ObjectName, Listener> before = new HashMap<>(peer.listeners);
        peer.listeners.clear();
        while (in.hasRemaining()) {
            ObjectName subject = Subjects.decode(in);
            int interest = in.getInt();
            Listener listener = before.remove(subject);
            if (listener == null) {
                listener = new Listener(peer, Subscription.ofPeer(subject, interest), MessageType.UNKNOWN, 0);
                subscriptions.add(listener);
            } else if (listener.interest != interest) {
                subscriptions.changeInterest(listener, interest);
            }
            peer.listeners.put(subject, listener);
            if (peer.theirVersion < 0 && informed && listener.isNearCache()) {
                peer.markStale(listener);
            }
        }
        before.values().forEach(subscriptions::remove);
        peer.theirVersion = version;
    }

    private void reportCaches(Peer peer, List<byte[]> news, long nowNanos) {
        boolean all = nowNanos - peer.cacheReportDueNanos >= 0;
        List<byte[]> report = all ? hub.nearCaches.report() : news;
        if (!report.isEmpty() && !send(peer, CACHES, 0, report)) {
            peer.cacheReportDueNanos = nowNanos + RESEND_NANOS;
        } else if (all) {
            peer.cacheReportDueNanos = nowNanos + CACHE_REPORT_NANOS;
        }
    }

    private void sendWants(Peer peer, long nowNanos) {
        List<byte[]> expected = peer.heardVersion < 0 ? hub.latecomers.report() : List.of();
        if (!expected.isEmpty()) {
            send(peer, EXPECT, 0, expected);
        }
        Subscriptions.Wants wants = subscriptions.wants();
        List<byte[]> parts = new ArrayList<>();
        wants.interests().forEach((subject, interest) -> {
            parts.add(Subjects.encode(subject));
            parts.add(ByteBuffer.allocate(Integer.BYTES).putInt(interest).array());
        });
        send(peer, WANTS, wants.version(), parts);
        peer.sentVersion = wants.version();
        peer.sentNanos = nowNanos;
    }

    private boolean send(Peer peer, byte tag, long version, List<byte[]> parts) {
        if (self == null) {
            // This member has been dropped, and its next view starts over with every peer.
            return false;
        }
        byte[] message = new byte
                [CONTROL_HEADER_BYTES
                        + parts.stream().mapToInt(part -> part.length).sum()];
        ByteBuffer out = ByteBuffer.wrap(message).put(tag);
        Event.putUuid(out, self);
        Event.putUuid(out, peer.member.id());
        out.putLong(version);
        parts.forEach(out::put);
        return peer.hasRoom(message.length) && links.send(peer.member, 0, message, Unpooled.EMPTY_BUFFER);
    }
}
