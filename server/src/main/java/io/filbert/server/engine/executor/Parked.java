package io.filbert.server.engine.executor;

import io.filbert.protocol.MessageReader;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Continuation;
import io.filbert.server.engine.Request;
import io.filbert.store.disk.OnDisk;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A request that waits, and so has a copy of its bytes. */
final class Parked {
    final Buffer bytes;
    final @Nullable UUID client;
    final @Nullable Caller caller;
    long sampleStartNanos;
    int progress;

    @Nullable
    Continuation continuation;

    /** When it becomes a slow call. That is never unless a client has sent it, and no other client has blocked it. */
    long slowAtNanos = Long.MAX_VALUE;

    /** Of its one key; 0 if it has several, or that is not known. */
    long keyHash;

    /** The entries on disk that its last try lacked, and whether they are still being read. */
    @Nullable
    OnDisk fetch;

    boolean fetching;

    /** Set once it has been blocked. */
    BlockedRequests.@Nullable Waiter waiter;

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
        parked.continuation = request.continuation;
        return parked;
    }

    /** Points a view at it, of which only the header is read. */
    Request showIn(Request view) {
        view.wrap(bytes);
        view.sampleStartNanos = sampleStartNanos;
        view.progress = progress;
        view.inDoubt = waiter != null && waiter.isInDoubt();
        view.continuation = continuation;
        view.caller = caller;
        view.setClient(client);
        return view;
    }

    /** Lets go of all that it has. */
    void release() {
        bytes.release();
        if (continuation != null) {
            continuation.release();
        }
    }

    void releaseFetch() {
        if (fetch != null) {
            fetch.release();
            fetch = null;
        }
    }
}
