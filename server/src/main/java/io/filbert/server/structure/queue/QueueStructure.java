package io.filbert.server.structure.queue;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectType;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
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
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** IQueue: its description, its listeners, and the operations of its other parts. */
public final class QueueStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("queue");

    static final NumberKey MAX_SIZE =
            new NumberKey("max-size", 0, size -> size >= 0, "write the most items, or 0 for no bound");

    static final NumberKey EMPTY_TTL = new NumberKey(
            "empty-queue-ttl",
            -1,
            seconds -> seconds < 0,
            "remove it, since an empty queue stays until a client destroys it");

    private static final BlockType KEYS = new BlockType(
            List.of(MAX_SIZE, EMPTY_TTL),
            Map.of(
                    "queue-store", "remove it; items do not outlive the cluster",
                    "priority-comparator-class-name", "remove it; items leave in the order in which they came",
                    "item-listeners", "remove it, and listen from a client",
                    "user-code-namespace", "remove it"),
            Map.of("merge-policy", "a merge keeps the items of both sides"));

    public static final StructureType DESCRIPTION = new StructureType(
            TYPE, Set.of(Action.ADD, Action.REMOVE, Action.READ, Action.LISTEN), KEYS, QueueStructure::new);

    private final Engine engine;
    private final StoredQueues queues;

    private QueueStructure(Engine engine) {
        this.engine = engine;
        queues = new StoredQueues(engine);
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:queueService", queues);
    }

    @Override
    public List<Operation> operations() {
        Need toListen = Need.on(TYPE, Action.LISTEN);
        return Stream.of(
                        new EndCalls(engine, queues).operations(),
                        WalkCalls.operations(queues),
                        List.of(
                                onConnection(MessageType.QUEUE_ADD_LISTENER, NONE, toListen, QueueStructure::listen),
                                Listeners.removal(MessageType.QUEUE_REMOVE_LISTENER, toListen),
                                onConnection(
                                        MessageType.DYNAMIC_CONFIG_ADD_QUEUE_CONFIG,
                                        NONE,
                                        Need.CONFIG,
                                        AddQueueConfig::run)))
                .flatMap(List::stream)
                .toList();
    }

    /** The protocol numbers an item's two events as it does an entry's. */
    private static void listen(Session session, Request request) {
        EventWriter writer = (event, type, withValues, out) -> {
            out.putUuid(event.member).putInt(type);
            if (type == EventTypes.ADDED) {
                event.writeValue(out, withValues);
            } else {
                event.writeOldValue(out, withValues);
            }
        };
        MessageReader in = request.message;
        int interest = EventTypes.interest(EventTypes.ADDED | EventTypes.REMOVED, in.fixedByte(0) != 0);
        session.listeners()
                .add(
                        request.type,
                        request.correlationId,
                        new Subscription(
                                TYPE.named(request.nextName()), interest, in.fixedByte(1) != 0, null, null, writer));
    }
}
