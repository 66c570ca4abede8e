package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.MessageType;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A listener that runs on this member, and the events that wait for it. It has the bounds of a {@link ClientFeed}: nobody waits
 * for it, and an event that finds its queue full is dropped. Thread-safe.
 */
public final class MemberFeed {
    private final EventHub hub;
    private final Executor inOrder;
    private final Consumer<Copy> consumer;
    private final Listener listener;
    private final AtomicLong queuedBytes = new AtomicLong();

    /** An event on the Java heap. What it lacks, or the listener does not want, is null. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Copy(
            int type,
            UUID member,
            long entries,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] oldValue) {}

    /**
     * Begins to listen. May be called under a shard's lock.
     *
     * @param inOrder runs the consumer
     */
    public MemberFeed(
            EventHub hub,
            ObjectName subject,
            int interest,
            boolean localOnly,
            Executor inOrder,
            Consumer<Copy> consumer) {
        this.hub = hub;
        this.inOrder = inOrder;
        this.consumer = consumer;
        listener =
                new Listener(new Inlet(), Subscription.ofMember(subject, interest, localOnly), MessageType.UNKNOWN, 0);
        hub.subscriptions.add(listener);
    }

    /** Runs the callback once every member sends its events here. The caller holds no shard's lock. */
    public void whenHeard(Runnable callback) {
        hub.peers.whenHeard(callback);
    }

    public void close() {
        hub.subscriptions.remove(listener);
    }

    private final class Inlet implements Receiver {
        @Override
        public boolean offer(Listener offered, Event event) {
            boolean withValues = offered.wantsValues(event);
            if (withValues && event.needsValues() && !event.hasValues()) {
                // Unless they were lost, the change came before this listener did.
                return !event.valuesLost;
            }
            if (queuedBytes.get()
                    >= (hub.memory.isScarce() ? ClientFeed.SCARCE_LIMIT_BYTES : hub.memory.connectionLimitBytes)) {
                return false;
            }
            queuedBytes.addAndGet(event.cost());
            event.retain();
            inOrder.execute(() -> {
                try {
                    consumer.accept(event.copyFor(withValues));
                } finally {
                    queuedBytes.addAndGet(-event.cost());
                    event.release();
                }
            });
            return true;
        }

        @Override
        public void markStale(Listener stale) {}
    }
}
