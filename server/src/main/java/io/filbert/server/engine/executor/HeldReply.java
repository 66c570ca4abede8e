package io.filbert.server.engine.executor;

import io.filbert.cluster.port.CommitWait;
import io.filbert.object.StoredObject;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.SlowCall;
import org.jspecify.annotations.Nullable;

/** A finished reply that may not leave until what its request did or saw is committed. */
final class HeldReply extends CommitWait implements Runnable {
    private final OperationExecutor executor;
    private final MessageType type;
    private final @Nullable StoredObject object;
    private final long correlationId;
    private final long sampleStartNanos;
    private final long startNanos;
    private final Buffer reply;
    private final @Nullable Caller caller;

    HeldReply(OperationExecutor executor, Request request, Buffer reply, @Nullable Caller caller) {
        super(executor.worker.engine.routing(), request.minimumMembers());
        this.executor = executor;
        this.reply = reply;
        this.caller = caller;
        type = request.type;
        object = request.namedObject();
        correlationId = request.correlationId;
        sampleStartNanos = request.sampleStartNanos;
        startNanos = executor.worker.nowNanos;
    }

    @Override
    protected void ended(boolean stands) {
        if (stands) {
            executor.post(this);
            return;
        }
        RequestException error = Failures.outcomeUnknown(executor.worker.engine.routing());
        executor.post(() -> {
            reply.release();
            executor.replies.error(correlationId, error, caller);
        });
    }

    @Override
    public void run() {
        executor.worker.stats.endSample(type, sampleStartNanos);
        if (executor.worker.nowNanos - startNanos > SlowCall.MIN_NANOS && caller == null) {
            executor.noteSlow(type, object == null ? "" : object.name(), SlowCall.Cause.COMMIT, startNanos);
        }
        executor.replies.deliver(reply, caller);
    }
}
