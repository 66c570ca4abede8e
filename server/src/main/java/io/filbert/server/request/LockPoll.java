package io.filbert.server.request;

import io.filbert.cluster.port.Routing;
import io.filbert.map.MapShard;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.BiConsumer;

/**
 * One turn of waiting in a key's queue, wherever its owner is. It changes no data, so it passes the lanes by and can
 * be repeated freely. Between members it is a {@code PARTITION_AWAIT_LOCK}:
 *
 * <pre>
 * request:  | thread: 8 | patience in ms: 8 | map name | key |
 * response: | try now: 1 | behind a processor: 1 |
 * </pre>
 *
 * The same response is the owner's answer to a forwarded request whose key is locked, or has an entry processor at work.
 */
final class LockPoll implements WaitQueue.Signal, Routing.ForwardCallback {
    /** After a poll that was refused or lost. */
    private static final long PAUSE_MILLIS = 100;

    private final Dispatcher dispatcher;
    private final Routing routing;
    private final int partition;
    private final BiConsumer<LockPoll, Boolean> onAnswer;

    /** {@code onAnswer} hears once, on the dispatcher's worker, whether to try the request now or to poll again. */
    LockPoll(Dispatcher dispatcher, int partition, BiConsumer<LockPoll, Boolean> onAnswer) {
        this.dispatcher = dispatcher;
        this.partition = partition;
        this.onAnswer = onAnswer;
        routing = dispatcher.worker.services.routing();
    }

    /** On the owner, under the lock: answers another member's poll, or says that its request has to wait. */
    static void serve(Dispatcher dispatcher, Request request, MapShard shard, Caller caller) {
        long correlationId = request.correlationId;
        boolean behindProcessor = request.behindProcessor;
        WaitQueue.Signal listener = tryNow -> dispatcher.post(() -> {
            int mark = dispatcher.worker.outbox.position();
            dispatcher
                    .worker
                    .outbox
                    .beginResponse(MessageType.PARTITION_AWAIT_LOCK, correlationId)
                    .putBoolean(tryNow)
                    .putBoolean(behindProcessor)
                    .endMessage();
            caller.replied(dispatcher.replies.cut(mark));
        });
        if (request.type != MessageType.PARTITION_AWAIT_LOCK) {
            listener.answer(false);
        } else if (!await(dispatcher.worker, request, shard, request.timeoutMillis, listener)) {
            dispatcher.worker.after(PAUSE_MILLIS, () -> listener.answer(true));
        }
    }

    /** Whether the owner's reply to a forwarded request says that it has not run, because its key is locked. */
    static boolean saysLocked(Buffer reply) {
        return reply.bytes.getInt(reply.start + Frames.TYPE_OFFSET) == MessageType.PARTITION_AWAIT_LOCK.id() + 1;
    }

    /** Of a reply that {@link #saysLocked}. */
    static boolean saysBehindProcessor(Buffer reply) {
        MessageReader message = new MessageReader().wrapResponse(reply.bytes, reply.start, reply.end);
        return message.hasFixed(2) && message.fixedByte(1) != 0;
    }

    void start(Request request, long patienceMillis) {
        MapShard shard = dispatcher.worker.services.maps().shardOf(partition);
        dispatcher.worker.wake();
        synchronized (shard.shard()) {
            switch (routing.route(partition, dispatcher.worker.nowNanos)) {
                case SERVE -> {
                    if (!await(dispatcher.worker, request, shard, patienceMillis, this)) {
                        tryAfterPause();
                    }
                }
                case WAIT -> notExecuted();
                case REFUSE -> answer(true);
                case FORWARD -> routing.forward(partition, encode(request, patienceMillis), this);
            }
        }
    }

    @Override
    public void answer(boolean tryNow) {
        dispatcher.post(() -> onAnswer.accept(this, tryNow));
    }

    @Override
    public void answered(ByteBuffer response) {
        MessageReader reply = new MessageReader()
                .wrapResponse(response.slice().order(ByteOrder.LITTLE_ENDIAN), 0, response.remaining());
        if (reply.isError()) {
            // The request itself will get that error, if it is meant for it.
            tryAfterPause();
        } else {
            answer(reply.fixedByte(0) != 0);
        }
    }

    @Override
    public void notExecuted() {
        routing.awaitChange(partition, () -> answer(false));
    }

    @Override
    public void unknown() {
        // The request stays here: sent to an owner that has died, its outcome would be unknown too.
        dispatcher.worker.after(PAUSE_MILLIS, () -> answer(false));
    }

    private static boolean await(
            Worker worker, Request request, MapShard shard, long patienceMillis, WaitQueue.Signal listener) {
        return worker.services.claims().await(request, worker, listener)
                || shard.locks().await(request.map(), request.key, request.holder(), patienceMillis, listener);
    }

    private void tryAfterPause() {
        dispatcher.worker.after(PAUSE_MILLIS, () -> answer(true));
    }

    private byte[] encode(Request request, long patienceMillis) {
        HeapMessageWriter out = new HeapMessageWriter();
        out.beginRequest(MessageType.PARTITION_AWAIT_LOCK, request.correlationId, partition);
        out.putLong(request.thread).putLong(patienceMillis).string(request.mapName());
        int at = out.frameOf(request.key.length());
        request.key.copyTo(out.buffer(), at);
        out.endMessage();
        return Envelope.wrap(new MessageReader().wrapRequest(out.buffer(), 0, out.position()), request.client);
    }
}
