package io.filbert.server.peer;

import static java.util.Objects.requireNonNull;

import io.filbert.server.discovery.SeedSource;
import io.filbert.server.thread.Daemons;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jgroups.Global;
import org.jspecify.annotations.Nullable;

/**
 * This process among the others: discovery, failure detection, views and control messages. One thread of its own loads
 * JGroups, joins and in the end leaves. No method may be called from a pinned thread, whose affinity new threads would
 * inherit.
 *
 * <p>A message is a kind byte and then a control message, nothing (a request for a link token) or a 16-byte token.
 */
public final class Group implements AutoCloseable {
    public static final int MAX_MESSAGE_BYTES = 32 << 20;

    /** The most that waits for the control thread. A message counts as at least 16 KiB, so 4,096 can wait. */
    private static final int MAX_WAITING_BYTES = 64 << 20;

    private static final int MIN_COUNTED_BYTES = 16 << 10;
    private static final long CLOSE_TIMEOUT_MILLIS = 3000;

    private static final byte CONTROL = 0;
    private static final byte TOKEN_REQUEST = 1;
    private static final byte TOKEN = 2;
    private static final int TOKEN_MESSAGE_BYTES = 17;

    /** Called on the control executor. */
    public interface Listener {
        /** The nodes, coordinator first. A view is skipped if a newer one comes before it could be delivered. */
        void onView(List<UUID> nodes);

        void onControlMessage(UUID fromNode, byte[] message);

        /** This member cannot join, and will get no view. */
        void onRefused(String reason);
    }

    private record Control(Executor executor, Listener listener) {}

    private final GroupPort port;
    private final LinkTokens tokens;
    private final Thread thread;
    private final SeedSource seeds;
    private final SeedWait seedWait;
    private final Semaphore waitingRoom = new Semaphore(MAX_WAITING_BYTES);
    private final AtomicReference<@Nullable List<UUID>> waitingView = new AtomicReference<>();
    private final CountDownLatch closing = new CountDownLatch(1);

    /** Completed with null by a close that comes first. */
    private final CompletableFuture<@Nullable Control> control = new CompletableFuture<>();

    volatile @Nullable GroupStack stack;

    /** Takes over the port and begins to load JGroups, but talks to nobody until {@link #connect}. */
    public Group(GroupPort port, GroupSettings settings, SeedWait seedWait) {
        this.port = port;
        this.seedWait = seedWait;
        seeds = settings.seeds();
        tokens = new LinkTokens(port.node(), node -> send(node, new byte[] {TOKEN_REQUEST}));
        thread = new Daemons("filbert-group").start(() -> live(settings));
    }

    /**
     * Saves a third of JGroups' start-up, in a process of the member's own. JGroups loads every class that these two files
     * name, and its own name 130.
     */
    public static void loadOnlyOwnProtocols() {
        System.setProperty(Global.MAGIC_NUMBER_FILE, "io/filbert/server/peer/wire-classes.xml");
        System.setProperty(Global.PROTOCOL_ID_FILE, "io/filbert/server/peer/protocols.xml");
    }

    public UUID node() {
        return port.node();
    }

    public LinkTokens tokens() {
        return tokens;
    }

    /** What discovery knows of this member's place, as member attributes. */
    public Map<String, String> attributes() {
        return seeds.attributes();
    }

    public SeedWait seedWait() {
        return seedWait;
    }

    /** Begins to look for the cluster, and returns at once. */
    public void connect(Executor executor, Listener listener) {
        control.complete(new Control(executor, listener));
    }

    /** Sends without blocking. The message is dropped if the node is unknown, out of reach or far behind. */
    public void sendControl(UUID node, byte[] message) {
        if (message.length > MAX_MESSAGE_BYTES) {
            throw new IllegalArgumentException("A control message has " + message.length + " bytes");
        }
        send(
                node,
                ByteBuffer.allocate(1 + message.length)
                        .put(CONTROL)
                        .put(message)
                        .array());
    }

    /** Leaves the view, or gives up on that after three seconds. The listener is not called again. */
    @Override
    public void close() {
        closing.countDown();
        control.complete(null);
        seeds.close();
        GroupStack current = stack;
        if (current != null) {
            current.cancel();
        }
        try {
            thread.join(CLOSE_TIMEOUT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        port.close();
    }

    private void live(GroupSettings settings) {
        GroupStack built = null;
        try {
            built = new GroupStack(port, settings, seedWait);
            stack = built;
            if (control.join() != null && closing.getCount() > 0) {
                built.connect(this::onView, this::onMessage);
                closing.await();
            }
        } catch (Exception e) {
            String reason = e instanceof SeedDiscovery.Refused ? e.getMessage() : "Cannot join a cluster: " + e;
            deliver(listener -> listener.onRefused(String.valueOf(reason)));
        } finally {
            stack = null;
            if (built != null) {
                built.close();
            }
            port.close();
        }
    }

    private void send(UUID node, byte[] message) {
        GroupStack current = stack;
        if (current != null) {
            current.send(node, message);
        }
    }

    private void onView(List<UUID> nodes) {
        if (waitingView.getAndSet(nodes) == null) {
            deliver(listener -> listener.onView(requireNonNull(waitingView.getAndSet(null))));
        }
    }

    private void onMessage(UUID from, byte[] message) {
        int counted = Math.max(message.length, MIN_COUNTED_BYTES);
        if (message[0] == CONTROL && waitingRoom.tryAcquire(counted)) {
            deliver(listener -> {
                waitingRoom.release(counted);
                listener.onControlMessage(from, Arrays.copyOfRange(message, 1, message.length));
            });
        } else if (message[0] == TOKEN_REQUEST) {
            UUID token = tokens.issuedTo(from);
            send(
                    from,
                    ByteBuffer.allocate(TOKEN_MESSAGE_BYTES)
                            .put(TOKEN)
                            .putLong(token.getMostSignificantBits())
                            .putLong(token.getLeastSignificantBits())
                            .array());
        } else if (message[0] == TOKEN && message.length >= TOKEN_MESSAGE_BYTES) {
            ByteBuffer in = ByteBuffer.wrap(message, 1, TOKEN_MESSAGE_BYTES - 1);
            tokens.onIssued(from, new UUID(in.getLong(), in.getLong()));
        }
    }

    private void deliver(Consumer<Listener> call) {
        Control target = control.join();
        if (target == null) {
            return;
        }
        try {
            target.executor.execute(() -> {
                if (closing.getCount() > 0) {
                    call.accept(target.listener);
                }
            });
        } catch (RejectedExecutionException e) {
            // The member is shutting down.
        }
    }
}
