package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/** A finished reply that may not leave until what its request did or saw is committed. */
final class HeldReply implements Routing.CommitWaiter, Runnable {
    private final Dispatcher dispatcher;
    private final MessageType type;
    private final long correlationId;
    private final long sampleStartNanos;
    private final int minimumMembers;
    private final Buffer reply;
    private final @Nullable Caller caller;

    /** Guarded by the partition's lock. */
    private boolean ended;

    HeldReply(Dispatcher dispatcher, Request request, Buffer reply, @Nullable Caller caller) {
        this.dispatcher = dispatcher;
        this.reply = reply;
        this.caller = caller;
        minimumMembers = request.minimumMembers();
        type = request.type;
        correlationId = request.correlationId;
        sampleStartNanos = request.sampleStartNanos;
    }

    @Override
    public void committed() {
        // An owner that is cut off "commits" by forming a cluster without its backups.
        if (dispatcher.worker.services.routing().memberCount() < minimumMembers) {
            abandoned();
        } else if (!ended) {
            ended = true;
            dispatcher.post(this);
        }
    }

    @Override
    public void abandoned() {
        if (!ended) {
            ended = true;
            RequestException error = Failures.outcomeUnknown(dispatcher.worker.services.routing());
            dispatcher.post(() -> {
                reply.release();
                dispatcher.replies.error(correlationId, error, caller);
            });
        }
    }

    @Override
    public void cutOff() {
        abandoned();
    }

    @Override
    public void run() {
        dispatcher.worker.stats.endSample(type, sampleStartNanos);
        dispatcher.replies.deliver(reply, caller);
    }
}
