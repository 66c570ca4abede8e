package io.filbert.server.structure.queue;

import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.structure.collection.CollectionCalls;
import io.filbert.server.structure.collection.Given;
import io.filbert.server.structure.collection.Walk;
import java.util.List;
import java.util.function.Consumer;

/** The calls that work at a queue's head or tail, however long it is. Each runs under the partition's lock. */
final class EndCalls {

    private final CollectionCalls<QueueItems> calls;

    /** {@code timeOut} completes the response of a call whose time is up. */
    private record Waiting(Consumer<MessageWriter> timeOut) implements Blocking {
        @Override
        public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
            StoredQueue queue = request.object(StoredQueue.class);
            boolean joined = queue.waiters(request.partition).join(request, patienceMillis, signal);
            // What it waits for may have come since it was tried.
            queue.callWaiters(request.partition);
            return joined;
        }

        @Override
        public void timedOut(MessageWriter out) {
            timeOut.accept(out);
        }
    }

    EndCalls(CollectionCalls<QueueItems> calls) {
        this.calls = calls;
    }

    List<Operation> operations() {
        return List.of(
                adding(MessageType.QUEUE_OFFER),
                adding(MessageType.QUEUE_PUT),
                taking(MessageType.QUEUE_POLL),
                taking(MessageType.QUEUE_TAKE),
                calls.write(MessageType.QUEUE_ADD_ALL, Action.ADD, EndCalls::addAll)
                        .inSteps(),
                calls.write(MessageType.QUEUE_DRAIN_TO, Action.REMOVE, EndCalls::drain)
                        .needingClient()
                        .inSteps(),
                calls.write(MessageType.QUEUE_DRAIN_TO_MAX_SIZE, Action.REMOVE, EndCalls::drain)
                        .needingClient()
                        .inSteps(),
                calls.read(MessageType.QUEUE_PEEK, EndCalls::peek),
                calls.figure(MessageType.QUEUE_REMAINING_CAPACITY, (items, out) -> out.putInt((int) items.room())));
    }

    private Operation adding(MessageType type) {
        return calls.write(type, Action.ADD, EndCalls::offer)
                .decodedBy(request -> {
                    request.message.nextData();
                    readWait(request, type == MessageType.QUEUE_OFFER, Waiters.PUTTING_THREAD);
                })
                .blocking(new Waiting(out -> out.putBoolean(false)), Operation.Order.FOLLOWS);
    }

    private Operation taking(MessageType type) {
        return calls.write(type, Action.REMOVE, EndCalls::poll)
                .decodedBy(request -> readWait(request, type == MessageType.QUEUE_POLL, Waiters.TAKING_THREAD))
                .blocking(new Waiting(MessageWriter::nullFrame), Operation.Order.FOLLOWS)
                .needingClient();
    }

    private static void readWait(Request request, boolean hasTimeout, long waitingThread) {
        request.timeoutMillis = hasTimeout ? request.message.fixedLong(0) : -1;
        request.thread = request.timeoutMillis == 0 ? 0 : waitingThread;
    }

    private static Outcome offer(QueueItems items, Request request, Outbox out) {
        if (request.type == MessageType.QUEUE_OFFER) {
            out.putBoolean(items.room() > 0);
        }
        if (items.room() == 0) {
            return request.timeoutMillis == 0 ? Outcome.SKIPPED : Outcome.BLOCKED;
        }
        return CollectionCalls.addOne(items);
    }

    /** Unlike other collections, a queue that lacks room says so with an error, and answers true for an empty list. */
    private static Outcome addAll(QueueItems items, Request request, Outbox out) {
        Walk walk = Walk.of(request);
        Given given = walk.given(request, false);
        if (given.left() > items.room()) {
            throw CollectionCalls.full(items, given);
        }
        out.putBoolean(true);
        return items.inOneGroup(walk, () -> given.forEach(items, items::admit, items::add));
    }

    private static Outcome peek(QueueItems items, Request request, Outbox out) {
        if (!items.next()) {
            out.nullFrame();
            return Outcome.APPLIED;
        }
        return items.write(out) ? Outcome.APPLIED : Outcome.NEEDS_BUFFER;
    }

    private static Outcome poll(QueueItems items, Request request, Outbox out) {
        if (!items.next()) {
            out.nullFrame();
            return request.timeoutMillis == 0 ? Outcome.SKIPPED : Outcome.BLOCKED;
        }
        return CollectionCalls.takeOne(items, out);
    }

    /** Once it has removed an item, its reply has to leave. So whatever goes wrong then is left for the next call to meet. */
    private static Outcome drain(QueueItems items, Request request, Outbox out) {
        int asked = request.type == MessageType.QUEUE_DRAIN_TO ? -1 : request.message.fixedInt(0);
        Walk walk = Walk.of(request);
        walk.mayEndEarly = true;
        return walk.take(items, asked < 0 ? Long.MAX_VALUE : asked, out.maxReplyBytes() / 2, out);
    }
}
