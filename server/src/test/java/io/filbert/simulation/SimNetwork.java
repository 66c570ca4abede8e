package io.filbert.simulation;

import io.filbert.cluster.port.Links;
import io.filbert.cluster.port.PeerReader;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.ClusterView;
import io.filbert.cluster.wire.PeerMessage;
import io.filbert.server.engine.event.EventHub;
import io.filbert.server.engine.event.EventLinks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Peer links, two per direction between any two members, that keep order but can stall, reset and lose a suffix; and
 * control messages, that can be lost, repeated and reordered.
 */
final class SimNetwork {
    private static final int LINKS_PER_PEER = 2;

    /** One direction between two processes. */
    private static final class Path {
        final Link[] links = new Link[LINKS_PER_PEER];
        long dataCutEndNanos;
        long controlCutEndNanos;
        long rejectEndNanos;
    }

    private final class Link {
        final SimMember from;
        final SimMember to;
        final int lane = nextLane++;
        PeerReader reader;
        int connection;
        long lastArrivalNanos;

        Link(SimMember from, SimMember to) {
            this.from = from;
            this.to = to;
            this.reader = to.cluster.newReader(from.node);
        }

        void send(ByteBuffer message, long notBeforeNanos) {
            int sentOn = connection;
            lastArrivalNanos = Math.max(lastArrivalNanos, Math.max(notBeforeNanos, clock.now()) + latency());
            long arrivalNanos = lastArrivalNanos;
            clock.at(
                    arrivalNanos,
                    () -> to.run(lane, () -> {
                        if (connection == sentOn) {
                            deliver(message);
                            if (arrivalNanos == lastArrivalNanos || clock.chance(0.5)) {
                                reader.endOfBatch();
                            }
                        }
                    }));
        }

        private void deliver(ByteBuffer message) {
            if (EventHub.isPeerMessage(message)) {
                to.engine.events().onPeerMessage(message);
            } else {
                sabotageArrival(from, to, message);
                reader.onMessage(message);
            }
        }

        void reset() {
            connection++;
            lastArrivalNanos = 0;
            reader = to.cluster.newReader(from.node);
            from.later(latency(), () -> {
                from.cluster.onLinkReset(to.node);
                from.engine.events().onLinkReset(to.node);
            });
        }
    }

    private final World world;
    private final Scheduler clock;
    private final Map<Integer, Path> paths = new HashMap<>();
    private int nextLane;
    double controlLossChance;

    SimNetwork(World world) {
        this.world = world;
        this.clock = world.clock;
    }

    private long latency() {
        return clock.upTo(clock.chance(0.02) ? 10 * world.latencyNanos : world.latencyNanos);
    }

    private Path path(SimMember from, SimMember to) {
        return paths.computeIfAbsent(from.number * 1021 + to.number, key -> {
            Path path = new Path();
            Arrays.setAll(path.links, i -> new Link(from, to));
            return path;
        });
    }

    void reset(SimMember from, SimMember to) {
        path(from, to).links[clock.between(0, LINKS_PER_PEER - 1)].reset();
    }

    /** Holds peer messages back, in one direction. In the end they arrive late, or are lost with their connection. */
    void cutData(SimMember from, SimMember to, long durationNanos) {
        Path path = path(from, to);
        path.dataCutEndNanos = Math.max(path.dataCutEndNanos, clock.now() + durationNanos);
        for (Link link : path.links) {
            if (clock.chance(0.5)) {
                clock.after(durationNanos - 1, link::reset);
            }
        }
    }

    /** How much longer peer messages are held back. */
    long dataCutNanos(SimMember from, SimMember to) {
        return Math.max(0, path(from, to).dataCutEndNanos - clock.now());
    }

    /** As a firewall that answers: connections break at once, and new ones are refused. */
    void reject(SimMember from, SimMember to, long durationNanos) {
        Path path = path(from, to);
        path.rejectEndNanos = Math.max(path.rejectEndNanos, clock.now() + durationNanos);
        Arrays.stream(path.links).forEach(Link::reset);
        world.watches.reset(from, to);
    }

    void cutControl(SimMember from, SimMember to, long durationNanos) {
        Path path = path(from, to);
        path.controlCutEndNanos = Math.max(path.controlCutEndNanos, clock.now() + durationNanos);
    }

    /** Some of what a process had sent dies with it, and the others' connections to it break. */
    void onExit(SimMember dead) {
        for (SimMember other : world.running()) {
            for (Link link : path(dead, other).links) {
                link.connection += clock.between(0, 1);
            }
            reset(other, dead);
        }
    }

    /** Events share the links of the cluster's own messages. */
    EventLinks eventLinksOf(SimMember from) {
        Links links = linksOf(from);
        return new EventLinks() {
            @Override
            public boolean send(ClusterMember to, int partition, byte[] header, ByteBuf payload) {
                return links.send(
                        to, partition, header, header.length, ByteBufUtil.getBytes(payload), payload.readableBytes());
            }

            @Override
            public long queuedBytes(ClusterMember to) {
                return 0;
            }
        };
    }

    Links linksOf(SimMember from) {
        return new Links() {
            @Override
            public boolean send(
                    ClusterMember target,
                    int partition,
                    byte[] header,
                    int headerLength,
                    byte[] payload,
                    int payloadLength) {
                SimMember to = world.memberOn(target.node());
                Path path = path(from, to);
                Link link = path.links[partition % LINKS_PER_PEER];
                if (!to.alive || clock.now() < path.rejectEndNanos) {
                    boolean knownDown = clock.chance(0.8);
                    if (!knownDown) {
                        link.reset();
                    }
                    return !knownDown;
                }
                ByteBuffer message = ByteBuffer.allocate(headerLength + payloadLength);
                message.put(header, 0, headerLength)
                        .put(payload, 0, payloadLength)
                        .flip();
                sabotageDeparture(from, to, message);
                link.send(message, path.dataCutEndNanos);
                return true;
            }

            @Override
            public Recallable sendCall(ClusterMember target, int partition, byte[] header, byte[] payload) {
                boolean neverLeaves = !world.memberOn(target.node()).alive && clock.chance(0.5);
                return send(target, partition, header, header.length, payload, payload.length)
                        ? () -> neverLeaves
                        : null;
            }

            @Override
            public void watch(long term, List<ClusterMember> members) {
                world.watches.onTerm(from, term, members);
            }

            @Override
            public void sendControl(UUID node, byte[] message) {
                SimMember to = world.memberOn(node);
                if (clock.now() < path(from, to).controlCutEndNanos || clock.chance(controlLossChance)) {
                    return;
                }
                Runnable delivery =
                        () -> to.run(SimMember.CONTROL_LANE, () -> to.cluster.onControlMessage(from.node, message));
                clock.after(latency(), delivery);
                if (clock.chance(controlLossChance)) {
                    clock.after(clock.upTo(2 * Scheduler.SECONDS), delivery);
                }
            }
        };
    }

    private void sabotageDeparture(SimMember from, SimMember to, ByteBuffer message) {
        if (world.sabotage == Sabotage.HIDE_GAPS && message.get(0) == PeerMessage.RECORD) {
            message.putLong(PeerMessage.Field.PREVIOUS.offset(), 0);
        }
        if (world.sabotage == Sabotage.TIME_OUT_AS_ACK && message.get(0) == PeerMessage.PROBE) {
            ByteBuffer ack = ByteBuffer.allocate(PeerMessage.HEADER_BYTES).put(0, message, 0, PeerMessage.FIELDS);
            ack.put(0, PeerMessage.RESEND)
                    .putLong(PeerMessage.Field.POSITION.offset(), message.getLong(PeerMessage.Field.PREVIOUS.offset()));
            from.later(0, () -> from.cluster.newReader(to.node).onMessage(ack));
        }
    }

    private void sabotageArrival(SimMember from, SimMember to, ByteBuffer message) {
        if (world.sabotage == Sabotage.ACCEPT_OLD_OWNER && message.get(0) == PeerMessage.RECORD) {
            ClusterView view = to.cluster.view();
            int partition = message.getInt(PeerMessage.PARTITION);
            if (view != null
                    && to.store.role(partition) >= 0
                    && !view.owners().get(partition).node().equals(from.node)) {
                to.store.force(partition, message.duplicate().position(PeerMessage.HEADER_BYTES));
            }
        }
    }
}
