package io.filbert.server.structure.queue;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.onConnection;

import io.filbert.catalog.ObjectType;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.engine.Engine;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.Structure;
import io.filbert.server.engine.Upkeep;
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.collection.CollectionBlock;
import io.filbert.server.structure.collection.CollectionCalls;
import io.filbert.server.structure.shared.ItemListeners;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** IQueue: its description, its listeners, and the operations of its other parts. */
public final class QueueStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("queue");

    static final NumberKey EMPTY_TTL = new NumberKey("empty-queue-ttl", -1, seconds -> true, "");

    private static final BlockType KEYS = new BlockType(
            List.of(CollectionBlock.MAX_SIZE, EMPTY_TTL),
            Map.of(
                    "queue-store", "remove it, and turn persistence on",
                    "priority-comparator-class-name", "remove it; items leave in the order in which they came",
                    "item-listeners", "remove it, and listen from a client",
                    "user-code-namespace", "remove it"),
            Map.of("merge-policy", "a merge keeps the items of both sides"));

    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, CollectionBlock.ACTIONS, KEYS, QueueStructure::new);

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

        CollectionCalls<QueueItems> calls =
                new CollectionCalls<>(engine, queues, request -> new QueueItems(engine, request));
        return Stream.of(
                        new EndCalls(calls).operations(),
                        List.of(
                                calls.size(MessageType.QUEUE_SIZE),
                                calls.isEmpty(MessageType.QUEUE_IS_EMPTY),
                                calls.copy(MessageType.QUEUE_ITERATOR),
                                calls.contains(MessageType.QUEUE_CONTAINS),
                                calls.containsAll(MessageType.QUEUE_CONTAINS_ALL),
                                calls.remove(MessageType.QUEUE_REMOVE),
                                calls.removeAll(MessageType.QUEUE_COMPARE_AND_REMOVE_ALL),
                                calls.retainAll(MessageType.QUEUE_COMPARE_AND_RETAIN_ALL),
                                calls.clear(MessageType.QUEUE_CLEAR)),
                        ItemListeners.operations(
                                TYPE, MessageType.QUEUE_ADD_LISTENER, MessageType.QUEUE_REMOVE_LISTENER),
                        List.of(onConnection(
                                MessageType.DYNAMIC_CONFIG_ADD_QUEUE_CONFIG,
                                NONE,
                                Need.CONFIG,
                                QueueStructure::addBlock)))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void start(Upkeep upkeep) {
        upkeep.inMember(EmptyQueues.ROUND_MILLIS, new EmptyQueues(engine, queues)::round);
    }

    /**
     * <pre>
     * | backups: 4 | async backups: 4 | max size: 4 | empty queue's ttl: 4 | statistics: 1 | ...
     * | name | [listeners] | [rule] | [store] | merge policy | [comparator] | [namespace] |
     * </pre>
     */
    private static void addBlock(Session session, Request request) {
        MessageReader in = request.message;
        CollectionBlock.begin(session, request, TYPE, "addQueueConfig")
                .number(EMPTY_TTL, in.fixedInt(12))
                .refuseNextStore("a queue store")
                .ignoreNext()
                .refuseNext("a priority comparator")
                .refuseNext("a user code namespace")
                .submit(in.fixedByte(16) != 0);
    }
}
