package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.protocol.MessageReader;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.store.disk.OnDisk;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The parked requests of one connection for one partition, in the order sent. Only the first is ever tried, and it waits
 * for one thing at a time; when that comes, {@link #run} is called, on any thread. A forwarded request waits for its
 * answer in the same way, which keeps it in order too. One that waits for a key lock leaves; see {@link LockWaits}.
 *
 * <p>While the first waits for the disk, a request for another key may pass it, or begin a read of its own.
 */
final class Lane implements Runnable, Worker.RoomWaiter, Routing.ForwardCallback {
    /** Bounds the search for a request with the same key. */
    private static final int MAX_PASSED = 64;

    final int partition;

    /** Bounded by the connection's backlog. Confined to the dispatcher's worker. */
    final ArrayDeque<Parked> requests = new ArrayDeque<>(4);

    /** Whether the request that was forwarded last changes anything. Written before it is sent. */
    boolean forwardedWrite;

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

        /** Of its one key; 0 if it has several, or that is not known. */
        long keyHash;

        /** The entries on disk that its last try lacked, and whether they are still being read. */
        @Nullable
        OnDisk fetch;

        boolean fetching;

        /** Set once it has had to wait for a lock. */
        LockWaits.@Nullable Waiter waiter;

        Parked(Buffer bytes, @Nullable UUID client, @Nullable Caller caller) {
            this.client = client;
            this.bytes = bytes;
            this.caller = caller;
        }

        /** Copies a client's request out of the read buffer. */
        static Parked copyOf(Request request, BufferBudget budget, Backlog backlog) {
            MessageReader message = request.message;
            Buffer copy = budget.copyOfRequest(message.buffer(), message.start(), message.start() + message.length());
            Parked parked = new Parked(copy.chargeTo(backlog.requests), request.client, null);
            parked.sampleStartNanos = request.sampleStartNanos;
            parked.progress = request.progress;
            parked.behindProcessor = request.behindProcessor;
            return parked;
        }

        /** Points a view at it, of which only the header is read. */
        Request showIn(Request view) {
            view.wrap(bytes.bytes, bytes.start, bytes.end);
            view.sampleStartNanos = sampleStartNanos;
            view.progress = progress;
            view.caller = caller;
            view.setClient(client);
            return view;
        }

        void releaseFetch() {
            if (fetch != null) {
                fetch.release();
                fetch = null;
            }
        }
    }

    Lane(Dispatcher dispatcher, Services services, int partition) {
        this.dispatcher = dispatcher;
        this.services = services;
        this.partition = partition;
    }

    boolean letsPass(long keyHash) {
        if (keyHash == 0 || requests.isEmpty() || !requests.element().fetching || requests.size() > MAX_PASSED) {
            return false;
        }
        for (Parked parked : requests) {
            if (parked.keyHash == 0 || parked.keyHash == keyHash) {
                return false;
            }
        }
        return true;
    }

    /** Has what one of its requests lacks read from the disk. The lane goes on after that if the request is its first. */
    void fetch(Parked parked, OnDisk onDisk) {
        parked.fetch = onDisk;
        parked.fetching = true;
        onDisk.fetch(() -> dispatcher.post(() -> {
            parked.fetching = false;
            if (requests.peek() == parked) {
                dispatcher.drain(this, false);
            }
        }));
    }

    @Override
    public void run() {
        retry(false);
    }

    @Override
    public void retry(boolean lastChance) {
        dispatcher.post(() -> dispatcher.drain(this, lastChance));
    }

    @Override
    public void answered(ByteBuffer response) {
        Buffer reply = services.budget().copyOfAnswer(response, !forwardedWrite);
        if (reply == null) {
            dispatcher.post(() -> dispatcher.answerDropped(this));
        } else {
            dispatcher.post(() -> dispatcher.forwardAnswered(this, reply));
        }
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
