package io.filbert.server.structure.topic;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.inPartition;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.call.Listeners;
import io.filbert.server.engine.event.EventTypes;
import io.filbert.server.engine.event.EventWriter;
import io.filbert.server.engine.event.Subscription;
import io.filbert.server.structure.StructureType;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** ITopic. A topic stores nothing: the owner of its name's partition puts the messages in order, and passes them on. */
public final class TopicStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("topic");

    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, Set.of(Action.LISTEN, Action.PUBLISH), null, TopicStructure::new);

    private static final int MESSAGE = 1;

    private final Engine engine;

    public TopicStructure(Engine engine) {
        this.engine = engine;
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:topicService", null);
    }

    @Override
    public List<Operation> operations() {
        Need toPublish = Need.on(TYPE, Action.PUBLISH);
        Need toListen = Need.on(TYPE, Action.LISTEN);
        return List.of(
                inPartition(MessageType.TOPIC_PUBLISH, WRITE, toPublish, this::publish),
                inPartition(MessageType.TOPIC_PUBLISH_ALL, WRITE, toPublish, this::publish),
                onConnection(MessageType.TOPIC_ADD_MESSAGE_LISTENER, NONE, toListen, TopicStructure::listen),
                Listeners.removal(MessageType.TOPIC_REMOVE_MESSAGE_LISTENER, toListen));
    }

    private Outcome publish(Request request, Outbox out) {
        if (!engine.events().emitter().isReady()) {
            return Outcome.NOT_READY;
        }
        ObjectName topic = TYPE.named(request.nextName());
        MessageReader in = request.message;
        // Clients compare it with their own time of day. Nothing in the member depends on it.
        long publishedMillis = Instant.now().toEpochMilli();
        // A malformed request publishes nothing.
        for (int left = request.type == MessageType.TOPIC_PUBLISH ? 1 : in.beginDataList(); left > 0; left--) {
            in.nextData();
            ByteBuffer message = in.buffer().slice(in.frameOffset(), in.frameLength());
            engine.events()
                    .emitter()
                    .publish(topic, MESSAGE, request.partition, null, publishedMillis, message.slice(0, 0), message);
        }
        return Outcome.APPLIED;
    }

    private static void listen(Session session, Request request) {
        EventWriter writer = (event, type, withValues, out) ->
                event.writeValue(out.putLong(event.number).putUuid(event.member), true);
        Subscription subscription = new Subscription(
                TYPE.named(request.nextName()),
                EventTypes.interest(MESSAGE, true),
                request.message.fixedByte(0) != 0,
                null,
                null,
                writer);
        session.listeners().add(request.type, request.correlationId, subscription);
    }
}
