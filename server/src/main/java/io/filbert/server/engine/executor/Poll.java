package io.filbert.server.engine.executor;

import static java.util.Objects.requireNonNull;

import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.engine.Caller;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.ShardAccess;
import io.filbert.server.engine.Worker;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One turn of a blocked request's wait for its place, wherever the partition's owner is. Between members it is a {@code
 * PARTITION_AWAIT}:
 *
 * <pre>
 * request:  | type of the blocked request: 4 | thread: 8 | patience in ms: 8 | object's name | [key] |
 * response: | try now: 1 | busy: 1 |
 * </pre>
 *
 * The same response is the owner's answer to a forwarded request that is blocked.
 */
public final class Poll implements WaitQueue.Signal, ShardAccess.OwnerCall {
    /** After a poll that has got no place. */
    private static final long PAUSE_MILLIS = 100;

    private final OperationExecutor executor;
    private final Request request;
    private final long patienceMillis;
    private final BiConsumer<Poll, Boolean> onAnswer;

    /**
     * The request has to stay valid until {@link #start} returns.
     *
     * @param onAnswer hears once, on the executor's worker, whether to try the request now or to poll again
     */
    Poll(OperationExecutor executor, Request request, long patienceMillis, BiConsumer<Poll, Boolean> onAnswer) {
        this.executor = executor;
        this.request = request;
        this.patienceMillis = patienceMillis;
        this.onAnswer = onAnswer;
    }

    /** It ends as blocked, which has the executor call {@link #serve}. */
    public static Operation operation(Engine engine) {
        return Operation.inPartition(
                        MessageType.PARTITION_AWAIT,
                        Operation.Access.NONE,
                        Need.NOTHING,
                        (poll, out) -> Outcome.BLOCKED)
                .decodedBy(poll -> {
                    poll.nextObject(requireNonNull(blockedBy(engine, poll).objects));
                    if (poll.message.hasNext()) {
                        poll.onlyKey();
                    }
                    poll.thread = poll.message.fixedLong(Integer.BYTES);
                    poll.timeoutMillis = poll.message.fixedLong(Integer.BYTES + Long.BYTES);
                });
    }

    /** On the owner, under the lock: answers another member's poll, or says that its request has to wait. */
    static void serve(OperationExecutor executor, Request request, boolean busy, Caller caller) {
        Worker worker = executor.worker;
        long correlationId = request.correlationId;
        WaitQueue.Signal signal = tryNow -> executor.post(() -> {
            int mark = worker.outbox.position();
            worker.outbox.beginResponse(MessageType.PARTITION_AWAIT, correlationId);
            worker.outbox.putBoolean(tryNow).putBoolean(busy).endMessage();
            caller.replied(executor.replies.cut(mark));
        });
        if (request.type == MessageType.PARTITION_AWAIT) {
            await(worker, blockedBy(worker.engine, request), request, request.timeoutMillis, signal);
        } else {
            signal.answer(false);
        }
    }

    /** What the owner's reply to a forwarded request says: that it is blocked or busy, or else that it is done. */
    static Outcome outcomeOf(Buffer reply) {
        if (reply.bytes.getInt(reply.start + Frames.TYPE_OFFSET) != MessageType.PARTITION_AWAIT.id() + 1) {
            return Outcome.APPLIED;
        }
        return reply.asResponse().fixedByte(1) != 0 ? Outcome.BUSY : Outcome.BLOCKED;
    }

    void start() {
        executor.worker.wake();
        executor.worker.shards.askOwner(request.partition, this);
    }

    @Override
    public void answer(boolean tryNow) {
        executor.post(() -> onAnswer.accept(this, tryNow));
    }

    @Override
    public void ownedHere() {
        await(executor.worker, request.operation(), request, patienceMillis, this);
    }

    @Override
    public void write(MessageWriter out) {
        out.beginRequest(MessageType.PARTITION_AWAIT, request.correlationId, request.partition);
        out.putInt(request.type.id()).putLong(request.thread).putLong(patienceMillis);
        out.string(request.objectName());
        if (request.hasOnlyKey()) {
            int at = out.frameOf(request.key.length());
            request.key.copyTo(out.buffer(), at);
        }
    }

    @Override
    public @Nullable UUID client() {
        return request.client;
    }

    @Override
    public void answered(ByteBuffer response) {
        MessageReader reply = new MessageReader()
                .wrapResponse(response.slice().order(ByteOrder.LITTLE_ENDIAN), 0, response.remaining());
        if (reply.isError()) {
            // The request itself will get that error, if it is meant for it.
            executor.worker.after(PAUSE_MILLIS, () -> answer(true));
        } else {
            answer(reply.fixedByte(0) != 0);
        }
    }

    /** The request stays here: sent to an owner that has died, its outcome would be unknown too. */
    @Override
    public void again() {
        answer(false);
    }

    @Override
    public void refused(RequestException error) {
        answer(true);
    }

    private static Operation blockedBy(Engine engine, Request poll) {
        Operation blocked = engine.operations().of(MessageType.of(poll.message.fixedInt(0)));
        if (blocked.blocking == null) {
            throw RequestException.malformed("a poll for a call that cannot wait");
        }
        return blocked;
    }

    private static void await(
            Worker worker, Operation blocked, Request request, long patienceMillis, WaitQueue.Signal signal) {
        if (!requireNonNull(blocked.blocking).await(request, patienceMillis, signal)) {
            worker.after(PAUSE_MILLIS, () -> signal.answer(true));
        }
    }
}
