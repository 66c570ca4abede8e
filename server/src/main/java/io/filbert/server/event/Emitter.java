package io.filbert.server.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.cluster.port.Routing;
import io.filbert.object.Effect;
import io.filbert.object.EffectConsumer;
import io.filbert.object.Outcome;
import io.filbert.object.Reservation;
import io.filbert.object.StoredObject;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.store.record.EntryRecord;
import java.nio.ByteBuffer;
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
    public Outcome admit(StoredObject map, int partition, int bytes) {
        return isReady() ? Outcome.APPLIED : Outcome.NOT_READY;
    }

    @Override
    public boolean wants(StoredObject map, int partition) {
        return subscriptions.audienceOf(map) != null;
    }

    @Override
    public Reservation reserve(StoredObject map, Effect effect) {
        Audience audience = subscriptions.audienceOf(map);
        int type = audience == null ? 0 : typeOf(effect.kind);
        if (audience == null || type == 0) {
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
        if (EventTypes.wantsValues(interest, type)) {
            event.valueBytes = effect.kind.hasValue() ? effect.value.length() : 0;
            event.oldValueBytes = old == null ? 0 : old.valueLength();
            if (old == null && type != EventTypes.ADDED && type != EventTypes.MERGED) {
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
        if (event.oldValueBytes > 0 && old != null) {
            old.copyValue(event.view(), event.keyBytes + event.valueBytes);
        }
        int minimumMembers = map.minimumMembers(true);
        return new Reservation() {
            @Override
            public void publish() {
                emit(event, minimumMembers);
            }

            @Override
            public void cancel() {
                event.release();
            }
        };
    }

    /** Sends a serialized message to a topic's listeners. */
    public void publish(String topic, int partition, ByteBuffer source, int offset, int length) {
        Audience audience = subscriptions.audienceOf(Subject.topic(topic));
        if (audience == null) {
            return;
        }
        Event event = newEvent(audience, EventTypes.MESSAGE, partition, null);
        event.number = System.currentTimeMillis();
        event.valueBytes = length;
        if (allocate(audience, event)) {
            event.view().put(0, source, offset, event.valueBytes);
            emit(event, 0);
        }
    }

    /**
     * Tells of something that happened to a whole object.
     *
     * @param count the entries that were cleared or evicted, or the objects that were created or destroyed; if it is 0,
     *     only near caches are told
     */
    public void announce(Announcement what, String name, long count, int partition, @Nullable UUID client) {
        int type = switch (what) {
            case MAP_CLEARED -> EventTypes.CLEARED;
            case MAP_EVICTED_ALL -> EventTypes.EVICTED_ALL;
            case MAP_CREATED -> EventTypes.MAP_CREATED;
            case MAP_DESTROYED -> EventTypes.MAP_DESTROYED;
            case TOPIC_CREATED -> EventTypes.TOPIC_CREATED;
            case TOPIC_DESTROYED -> EventTypes.TOPIC_DESTROYED;
        };
        if (what == Announcement.MAP_CLEARED || what == Announcement.MAP_EVICTED_ALL) {
            announceEmptied(name, count > 0 ? type : 0, count, partition, client);
            return;
        }
        if (what == Announcement.MAP_DESTROYED) {
            announceEmptied(name, 0, 0, partition, null);
        }
        Audience audience = subscriptions.audienceOf(Subject.OBJECTS);
        if (audience != null && count > 0) {
            byte[] text = name.getBytes(UTF_8);
            Event event = newEvent(audience, type, partition, client);
            event.keyBytes = text.length;
            if (allocate(audience, event)) {
                event.view().put(0, text);
                emit(event, 0);
            }
        }
    }

    private void announceEmptied(String map, int type, long count, int partition, @Nullable UUID client) {
        Audience audience = subscriptions.audienceOf(Subject.map(map));
        if (audience != null) {
            Event event = newEvent(audience, type | EventTypes.INVALIDATION, partition, client);
            event.number = count;
            if (allocate(audience, event)) {
                emit(event, 0);
            }
        }
    }

    private Event newEvent(Audience audience, int types, int partition, @Nullable UUID client) {
        return new Event(hub.memory, audience.subject, types, partition, hub.memberId(), client);
    }

    private boolean allocate(Audience audience, Event event) {
        boolean allocated = event.allocate(hub.budget.allocator());
        if (!allocated) {
            audience.miss(event.types, null, false);
        }
        return allocated;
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
        routing.awaitCommit(event.partition, new Routing.CommitWaiter() {
            @Override
            public void committed() {
                if (routing.memberCount() < minimumMembers) {
                    abandoned();
                } else {
                    deliver(event);
                }
            }

            /** Members have been lost, which empties every near cache. */
            @Override
            public void abandoned() {
                event.release();
            }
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

    /** Calls on a whole map are announced once, and not by each partition. */
    private static int typeOf(Effect.Kind kind) {
        return switch (kind) {
            case ADDED -> EventTypes.ADDED;
            case UPDATED -> EventTypes.UPDATED;
            case MERGED -> EventTypes.MERGED;
            case REMOVED -> EventTypes.REMOVED;
            case EVICTED -> EventTypes.EVICTED;
            case EXPIRED -> EventTypes.EXPIRED;
            default -> 0;
        };
    }
}
