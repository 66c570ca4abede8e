package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import io.filbert.cluster.port.CommitWait;
import io.filbert.cluster.port.Routing;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.EffectGroup;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes the events of the partitions that this member owns, and lets each go when its partition has committed all that
 * came before it. That keeps a partition's events in order. Every method is called under the partition's lock, while
 * the partition is served here.
 */
public final class Emitter implements EffectConsumer {
    private final EventHub hub;
    private final Subscriptions subscriptions;
    private final Routing routing;

    Emitter(EventHub hub, Routing routing) {
        this.hub = hub;
        this.routing = routing;
        subscriptions = hub.subscriptions;
    }

    /** Whether changes may be made. They wait while a new member learns what the others listen to. */
    public boolean isReady() {
        return hub.peers.isInformed();
    }

    @Override
    public Outcome admit(StoredObject object, int partition, int bytes) {
        return isReady() ? Outcome.APPLIED : Outcome.NOT_READY;
    }

    @Override
    public boolean wants(StoredObject object, int partition) {
        return subscriptions.audienceOf(object) != null;
    }

    @Override
    public Reservation reserve(StoredObject object, Effect effect) {
        Audience audience = subscriptions.audienceOf(object);
        if (audience == null) {
            return Reservation.NONE;
        }
        List<Effect> events = object.eventsOf(effect);
        if (events == null) {
            return reserve(object, effect, audience);
        }
        Reservation all = Reservation.NONE;
        try {
            for (Effect event : events) {
                all = all.and(reserve(object, event, audience));
            }
        } catch (RuntimeException refusal) {
            all.cancel();
            throw refusal;
        }
        return all;
    }

    private Reservation reserve(StoredObject object, Effect effect, Audience audience) {
        int type = typeOf(effect.kind);
        if (type == 0) {
            return Reservation.NONE;
        }
        ByteBuffer key = audience.looksAtKey(effect.key.length()) ? identityOfKey(effect) : null;
        int interest = audience.interestIn(key);
        int types = type | EventTypes.INVALIDATION;
        if ((interest & types) == 0) {
            return Reservation.NONE;
        }
        Event event = newEvent(audience, types, effect.partition, effect.client);
        event.keyBytes = effect.key.length();
        EntryRecord old = effect.old;
        Value oldValue = effect.oldValue;
        if (EventTypes.wantsValues(interest, type)) {
            event.valueBytes = effect.kind.hasValue() ? effect.value.length() : 0;
            event.oldValueBytes = oldValue != null ? oldValue.length() : old == null ? 0 : old.valueLength();
            if (event.oldValueBytes == 0 && (type & (EventTypes.ADDED | EventTypes.MERGED | EventTypes.LOADED)) == 0) {
                event.loseValues();
            }
        }
        if (!event.allocate(hub.budget.allocator())) {
            // Listeners that do not keep up have filled the memory for events, and no write waits for those.
            return () -> audience.miss(types, key, false);
        }
        effect.key.copyTo(event.view(), 0);
        if (event.valueBytes > 0) {
            effect.value.copyTo(event.view(), event.keyBytes);
        }
        if (event.oldValueBytes > 0 && oldValue != null) {
            oldValue.copyTo(event.view(), event.keyBytes + event.valueBytes);
        } else if (event.oldValueBytes > 0 && old != null) {
            old.copyValue(event.view(), event.keyBytes + event.valueBytes);
        }
        int minimumMembers = object.minimumMembers(true);
        EffectGroup group = effect.group();
        return new Reservation() {
            @Override
            public void publish() {
                if (group == null) {
                    emit(event, minimumMembers);
                } else {
                    group.afterwards(() -> emit(event, minimumMembers));
                }
            }

            @Override
            public void cancel() {
                event.release();
            }
        };
    }

    /**
     * Sends an event that is no entry's change, such as a topic's message. Key and value may be empty.
     *
     * @param number the entries that it affects, or a message's time of publication
     */
    public void publish(
            ObjectName subject,
            int types,
            int partition,
            @Nullable UUID client,
            long number,
            ByteBuffer key,
            ByteBuffer value) {
        Audience audience = subscriptions.audienceOf(subject);
        if (audience == null) {
            return;
        }
        Event event = newEvent(audience, types, partition, client);
        event.number = number;
        event.keyBytes = key.limit();
        event.valueBytes = value.limit();
        if (event.allocate(hub.budget.allocator())) {
            event.view().put(0, key, 0, event.keyBytes).put(event.keyBytes, value, 0, event.valueBytes);
            emit(event, 0);
        } else {
            audience.miss(types, null, false);
        }
    }

    private Event newEvent(Audience audience, int types, int partition, @Nullable UUID client) {
        return new Event(hub.memory, audience.subject, types, partition, hub.memberId(), client);
    }

    private void emit(Event event, int minimumMembers) {
        // On the small side of a split, entries expire that the large side keeps alive.
        if (routing.memberCount() < minimumMembers) {
            event.release();
            return;
        }
        if (routing.isCommitted(event.partition)) {
            deliver(event);
            return;
        }
        routing.awaitCommit(event.partition, new CommitWait(routing, minimumMembers) {
            /** One that is abandoned needs no word, since the loss of members empties every near cache. */
            @Override
            protected void ended(boolean stands) {
                if (stands) {
                    deliver(event);
                } else {
                    event.release();
                }
            }

            /** No client waits for it, so it can wait for the outcome. */
            @Override
            public void cutOff() {}
        });
    }

    private void deliver(Event event) {
        Audience audience = subscriptions.audienceOf(event.subject);
        if (audience != null) {
            if ((audience.interest() & event.types & EventTypes.INVALIDATION) != 0) {
                hub.sequences.stamp(event);
            } else {
                // A near cache that registers just now begins empty, and must not get an event without a number.
                event.types &= ~EventTypes.INVALIDATION;
            }
            audience.deliver(event, false);
        }
        event.release();
    }

    private static ByteBuffer identityOfKey(Effect effect) {
        ByteBuffer copy = HeapMessageWriter.littleEndian(new byte[effect.key.length()]);
        effect.key.copyTo(copy, 0);
        return Audience.identityOf(copy, 0, copy.capacity());
    }

    /** Calls on a whole object are announced once, and not by each partition. */
    private static int typeOf(Effect.Kind kind) {
        return switch (kind) {
            case ADDED -> EventTypes.ADDED;
            case UPDATED -> EventTypes.UPDATED;
            case MERGED -> EventTypes.MERGED;
            case LOADED -> EventTypes.LOADED;
            case REMOVED -> EventTypes.REMOVED;
            case EVICTED -> EventTypes.EVICTED;
            case EXPIRED -> EventTypes.EXPIRED;
            default -> 0;
        };
    }
}
