package io.filbert.server.request;

import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.event.Announcement;
import io.filbert.server.event.EventHub;
import java.util.EnumSet;
import java.util.Set;

/**
 * Executes the keyed requests that touch no entry, but make events, under their
 * partition's lock. The contract is that of {@link KeyCalls}.
 */
final class EventCalls {
    /** These are never sent twice. The others are, if an answer is lost: a near cache must not miss an announcement. */
    private static final Set<MessageType> PUBLISHES =
            EnumSet.of(MessageType.TOPIC_PUBLISH, MessageType.TOPIC_PUBLISH_ALL);

    private static final Set<MessageType> SERVED = EnumSet.of(
            MessageType.TOPIC_PUBLISH,
            MessageType.TOPIC_PUBLISH_ALL,
            MessageType.PARTITION_ANNOUNCE,
            MessageType.PARTITION_NEAR_CACHE_METADATA);

    private final EventHub events;
    private final Outbox out;

    EventCalls(Services services, Outbox out) {
        this.out = out;
        events = services.events();
    }

    static boolean serves(MessageType type) {
        return SERVED.contains(type);
    }

    static boolean writes(MessageType type) {
        return PUBLISHES.contains(type);
    }

    Outcome execute(Request request) {
        if (!events.emitter().isReady()) {
            return Outcome.NOT_READY;
        }
        // The metadata goes to the client as it is.
        boolean isMetadata = request.type == MessageType.PARTITION_NEAR_CACHE_METADATA;
        out.beginResponse(
                isMetadata ? MessageType.MAP_FETCH_NEAR_CACHE_INVALIDATION_METADATA : request.type,
                request.correlationId);
        switch (request.type) {
            case TOPIC_PUBLISH -> publishNext(request, request.nextName());
            case TOPIC_PUBLISH_ALL -> publishAll(request, request.nextName());
            case PARTITION_ANNOUNCE -> announce(request);
            case PARTITION_NEAR_CACHE_METADATA -> events.writeNearCacheMetadata(request.message, out);
            default -> throw new IllegalArgumentException(request.type.label());
        }
        out.endMessage();
        return Outcome.APPLIED;
    }

    private void publishAll(Request request, String topic) {
        MessageReader message = request.message;
        message.begin();
        int first = message.position();
        // A malformed request publishes nothing.
        while (!message.skipEnd()) {
            message.nextData();
        }
        message.seek(first);
        while (!message.skipEnd()) {
            publishNext(request, topic);
        }
    }

    private void publishNext(Request request, String topic) {
        MessageReader message = request.message;
        message.nextData();
        events.emitter()
                .publish(topic, request.partition, message.buffer(), message.frameOffset(), message.frameLength());
    }

    private void announce(Request request) {
        Announcement what = Announcement.valueOf(request.nextName());
        long count = request.message.fixedLong(0);
        events.emitter().announce(what, request.nextName(), count, request.partition, request.client);
    }
}
