package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.Data;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The listeners of one subject. It is changed under the lock of {@link Subscriptions}, and read without one. */
final class Audience {
    /** The longest key that can have a listener of its own. */
    static final int MAX_KEY_BYTES = 64 << 10;

    final ObjectName subject;

    /** Set while events are kept for {@link Latecomers}. */
    volatile @Nullable Object deliveryLock;

    private final EventMemory memory;
    private final Set<Listener> forAllKeys = ConcurrentHashMap.newKeySet(1);
    private final Map<ByteBuffer, Set<Listener>> byKey = new ConcurrentHashMap<>();
    private final Union ofAll = new Union();
    private final Union ofAllKeys = new Union();
    private final Union ofWholeCluster = new Union();

    /** The union of some interests, which can be taken out again. */
    private static final class Union {
        private final int[] counts = new int[Integer.SIZE];
        volatile int interest;

        void change(int changed, int delta) {
            int union = 0;
            for (int bit = 0; bit < counts.length; bit++) {
                counts[bit] += ((changed >>> bit) & 1) * delta;
                union |= counts[bit] > 0 ? 1 << bit : 0;
            }
            interest = union;
        }
    }

    Audience(ObjectName subject, EventMemory memory) {
        this.subject = subject;
        this.memory = memory;
    }

    /** The part of a serialized key by which listeners are found. */
    static ByteBuffer identityOf(ByteBuffer source, int offset, int length) {
        return source.slice(offset + Data.TYPE_OFFSET, length - Data.TYPE_OFFSET);
    }

    void add(Listener listener) {
        count(listener, listener.interest, 1);
        (listener.key == null ? forAllKeys : byKey.computeIfAbsent(listener.key, key -> ConcurrentHashMap.newKeySet(1)))
                .add(listener);
    }

    void remove(Listener listener) {
        if (listener.key == null) {
            forAllKeys.remove(listener);
        } else {
            byKey.computeIfPresent(listener.key, (key, set) -> set.remove(listener) && set.isEmpty() ? null : set);
        }
        count(listener, listener.interest, -1);
    }

    void changeInterest(Listener listener, int interest) {
        int before = listener.interest;
        count(listener, interest, 1);
        listener.interest = interest;
        count(listener, before, -1);
    }

    boolean isEmpty() {
        return forAllKeys.isEmpty() && byKey.isEmpty();
    }

    /** Whether a key of this length could have listeners of its own. */
    boolean looksAtKey(int keyBytes) {
        return keyBytes > 0 && keyBytes <= MAX_KEY_BYTES && !byKey.isEmpty();
    }

    int interest() {
        return ofAll.interest;
    }

    /** What is wanted of one key, which is null unless {@link #looksAtKey}. */
    int interestIn(@Nullable ByteBuffer key) {
        int interest = ofAllKeys.interest;
        for (Listener listener : listenersOf(key)) {
            interest |= listener.interest;
        }
        return interest;
    }

    /** What the other members have to send here. */
    int interestInPeers() {
        return ofWholeCluster.interest;
    }

    void deliver(Event event, boolean fromPeer) {
        Object lock = deliveryLock;
        if (lock == null) {
            forEach(event.types, keyOf(event), fromPeer, listener -> offer(listener, event));
            return;
        }
        synchronized (lock) {
            forEach(event.types, keyOf(event), fromPeer, listener -> offer(listener, event));
        }
    }

    /** Gives one of its listeners an earlier event, if that would have got it. */
    void deliverTo(Listener listener, Event event) {
        if ((listener.interest & event.types) != 0
                && (listener.key == null || isForAllKeys(event.types) || listener.key.equals(keyOf(event)))) {
            offer(listener, event);
        }
    }

    /** Accounts for an event for which the member had no room. */
    void miss(int types, @Nullable ByteBuffer key, boolean fromPeer) {
        forEach(types, key, fromPeer, this::drop);
    }

    private @Nullable ByteBuffer keyOf(Event event) {
        return looksAtKey(event.keyBytes) ? identityOf(event.view(), 0, event.keyBytes) : null;
    }

    private static boolean isForAllKeys(int types) {
        return (types & (EventTypes.CLEARED | EventTypes.EVICTED_ALL)) != 0;
    }

    private void offer(Listener listener, Event event) {
        if (!listener.receiver.offer(listener, event)) {
            drop(listener);
        }
    }

    private void drop(Listener listener) {
        memory.countDropped();
        if (listener.isNearCache()) {
            listener.receiver.markStale(listener);
        }
    }

    private void forEach(int types, @Nullable ByteBuffer key, boolean fromPeer, Consumer<Listener> action) {
        Consumer<Listener> ifWanted = listener -> {
            if ((listener.interest & types) != 0 && !(fromPeer && listener.localOnly)) {
                action.accept(listener);
            }
        };
        forAllKeys.forEach(ifWanted);
        if (isForAllKeys(types)) {
            byKey.values().forEach(listeners -> listeners.forEach(ifWanted));
        } else {
            listenersOf(key).forEach(ifWanted);
        }
    }

    private Set<Listener> listenersOf(@Nullable ByteBuffer key) {
        return key == null ? Set.of() : byKey.getOrDefault(key, Set.of());
    }

    private void count(Listener listener, int interest, int delta) {
        ofAll.change(interest, delta);
        if (listener.key == null) {
            ofAllKeys.change(interest, delta);
        }
        if (!listener.localOnly) {
            ofWholeCluster.change(interest, delta);
        }
    }
}
