package io.filbert.server.cluster;

import io.filbert.cluster.Cluster;
import io.filbert.cluster.port.Links;
import io.filbert.cluster.port.PeerReader;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.wire.PeerMessage;
import io.filbert.object.EffectPrefetcher;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.event.EventHub;
import io.filbert.server.engine.event.EventLinks;
import io.filbert.server.net.Workers;
import io.filbert.server.peer.Group;
import io.filbert.server.peer.PeerLinks;
import io.filbert.server.security.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The two ways to other members as one: JGroups for views and control messages, and Netty links for data. */
final class PeerNetwork implements Links, EventLinks, AutoCloseable {
    private final Group group;
    private final PeerLinks links;
    private final Supplier<Cluster> cluster;

    PeerNetwork(
            MemberConfig config,
            Group group,
            @Nullable Tls tls,
            Workers workers,
            BufferBudget budget,
            Supplier<Cluster> cluster,
            Supplier<Engine> engine) {
        this.group = group;
        this.cluster = cluster;
        links = new PeerLinks(
                group.tokens(),
                tls,
                workers.group(),
                workers.channelClass(),
                budget.allocator(),
                config.cluster().maxNoHeartbeat(),
                node -> new SharedReader(
                        cluster.get().newReader(node),
                        engine.get().events(),
                        new EffectPrefetcher(engine.get().objects(), PeerReader.MAX_PREVIEWS)),
                node -> {
                    cluster.get().onLinkReset(node);
                    engine.get().events().onLinkReset(node);
                });
        budget.watchPeerQueues(links::queuedBytes);
    }

    void connect(Executor control, Consumer<String> onRefused) {
        links.watches().reportTo(node -> control.execute(() -> cluster.get().onDeath(node)));
        group.connect(control, new Group.Listener() {
            @Override
            public void onView(List<UUID> nodes) {
                links.retain(nodes);
                cluster.get().onView(nodes);
            }

            @Override
            public void onControlMessage(UUID fromNode, byte[] message) {
                cluster.get().onControlMessage(fromNode, message);
            }

            @Override
            public void onRefused(String reason) {
                onRefused.accept(reason);
            }
        });
    }

    void accept(Channel channel) {
        links.accept(channel);
    }

    @Override
    public boolean send(
            ClusterMember to, int partition, byte[] header, int headerLength, byte[] payload, int payloadLength) {
        return links.send(to, partition, header, headerLength, payload, payloadLength);
    }

    @Override
    public boolean send(ClusterMember to, int partition, byte[] header, ByteBuf payload) {
        return links.send(to, partition, header, payload);
    }

    @Override
    public @Nullable Recallable sendCall(ClusterMember to, int partition, byte[] header, byte[] payload) {
        return links.sendCall(to, partition, header, payload);
    }

    @Override
    public long queuedBytes(ClusterMember to) {
        return links.queuedBytes(to.node());
    }

    @Override
    public void sendControl(UUID node, byte[] message) {
        group.sendControl(node, message);
    }

    @Override
    public void watch(long term, List<ClusterMember> members) {
        links.watches().onTerm(term, members);
    }

    /** Lets the others count this member as dead. It must have stopped serving and voting. */
    void sayGoodbye() {
        links.watches().sayGoodbye();
    }

    @Override
    public void close() {
        group.close();
        links.close();
    }

    /** Parts the events on a link from the cluster's own messages, and prefetches for a backup's records. */
    private record SharedReader(PeerReader cluster, EventHub events, EffectPrefetcher prefetcher)
            implements PeerReader {
        @Override
        public void preview(ByteBuffer buffer, int from, int to) {
            if (to - from > PeerMessage.HEADER_BYTES && buffer.get(from) == PeerMessage.RECORD) {
                prefetcher.add(buffer, from + PeerMessage.HEADER_BYTES, to);
            }
        }

        @Override
        public void endOfPreviews() {
            prefetcher.run();
        }

        @Override
        public void onMessage(ByteBuffer message) {
            if (EventHub.isPeerMessage(message)) {
                events.onPeerMessage(message);
            } else {
                cluster.onMessage(message);
            }
        }

        @Override
        public void endOfBatch() {
            cluster.endOfBatch();
        }
    }
}
