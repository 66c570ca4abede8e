package io.filbert.server.engine.event;

import io.filbert.catalog.ObjectName;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One registration: a client's, or another member's on behalf of its clients. */
public final class Listener {
    final UUID id = UUID.randomUUID();
    final Receiver receiver;
    final ObjectName subject;

    /** See {@link EventTypes}. A member's changes in place, so that it gets no event twice and misses none. */
    volatile int interest;

    // These two are as in Subscription.

    final boolean localOnly;

    final @Nullable ByteBuffer key;

    /** The request that registered it. */
    final MessageType type;

    /** With a predicate, its interest is in values whether or not its client's is. */
    final @Nullable EntryFilter filter;

    /** Without the updates that it needs only to see an entry enter or leave its predicate. */
    private final int clientInterest;

    final EventWriter writer;
    private final boolean hidesValues;
    private final long correlationId;

    Listener(Receiver receiver, Subscription subscription, MessageType type, long correlationId) {
        this.receiver = receiver;
        subject = subscription.subject();
        filter = subscription.filter();
        localOnly = subscription.localOnly();
        key = subscription.key();
        writer = subscription.writer();
        int interest = subscription.interest();
        boolean needsUpdates =
                filter != null && filter.hasNaturalTypes() && (interest & (EventTypes.ADDED | EventTypes.REMOVED)) != 0;
        this.interest = filter == null
                ? interest
                : EventTypes.interest(needsUpdates ? interest | EventTypes.UPDATED : interest, true);
        clientInterest = interest;

        hidesValues = filter != null && !EventTypes.wantsValues(interest, interest);

        this.type = type;
        this.correlationId = correlationId;
    }

    public String objectName() {
        return subject.name();
    }

    public MessageWriter beginEvent(MessageWriter out, int event, int partition) {
        return out.beginEvent(type, event, correlationId, partition);
    }

    /** Leaves the message open. */
    void write(Event event, int eventType, MessageWriter out) {
        writer.write(event, eventType, showsValues(event), beginEvent(out, 0, event.partition));
    }

    boolean isNearCache() {
        return (interest & EventTypes.INVALIDATION) != 0;
    }

    boolean wantsValues(Event event) {
        return EventTypes.wantsValues(interest, event.types);
    }

    /** Whether its predicate has to see an event's old value too. */
    boolean testsOldValue(Event event) {
        return filter != null
                && filter.hasNaturalTypes()
                && event.entryType() == EventTypes.UPDATED
                && event.oldValueBytes > 0;
    }

    /** What its client is told of an event that its predicate has seen, or 0 for nothing. */
    int typeOf(Event event, EntryFilter.Match match) {
        int type;
        if (testsOldValue(event) && match.last() != match.earlier()) {
            type = match.last() ? EventTypes.ADDED : EventTypes.REMOVED;
        } else {
            type = match.last() ? event.entryType() : 0;
        }
        return type & clientInterest;
    }

    boolean showsValues(Event event) {
        return wantsValues(event) && !hidesValues;
    }
}
