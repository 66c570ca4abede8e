package io.filbert.server.engine.event;

import io.filbert.cluster.table.ClusterMember;
import io.netty.buffer.ByteBuf;

/** The way of events to other members. No method blocks. */
public interface EventLinks {
    /** For a member that will never have a peer. */
    EventLinks NONE = new EventLinks() {
        @Override
        public boolean send(ClusterMember to, int partition, byte[] header, ByteBuf payload) {
            return false;
        }

        @Override
        public long queuedBytes(ClusterMember to) {
            return 0;
        }
    };

    /**
     * Queues the header and the payload as one message for {@link EventHub#onPeerMessage}, in order with the partition's
     * others. If one may have been lost, {@link EventHub#onLinkReset} follows. The caller keeps its reference.
     *
     * @return false if the message was discarded for certain
     */
    boolean send(ClusterMember to, int partition, byte[] header, ByteBuf payload);

    /** All that waits to be sent to a member, events or not. */
    long queuedBytes(ClusterMember to);
}
