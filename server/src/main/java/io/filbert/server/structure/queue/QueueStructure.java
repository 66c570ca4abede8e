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
import io.filbert.server.structure.StructureType;
import io.filbert.server.structure.shared.AddedBlock;
import io.filbert.server.structure.shared.ItemListeners;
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

        return Stream.of(
                        new EndCalls(engine, queues).operations(),
                        WalkCalls.operations(queues),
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

    /**
     * <pre>
     * | backups: 4 | async backups: 4 | max size: 4 | empty queue's ttl: 4 | statistics: 1 | ...
     * | name | [listeners] | [rule] | [store] | merge policy | [comparator] | [namespace] |
     * </pre>
     */
    private static void addBlock(Session session, Request request) {
        MessageReader in = request.message;
        new AddedBlock(session, request, TYPE, "addQueueConfig")
                .backups(in.fixedInt(0), in.fixedInt(4))
                // The Java client says "no bound" with the largest number.
                .number(MAX_SIZE, in.fixedInt(8) == Integer.MAX_VALUE ? 0 : in.fixedInt(8))
                .number(EMPTY_TTL, in.fixedInt(12))
                .refuseNextList("item listeners on the member")
                .nextRule()
                .refuseNextStore("a queue store")
                .ignoreNext()
                .refuseNext("a priority comparator")
                .refuseNext("a user code namespace")
                .submit(in.fixedByte(16) != 0);
    }
}
