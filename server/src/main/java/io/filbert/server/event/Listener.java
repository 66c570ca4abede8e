package io.filbert.server.event;

import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One registration: a client's, or another member's on behalf of its clients. */
public final class Listener {
    final UUID id = UUID.randomUUID();
    final Receiver receiver;
    final Subject subject;

    /** See {@link EventTypes}. A member's changes in place, so that it gets no event twice and misses none. */
    volatile int interest;

    /** It is registered with every member, so it must not hear what the others send here. */
    final boolean localOnly;

    /** For one key's listener: that key without its partition hash, which takes no part in equality. */
    final @Nullable ByteBuffer key;

    /** The request that registered it. */
    final MessageType type;

    /** With a predicate, its interest is in values whether or not its client's is. */
    final @Nullable EntryFilter filter;

    private final boolean hidesValues;
    private final long correlationId;

    Listener(
            Receiver receiver,
            Subject subject,
            int interest,
            boolean localOnly,
            @Nullable ByteBuffer key,
            @Nullable EntryFilter filter,
            MessageType type,
            long correlationId) {
        this.receiver = receiver;
        this.subject = subject;
        this.interest = filter == null ? interest : EventTypes.entryInterest(interest, true);
        this.filter = filter;
        hidesValues = this.interest != interest;
        this.localOnly = localOnly;
        this.key = key;
        this.type = type;
        this.correlationId = correlationId;
    }

    public String mapName() {
        return subject.name();
    }

    public MessageWriter beginEvent(MessageWriter out, int event, int partition) {
        return out.beginEvent(type, event, correlationId, partition);
    }

    boolean isNearCache() {
        return (interest & EventTypes.INVALIDATION) != 0;
    }

    boolean wantsValues(Event event) {
        return EventTypes.wantsValues(interest, event.types);
    }

    boolean showsValues(Event event) {
        return wantsValues(event) && !hidesValues;
    }
}
