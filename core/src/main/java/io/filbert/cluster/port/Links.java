package io.filbert.cluster.port;

import io.filbert.cluster.table.ClusterMember;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The way to other members. No method blocks or calls back into the cluster before it returns. */
public interface Links {
    /** A call that was queued. */
    interface Recallable {
        /** Takes the call back, unless it has left. True means that it has not arrived and never will. */
        boolean recall();
    }

    /**
     * Queues one message, the header followed by the payload, for a {@link PeerReader} of another process.
     * Called from any thread, often under a shard lock. Messages with the same target and partition arrive in the order
     * of the calls, whichever threads made them. If one may have been lost, {@code Cluster.onLinkReset} must follow.
     *
     * @param to reach {@code to.node()} at {@code to.host()} and {@code to.port()}, connecting if need be
     * @param header must be copied before returning
     * @param payload never changes, so it may be kept instead of copied
     * @return false if the link is known to be down and the message was discarded for certain
     */
    boolean send(ClusterMember to, int partition, byte[] header, int headerLength, byte[] payload, int payloadLength);

    /**
     * As {@link #send}, for a forwarded call. Later messages that are not calls may pass it. The default suits links
     * that cannot tell whether a message has left.
     *
     * @param header never changes either
     * @return null if the call was discarded for certain
     */
    default @Nullable Recallable sendCall(ClusterMember to, int partition, byte[] header, byte[] payload) {
        return send(to, partition, header, header.length, payload, payload.length) ? () -> false : null;
    }

    /**
     * Sends a message for {@code Cluster.onControlMessage} of another process, which may be outside the view. Called on
     * the control thread. Messages may be lost, repeated or reordered.
     */
    void sendControl(UUID node, byte[] message);

    /**
     * Names the members of a term that this one has accepted, on the control thread. Their deaths are to be reported to
     * {@code Cluster.onDeath}. Once this returns, no other process may learn of this one's death in that way.
     */
    default void watch(long term, List<ClusterMember> members) {}
}
