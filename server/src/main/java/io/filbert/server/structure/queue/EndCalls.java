package io.filbert.server.structure.queue;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static java.util.Objects.requireNonNull;

import io.filbert.object.Outcome;
import io.filbert.object.WaitQueue;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.store.record.EntryRecord;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The calls that work at a queue's head or tail, however long it is. Each runs under the partition's lock. */
final class EndCalls {
    /** What a drain or a clear reads from the disk at a time. */
    private static final int MAX_FETCHED_BYTES = 4 << 20;

    private final Engine engine;
    private final StoredQueues queues;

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

    EndCalls(Engine engine, StoredQueues queues) {
        this.engine = engine;
        this.queues = queues;
    }

    List<Operation> operations() {
        return List.of(
                adding(MessageType.QUEUE_OFFER),
                adding(MessageType.QUEUE_PUT),
                taking(MessageType.QUEUE_POLL),
                taking(MessageType.QUEUE_TAKE),
                queues.call(MessageType.QUEUE_ADD_ALL, WRITE, Action.ADD, this::addAll),
                queues.call(MessageType.QUEUE_DRAIN_TO, WRITE, Action.REMOVE, EndCalls::drain)
                        .needingClient(),
                queues.call(MessageType.QUEUE_DRAIN_TO_MAX_SIZE, WRITE, Action.REMOVE, EndCalls::drain)
                        .needingClient(),
                queues.call(MessageType.QUEUE_CLEAR, WRITE, Action.REMOVE, this::clear),
                queues.call(MessageType.QUEUE_PEEK, READ, Action.READ, EndCalls::peek),
                figure(
                        MessageType.QUEUE_SIZE,
                        (items, out) -> out.putInt((int) Math.min(items.size(), Integer.MAX_VALUE))),
                figure(MessageType.QUEUE_IS_EMPTY, (items, out) -> out.putBoolean(items.size() == 0)),
                figure(MessageType.QUEUE_REMAINING_CAPACITY, (items, out) -> out.putInt((int) items.room())));
    }

    private Operation adding(MessageType type) {
        return queues.call(type, WRITE, Action.ADD, this::offer)
                .decodedBy(request -> {
                    request.nextValue(request.value);
                    readWait(request, type == MessageType.QUEUE_OFFER, Waiters.PUTTING_THREAD);
                })
                .blocking(new Waiting(out -> out.putBoolean(false)), Operation.Order.FOLLOWS);
    }

    private Operation taking(MessageType type) {
        return queues.call(type, WRITE, Action.REMOVE, EndCalls::poll)
                .decodedBy(request -> readWait(request, type == MessageType.QUEUE_POLL, Waiters.TAKING_THREAD))
                .blocking(new Waiting(MessageWriter::nullFrame), Operation.Order.FOLLOWS)
                .needingClient();
    }

    private Operation figure(MessageType type, BiConsumer<Items, Outbox> writer) {
        return queues.call(type, READ, Action.READ, (items, request, out) -> {
            writer.accept(items, out);
            return Outcome.APPLIED;
        });
    }

    private static void readWait(Request request, boolean hasTimeout, long waitingThread) {
        request.timeoutMillis = hasTimeout ? request.message.fixedLong(0) : -1;
        request.thread = request.timeoutMillis == 0 ? 0 : waitingThread;
    }

    private Outcome offer(Items items, Request request, Outbox out) {
        if (request.type == MessageType.QUEUE_OFFER) {
            out.putBoolean(items.room() > 0);
        }
        if (items.room() == 0) {
            return request.timeoutMillis == 0 ? Outcome.SKIPPED : Outcome.BLOCKED;
        }
        Outcome admission = items.admit(request.message.length());
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        return items.append(engine.memberCount()) ? items.served() : Outcome.NEEDS_ROOM;
    }

    /** It adds nothing unless all fit. But if it has had to wait for memory and then fails, the items before that point stay. */
    private Outcome addAll(Items items, Request request, Outbox out) {
        int count = request.message.beginDataList();
        if (count - request.progress > items.room()) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_STATE,
                    "Queue full: the " + items.queue.objectName() + " has no room for " + count + " items; "
                            + request.progress + " of them were added");
        }
        out.putBoolean(true);
        Outcome outcome = items.admit(request.message.length());
        for (int item = 0; outcome == Outcome.APPLIED && item < count; item++) {
            request.nextValue(request.value);
            if (item == request.progress) {
                outcome = items.append(engine.memberCount()) ? Outcome.APPLIED : Outcome.NEEDS_ROOM;
                request.progress += outcome == Outcome.APPLIED ? 1 : 0;
            }
        }
        items.served();
        return outcome;
    }

    private static Outcome peek(Items items, Request request, Outbox out) {
        EntryRecord head = items.next();
        if (head == null) {
            out.nullFrame();
            return Outcome.APPLIED;
        }
        if (head.isUnknown()) {
            throw items.unreadable();
        }
        return Entries.writeValue(head, out) ? Outcome.APPLIED : Outcome.NEEDS_BUFFER;
    }

    private static Outcome poll(Items items, Request request, Outbox out) {
        EntryRecord head = items.next();
        if (head == null) {
            out.nullFrame();
            return request.timeoutMillis == 0 ? Outcome.SKIPPED : Outcome.BLOCKED;
        }
        Outcome admission = items.admit(0);
        Outcome outcome = admission == Outcome.APPLIED ? take(items, head, out) : admission;
        return outcome == Outcome.APPLIED ? items.served() : outcome;
    }

    /** The reply comes first, so that an item is never removed by a try that has to be repeated. */
    private static Outcome take(Items items, EntryRecord item, Outbox out) {
        if (item.isUnknown()) {
            items.remove(item);
            items.served();
            throw items.lost("It has been removed");
        }
        if (!Entries.writeValue(item, out)) {
            return Outcome.NEEDS_BUFFER;
        }
        items.remove(item);
        return Outcome.APPLIED;
    }

    private static Outcome drain(Items items, Request request, Outbox out) {
        int asked = request.type == MessageType.QUEUE_DRAIN_TO ? -1 : request.message.fixedInt(0);
        int count =
                items.fetch(asked < 0 ? Items.MAX_PER_CALL : Math.min(asked, Items.MAX_PER_CALL), MAX_FETCHED_BYTES);
        out.begin();
        EntryRecord head = count == 0 ? null : items.next();
        if (head != null) {
            int end = out.position() + out.maxReplyBytes() / 2;
            Outcome admission = items.admit(0);
            Outcome outcome = admission == Outcome.APPLIED ? take(items, head, out) : admission;
            if (outcome != Outcome.APPLIED) {
                return outcome;
            }
            int taken = 1;
            while (taken < count && takeAnother(items, end, out)) {
                taken++;
            }
        }
        out.end();
        return items.served();
    }

    /** Once a drain has removed an item, its reply has to leave. So whatever goes wrong is left for the next call to meet. */
    private static boolean takeAnother(Items items, int end, Outbox out) {
        int mark = out.position();
        try {
            EntryRecord item = items.next();
            return item != null
                    && !item.isUnknown()
                    && item.valueLength() <= end - mark
                    && take(items, item, out) == Outcome.APPLIED;
        } catch (RuntimeException nothingRemoved) {
            out.rewind(mark);
            return false;
        }
    }

    /** Listeners hear of each item, as far as one call goes. A try that the disk cuts short is simply continued. */
    private Outcome clear(Items items, Request request, Outbox out) {
        Outcome admission = items.admit(0);
        if (admission != Outcome.APPLIED) {
            return admission;
        }
        if (engine.events().emitter().wants(items.queue, request.partition)) {
            int fetched = 0;
            for (; items.size() > 0 && request.progress < Items.MAX_PER_CALL; request.progress++, fetched--) {
                if (fetched == 0) {
                    fetched = items.fetch(Items.MAX_PER_CALL - request.progress, MAX_FETCHED_BYTES);
                }
                items.remove(requireNonNull(items.next()));
            }
        }
        Outcome outcome = items.clear();
        return outcome == Outcome.APPLIED ? items.served() : outcome;
    }
}
