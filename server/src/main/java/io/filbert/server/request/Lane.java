package io.filbert.server.request;

import io.filbert.cluster.Routing;
import io.filbert.server.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The parked requests of one connection for one partition, in the order sent. Only the first is ever tried, and it waits
 * for one thing at a time; when that comes, {@link #run} is called, on any thread. A forwarded request waits for its
 * answer in the same way, which keeps it in order too. One that waits for a key lock leaves; see {@link LockWaits}.
 */
final class Lane implements Runnable, Routing.ForwardCallback {
    final int partition;

    /** Bounded by the connection's backlog. Confined to the dispatcher's worker. */
    final ArrayDeque<Parked> requests = new ArrayDeque<>(4);

    private final Dispatcher dispatcher;
    private final Services services;

    /** A request that owns its bytes. */
    static final class Parked {
        final Buffer bytes;
        final @Nullable UUID client;
        final @Nullable Caller caller;
        long sampleStartNanos;
        int progress;
        boolean behindProcessor;

        /** Set once it has had to wait for a lock. */
        LockWaits.@Nullable Waiter waiter;

        Parked(Buffer bytes, @Nullable UUID client, @Nullable Caller caller) {
            this.client = client;
            this.bytes = bytes;
            this.caller = caller;
        }
    }

    Lane(Dispatcher dispatcher, Services services, int partition) {
        this.dispatcher = dispatcher;
        this.services = services;
        this.partition = partition;
    }

    @Override
    public void run() {
        dispatcher.post(() -> dispatcher.drain(this, false));
    }

    @Override
    public void answered(ByteBuffer response) {
        Buffer reply = services.budget().copyOfReply(response, response.position(), response.limit());
        dispatcher.post(() -> dispatcher.forwardAnswered(this, reply));
    }

    @Override
    public void notExecuted() {
        services.routing().awaitChange(partition, this);
    }

    @Override
    public void unknown() {
        dispatcher.post(() -> dispatcher.forwardLost(this));
    }
}
