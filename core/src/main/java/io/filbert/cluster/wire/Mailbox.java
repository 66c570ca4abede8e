package io.filbert.cluster.wire;

import io.filbert.cluster.port.Context;
import io.filbert.cluster.port.Settings;
import io.filbert.wire.WireReader;
import io.filbert.wire.WireWriter;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends and receives control messages, and notices members that do not belong with this one. Control thread only.
 *
 * <p>The envelope must stay the same in every wire version, so that any two members can refuse each other:
 *
 * <pre>
 * int wireVersion | int partitionCount | string clusterName | long uptimeNanos | boolean hasBody | body
 * </pre>
 *
 * A mismatch is answered with an envelope that has no body, so that the other side learns of it too.
 */
public final class Mailbox {
    public static final int WIRE_VERSION = 3;

    private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);

    /** Where the mail goes. */
    public interface Receiver {
        void onMessage(UUID node, ControlMessage message);

        void onMismatch(UUID node, String reason, boolean otherIsOlder);
    }

    private final Context context;
    private final Receiver receiver;
    private final long startNanos;

    public Mailbox(Context context, Receiver receiver) {
        this.context = context;
        this.receiver = receiver;
        this.startNanos = context.nowNanos();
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
                WireWriter out = envelope(true);
                ControlCodec.put(out, message);
                bytes = out.toArray();
            }
            context.ports.links().sendControl(node, bytes);
        }
    }

    public void receive(UUID node, byte[] bytes) {
        String mismatch;
        boolean otherIsOlder;
        boolean hasBody;
        ControlMessage message;
        try {
            WireReader in = new WireReader(bytes);
            mismatch = mismatch(in.getInt(), in.getInt(), in.getString());
            otherIsOlder = in.getLong() > uptimeNanos();
            hasBody = in.getBoolean();
            message = mismatch == null ? ControlCodec.get(in) : null;
        } catch (RuntimeException e) {
            LOG.warn("Ignoring a malformed control message from {}", node, e);
            return;
        }
        if (message != null) {
            receiver.onMessage(node, message);
        } else if (mismatch != null) {
            if (hasBody) {
                context.ports.links().sendControl(node, envelope(false).toArray());
            }
            receiver.onMismatch(node, mismatch, otherIsOlder);
        }
    }

    private @Nullable String mismatch(int wireVersion, int partitionCount, String clusterName) {
        Settings settings = context.settings;
        if (wireVersion != WIRE_VERSION) {
            return "its wire version is " + wireVersion + " and this member's is " + WIRE_VERSION;
        }
        if (!clusterName.equals(settings.clusterName())) {
            String printable = clusterName.replaceAll("\\p{Cntrl}", "?");
            return "its cluster name is '" + printable + "' and this member's is '" + settings.clusterName() + "'";
        }
        if (partitionCount != settings.partitionCount()) {
            return "its partition count is " + partitionCount + " and this member's is " + settings.partitionCount();
        }
        return null;
    }

    private WireWriter envelope(boolean hasBody) {
        WireWriter out = new WireWriter().putInt(WIRE_VERSION).putInt(context.settings.partitionCount());
        return out.putString(context.settings.clusterName())
                .putLong(uptimeNanos())
                .putBoolean(hasBody);
    }

    private long uptimeNanos() {
        return context.nowNanos() - startNanos;
    }
}
