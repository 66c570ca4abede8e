package io.filbert.server.engine.event;

import static java.util.Objects.requireNonNull;

import io.filbert.protocol.Data;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Backlog;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.buffer.Outbox;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The listeners of one connection, and the events that wait for it. Any thread adds events, and the connection's worker
 * writes them in that order. Nobody ever waits for the client: an event that finds the queue full is dropped.
 */
public final class ClientFeed {
    /** The limit while the member's memory for events is scarce. */
    static final long SCARCE_LIMIT_BYTES = 1 << 20;

    /** What a place in the queue costs the member, on top of the event that it shares. */
    private static final int PLACE_BYTES = 128;

    private static final int MAX_EVENTS_PER_TURN = 1024;
    private static final long RETRY_MILLIS = 5;

    /** The connection, as a feed uses it. */
    public interface Outlet {
        /** Runs a task on the connection's worker, and sends what it writes. Callable from any thread. */
        void post(Runnable task);

        /** Like {@link #post}, once the sockets have had their turn and the time has passed. */
        void postAfter(long millis, Runnable task);

        /** Called after each message, since the outbox may be due to be sent. */
        void written();

        UUID client();

        /** When the client was let in on this connection. */
        long connectedNanos();
    }

    /** {@code event} is what the writer reads, if it needs anything to be kept. A {@code judge} has a predicate for it. */
    private record Delivery(
            Consumer<MessageWriter> writer,
            long messageBytes,
            long cost,
            @Nullable Event event,
            @Nullable Listener judge) {}

    private final EventHub hub;
    private final Outlet outlet;
    private final Outbox out;
    private final Backlog backlog;
    private final Queue<Delivery> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final Runnable drain = this::drain;

    /** The near caches that have to be emptied. Unlike a place in the queue, a place here is never refused. */
    private final Set<Listener> stale = ConcurrentHashMap.newKeySet();

    private final Inlet inlet = new Inlet();

    /** Confined to the worker. */
    private boolean closed;

    /** Of the first event in the queue, if its listener has a predicate. Confined to the worker. */
    private Verdict verdict = Verdict.UNASKED;

    /** With the verdict {@code WRITE}: the type that the event has for its listener. */
    private int judgedType;

    private enum Verdict {
        UNASKED,
        ASKING,
        /** User code is at work, and draining goes on when it has ended. */
        AWAITED,
        WRITE,
        SKIP
    }

    /** The side of the feed that other threads use. */
    final class Inlet implements Receiver {
        @Override
        public boolean offer(Listener listener, Event event) {
            if (event.types == EventTypes.COMPLETED && !event.source.equals(outlet.client())) {
                return true;
            }
            if (listener.wantsValues(event) && event.needsValues() && !event.hasValues()) {
                // Unless they were lost, the change came before this listener did.
                return !event.valuesLost;
            }
            long bytes = event.messageBytes(listener.showsValues(event));
            boolean judged = event.keyBytes > 0 && listener.filter != null;
            return bytes <= hub.memory.maxEventBytes
                    && add(new Delivery(
                            writer -> listener.write(event, judged ? judgedType : event.entryType(), writer),
                            bytes,
                            event.cost(),
                            event,
                            judged ? listener : null));
        }

        UUID client() {
            return outlet.client();
        }

        /** Takes a small message that is no {@link Event}. */
        boolean offer(Consumer<MessageWriter> writer) {
            return add(new Delivery(writer, 0, Event.OBJECT_COST_BYTES, null, null));
        }

        @Override
        public void markStale(Listener listener) {
            if (stale.add(listener)) {
                schedule();
            }
        }
    }

    public ClientFeed(EventHub hub, Outlet outlet, Outbox out, Backlog backlog) {
        this.hub = hub;
        this.outlet = outlet;
        this.out = out;
        this.backlog = backlog;
    }

    /** Reads the next frame as the key of a listener. */
    public static ByteBuffer nextKey(MessageReader message) {
        message.nextData();
        if (message.frameLength() > Audience.MAX_KEY_BYTES) {
            throw new RequestException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "A listener's key can have at most " + Audience.MAX_KEY_BYTES + " bytes");
        }
        byte[] key = new byte[message.frameLength() - Data.TYPE_OFFSET];
        message.buffer().get(message.frameOffset() + Data.TYPE_OFFSET, key);
        return ByteBuffer.wrap(key);
    }

    /** Registers a listener, and answers its request once every member that has to send it events knows of it. */
    public void listen(MessageType type, long correlationId, Subscription subscription) {
        Listener listener = new Listener(inlet, subscription, type, correlationId);
        hub.latecomers.add(listener, outlet.client());
        if (listener.localOnly || listener.subject.type().equals(Subjects.CLUSTER)) {
            confirm(listener, correlationId);
        } else {
            hub.peers.whenHeard(() -> outlet.post(() -> confirm(listener, correlationId)));
        }
    }

    /** Ends the listeners, and discards their events. */
    public void close() {
        closed = true;
        for (Listener listener : hub.subscriptions.ofClients()) {
            if (listener.receiver == inlet) {
                hub.subscriptions.removeForClient(listener.id);
            }
        }
        discardAll();
    }

    private void confirm(Listener listener, long correlationId) {
        out.beginResponse(listener.type, correlationId).putUuid(listener.id).endMessage();
        if (listener.isNearCache() && !closed) {
            hub.nearCaches.add(listener, outlet.client(), outlet.connectedNanos());
            hub.peers.advance();
        }
    }

    private boolean add(Delivery delivery) {
        long limitBytes = hub.memory.isScarce() ? SCARCE_LIMIT_BYTES : hub.memory.connectionLimitBytes;
        // A client that misses a completion waits for minutes, and it has only as many as it has calls.
        boolean isAwaited = delivery.event != null && delivery.event.types == EventTypes.COMPLETED;
        if ((queuedBytes.get() >= limitBytes && !isAwaited) || !hub.memory.reserve(PLACE_BYTES)) {
            return false;
        }
        queuedBytes.addAndGet(delivery.cost);
        if (delivery.event != null) {
            delivery.event.retain();
        }
        queue.add(delivery);
        schedule();
        return true;
    }

    private void schedule() {
        if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
            outlet.post(drain);
        }
    }

    private void drain() {
        if (closed) {
            discardAll();
        }
        for (int written = 0; !queue.isEmpty() || !stale.isEmpty(); written++) {
            if (written < MAX_EVENTS_PER_TURN && !judgeFirst()) {
                return;
            }
            if (verdict == Verdict.SKIP) {
                verdict = Verdict.UNASKED;
                release(queue.remove());
                continue;
            }
            if (written >= MAX_EVENTS_PER_TURN || !writeNext()) {
                outlet.postAfter(written >= MAX_EVENTS_PER_TURN ? 0 : RETRY_MILLIS, drain);
                return;
            }
            out.endMessage();
            outlet.written();
        }
        scheduled.set(false);
        if (!queue.isEmpty() || !stale.isEmpty()) {
            schedule();
        }
    }

    /** Returns false if the verdict on the first event has to be waited for. */
    private boolean judgeFirst() {
        Delivery first = queue.peek();
        if (verdict == Verdict.UNASKED
                && first != null
                && first.judge != null
                && requireNonNull(first.judge.filter).isReady()) {
            Event event = requireNonNull(first.event);
            Listener judge = first.judge;
            verdict = Verdict.ASKING;
            requireNonNull(judge.filter)
                    .test(
                            event.copyOfKey(),
                            event.copyOfLastValue(),
                            judge.testsOldValue(event) ? event.copyOfOldValue() : null,
                            match -> takeVerdict(match.map(values -> judge.typeOf(event, values))));
            verdict = verdict == Verdict.ASKING ? Verdict.AWAITED : verdict;
        }
        return verdict != Verdict.AWAITED;
    }

    private void takeVerdict(Optional<Integer> type) {
        if (closed) {
            drain();
            return;
        }
        boolean awaited = verdict == Verdict.AWAITED;
        judgedType = type.orElse(0);
        verdict = judgedType != 0 ? Verdict.WRITE : Verdict.SKIP;
        if (type.isEmpty()) {
            hub.memory.countDropped();
        }
        if (awaited) {
            drain();
        }
    }

    /** Returns false if the client or the budget has to be waited for. */
    private boolean writeNext() {
        if (!stale.isEmpty()) {
            if (!makeRoom(0)) {
                return false;
            }
            Listener listener = stale.iterator().next();
            stale.remove(listener);
            hub.writeInvalidateAll(listener, out);
            return true;
        }
        // An event without a verdict yet waits for the next turn.
        if ((queue.element().judge != null && verdict != Verdict.WRITE) || !makeRoom(queue.element().messageBytes)) {
            return false;
        }
        Delivery delivery = queue.remove();
        verdict = Verdict.UNASKED;
        delivery.writer.accept(out);
        release(delivery);
        return true;
    }

    /** Events take at most half of the connection's backlog and of the budget, so that they hold up no request. */
    private boolean makeRoom(long bytes) {
        BufferBudget budget = hub.budget;
        long unsentBytes = backlog.replyBytes();
        boolean allowed = !budget.isAboveFree(unsentBytes + bytes)
                || (unsentBytes <= backlog.limitBytes() / 2 && budget.usedBytes() + bytes <= budget.limitBytes() / 2);
        return allowed && out.reserve(bytes);
    }

    private void discardAll() {
        stale.clear();
        verdict = Verdict.UNASKED;
        for (Delivery delivery; (delivery = queue.poll()) != null; ) {
            release(delivery);
        }
    }

    private void release(Delivery delivery) {
        queuedBytes.addAndGet(-delivery.cost);
        hub.memory.release(PLACE_BYTES);
        if (delivery.event != null) {
            delivery.event.release();
        }
    }
}
