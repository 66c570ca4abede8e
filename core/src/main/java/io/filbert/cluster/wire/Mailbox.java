package io.filbert.cluster.wire;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Release;
import io.filbert.wire.Decoder;
import io.filbert.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends and receives control messages, and notices processes whose wire levels do not fit this one's. Such a one is
 * answered with an empty {@link Envelope}, so that it learns of that too. Control thread only.
 */
public record Mailbox(Context context, Mailbox.Receiver receiver) {
    private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);
    private static final byte[] NO_BODY = {};

    /** Where the mail goes. */
    public interface Receiver {
        /** See {@link Envelope#level}. */
        int acceptedLevel();

        void onMessage(UUID node, ControlMessage message);

        /**
         * The two processes cannot be in one cluster.
         *
         * @param who the other's address, and the reason
         * @param givesWay this one belongs to no cluster, and the other does or is of the later release
         */
        void onMismatch(UUID node, String who, boolean givesWay);
    }

    public void send(UUID node, ControlMessage message) {
        sendAll(List.of(node), message);
    }

    public void sendAll(Collection<UUID> nodes, ControlMessage message) {
        byte[] bytes = null;
        for (UUID node : nodes) {
            if (node.equals(context.self.node())) {
                context.post(() -> receiver.onMessage(node, message));
                continue;
            }
            if (bytes == null) {
                bytes = wrap(Encoder.encode(ControlMessage.class, message));
            }
            context.ports.links().sendControl(node, bytes);
        }
    }

    /** Lets another process check its levels against this one's. */
    public void introduceTo(UUID node) {
        if (!node.equals(context.self.node())) {
            context.ports.links().sendControl(node, wrap(NO_BODY));
        }
    }

    public void receive(UUID node, byte[] bytes) {
        Envelope envelope = read(Envelope.class, ByteBuffer.wrap(bytes), node);
        if (envelope == null) {
            return;
        }
        String mismatch = mismatch(envelope);
        boolean hasBody = envelope.body().hasRemaining();
        if (mismatch != null) {
            if (hasBody) {
                introduceTo(node);
            }
            boolean otherStays = envelope.level() > 0
                    || envelope.release().highestLevel()
                            > context.self.release().highestLevel();
            receiver.onMismatch(
                    node,
                    ("the member at " + envelope.address() + ": " + mismatch).replaceAll("\\p{Cntrl}", "?"),
                    otherStays && receiver.acceptedLevel() == 0);
        } else if (hasBody) {
            ControlMessage message = read(ControlMessage.class, envelope.body(), node);
            if (message != null) {
                receiver.onMessage(node, message);
            }
        }
    }

    private static <T> @Nullable T read(Class<T> type, ByteBuffer bytes, UUID node) {
        try {
            return Decoder.decode(type, bytes);
        } catch (IllegalArgumentException e) {
            LOG.warn("Ignoring a control message from node {}: {}", node, e.getMessage());
            return null;
        }
    }

    private @Nullable String mismatch(Envelope envelope) {
        Release own = context.self.release();
        Release other = envelope.release();
        int level = receiver.acceptedLevel();
        if (level > 0 && !other.speaks(level)) {
            return "it runs " + other + ", and this member's cluster is at wire level " + level;
        }
        if (envelope.level() > 0 && !own.speaks(envelope.level())) {
            return "its cluster is at wire level " + envelope.level() + ", and this member runs " + own;
        }
        boolean overlap = own.speaks(other.highestLevel()) || other.speaks(own.highestLevel());
        return overlap ? null : "it runs " + other + ", and this member runs " + own;
    }

    private byte[] wrap(byte[] body) {
        ClusterMember self = context.self;
        return Encoder.encode(
                Envelope.class,
                new Envelope(
                        self.host() + ":" + self.port(),
                        self.release(),
                        receiver.acceptedLevel(),
                        ByteBuffer.wrap(body)));
    }
}
