package io.filbert.server.peer;

import io.filbert.protocol.HostPort;
import java.net.InetAddress;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.View;
import org.jgroups.conf.ClassConfigurator;
import org.jgroups.logging.LogFactory;
import org.jgroups.protocols.FD_ALL3;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.VERIFY_SUSPECT2;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;

/** The JGroups channel: its protocols and their timing, in milliseconds. */
final class GroupStack {
    private static final long HEARTBEATS_PER_TIMEOUT = 20;
    private static final long MIN_HEARTBEAT_MILLIS = 50;
    private static final long MAX_HEARTBEAT_MILLIS = 1000;

    private final String name;
    private final SeedDiscovery discovery;
    private final GroupTransport transport;
    final JChannel channel;

    /** Slow, because it loads JGroups, and may ask DNS. */
    GroupStack(GroupPort port, GroupSettings settings, SeedWait seedWait) throws Exception {
        LogFactory.setCustomLogFactory(new GroupLog());
        name = Identity.of(settings).text();
        discovery = new SeedDiscovery(settings, seedWait);
        transport = new GroupTransport(port.socket(), discovery);
        int clientPort = port.socket().getLocalPort() - GroupPort.OFFSET;
        HostPort advertised = settings.publicAddress();
        if (advertised != null) {
            if (advertised.port() > GroupPort.MAX_CLIENT_PORT) {
                throw new IllegalArgumentException("the public port must be at most " + GroupPort.MAX_CLIENT_PORT);
            }
            transport.setExternalAddr(InetAddress.getByName(advertised.host()));
            transport.setExternalPort(advertised.portOr(clientPort) + GroupPort.OFFSET);
        }

        long silenceMillis = settings.maxNoHeartbeat().toMillis();
        FD_ALL3 heartbeats = new Heartbeats();
        heartbeats.setTimeout(silenceMillis);
        heartbeats.setInterval(
                Math.max(MIN_HEARTBEAT_MILLIS, Math.min(silenceMillis / HEARTBEATS_PER_TIMEOUT, MAX_HEARTBEAT_MILLIS)));
        channel = new JChannel(
                transport,
                discovery,
                new MERGE3().setMinInterval(400).setMaxInterval(700).setCheckInterval(1200),
                heartbeats,
                new VERIFY_SUSPECT2().setTimeout(150),
                new NAKACK2().useMcastXmit(false).setXmitInterval(200).logDiscardMessages(false),
                new UNICAST3().setXmitInterval(200),
                new STABLE(),
                new GMS()
                        .printLocalAddress(false)
                        .setJoinTimeout(1000)
                        .setMaxJoinAttempts(0) // Never give up on a cluster that answers.
                        .setViewAckCollectionTimeout(500)
                        .setMergeTimeout(2000)
                        .setLeaveTimeout(1000));
        Address self = addressOf(port.node());
        channel.addAddressGenerator(() -> self);
        channel.name(new HostPort(port.socket().getInetAddress().getHostAddress(), clientPort).toString());
    }

    /** Returns once there is a view. The callbacks run on JGroups' threads. */
    void connect(Consumer<List<UUID>> views, BiConsumer<UUID, byte[]> messages) throws Exception {
        channel.setReceiver(new Receiver() {
            @Override
            public void viewAccepted(View view) {
                views.accept(view.getMembers().stream().map(GroupStack::nodeOf).toList());
            }

            @Override
            public void receive(Message message) {
                // A message read from a socket has an array of its own.
                if (message.getLength() > 0 && message.getSrc() instanceof org.jgroups.util.UUID) {
                    messages.accept(nodeOf(message.getSrc()), message.getArray());
                }
            }
        });
        channel.connect(name);
    }

    /** Goes straight to the transport, as the protocols between would repeat and order what needs neither. */
    void send(UUID node, byte[] message) {
        Address to = addressOf(node);
        if (transport.getPhysicalAddressFromCache(to) != null) {
            transport.down(new BytesMessage(to, message).setFlag(Message.Flag.OOB, Message.Flag.NO_RELIABILITY));
        }
    }

    /** Makes {@link #connect} fail if it is still searching. */
    void cancel() {
        discovery.cancel();
    }

    void close() {
        channel.close();
    }

    static Address addressOf(UUID node) {
        return new org.jgroups.util.UUID(node.getMostSignificantBits(), node.getLeastSignificantBits());
    }

    private static UUID nodeOf(Address address) {
        org.jgroups.util.UUID id = (org.jgroups.util.UUID) address;
        return new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits());
    }

    /**
     * Counts only messages to the whole view as signs of life. A member that hears nothing drops the others, but goes
     * on sending them pings and repeats, and would otherwise stay in their view for ever.
     */
    private static final class Heartbeats extends FD_ALL3 {
        Heartbeats() {
            id = ClassConfigurator.getProtocolId(FD_ALL3.class);
        }

        @Override
        public Object up(Message message) {
            return message.getDest() == null ? super.up(message) : up_prot.up(message);
        }
    }
}
