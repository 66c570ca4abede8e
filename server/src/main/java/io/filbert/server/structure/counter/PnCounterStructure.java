package io.filbert.server.structure.counter;

import static io.filbert.server.engine.Operation.Access.NONE;
import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;

import io.filbert.catalog.ObjectType;
import io.filbert.object.Outcome;
import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.BlockConfig;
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
import io.filbert.server.structure.counter.Counter.Part;
import io.filbert.server.structure.shared.AddedBlock;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.Shard;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * PNCounter. Clients send back the vector clock of their last answer, which here has each part's count of changes. So a
 * client that has seen more than the counter now has is told of the loss.
 */
public final class PnCounterStructure implements Structure {
    public static final ObjectType TYPE = new ObjectType("pn-counter");

    private static final int TYPE_CODE = 9;

    /** Clients call only so many of the oldest members, although any will do. */
    private static final int ANY_MEMBER = Integer.MAX_VALUE;

    private static final int CLOCK_ITEM_BYTES = Frames.UUID_BYTES + Long.BYTES;

    private static final NumberKey REPLICAS =
            new NumberKey("replica-count", ANY_MEMBER, count -> count > 0, "write 1 or more");

    private static final BlockType KEYS =
            new BlockType(List.of(REPLICAS), Map.of(), Map.of()).finishedBy(PnCounterStructure::withReplicas);

    public static final StructureType DESCRIPTION =
            new StructureType(TYPE, Set.of(Action.READ, Action.MODIFY), KEYS, engine -> new PnCounterStructure(engine));

    private final Engine engine;
    private final Function<Shard, ItemKey> keys;
    private final StoredObjects<BlockSettings, Counter> counters;

    private PnCounterStructure(Engine engine) {
        this.engine = engine;
        keys = ItemKey.byShard(engine.store());
        counters =
                new StoredObjects<>(engine.objects(), TYPE, TYPE_CODE, engine.directory(TYPE, BlockSettings::decode)) {
                    @Override
                    protected Counter create(StoredObject.Identity identity, BlockSettings settings) {
                        return new Counter(identity, settings, keys);
                    }

                    @Override
                    protected boolean reconfigure(Counter counter, BlockSettings settings) {
                        return false;
                    }
                };
    }

    @Override
    public Service service() {
        return new Service(TYPE, "hz:impl:PNCounterService", counters);
    }

    @Override
    public List<Operation> operations() {
        return List.of(
                call(MessageType.PN_COUNTER_GET, READ, Action.READ),
                call(MessageType.PN_COUNTER_ADD, WRITE, Action.MODIFY),
                Operation.onConnection(
                        MessageType.PN_COUNTER_GET_CONFIGURED_REPLICA_COUNT,
                        NONE,
                        Need.NOTHING,
                        (session, request) ->
                                session.respond(request).putInt(ANY_MEMBER).endMessage()),
                Operation.onConnection(
                        MessageType.DYNAMIC_CONFIG_ADD_PN_COUNTER_CONFIG,
                        NONE,
                        Need.CONFIG,
                        PnCounterStructure::addBlock));
    }

    private Operation call(MessageType type, Operation.Access access, Action action) {
        return Operation.inPartition(type, access, Need.on(TYPE, action), this::serve)
                .on(counters)
                .routedByName();
    }

    /**
     * <pre>
     * request:  | [delta: 8 | answers the old value: 1] | member: 17 | name | clock |
     * response: | value: 8 | replicas: 4 | clock |
     * clock:    | part, as a UUID: 17 | changes: 8 | ... |
     * </pre>
     */
    private Outcome serve(Request request, Outbox out) {
        MessageReader in = request.message;
        Counter counter = request.object(Counter.class);
        Words words = new Words(engine.objects(), keys, request.partition, request.client);
        List<Part> parts = counter.parts(request.partition, words);
        requireAllSeen(in.nextSlice().order(ByteOrder.LITTLE_ENDIAN), parts, counter);
        long value = parts.stream().mapToLong(Part::sum).sum();
        Outcome outcome = Outcome.APPLIED;
        if (request.type == MessageType.PN_COUNTER_ADD) {
            long delta = in.fixedLong(0);
            value += in.fixedByte(Long.BYTES) != 0 ? 0 : delta;
            outcome = counter.add(
                    delta, parts, engine.standing(), engine.objects().nowMillis(), words);
        }
        out.putLong(value).putInt(ANY_MEMBER).frame();
        parts.forEach(part -> out.putUuid(new UUID(0, part.number())).putLong(part.changes()));
        return outcome;
    }

    private static void requireAllSeen(ByteBuffer clock, List<Part> parts, Counter counter) {
        Map<Long, Long> changes = parts.stream().collect(Collectors.toMap(Part::number, Part::changes));
        for (int at = 0; at + CLOCK_ITEM_BYTES <= clock.limit(); at += CLOCK_ITEM_BYTES) {
            long part = clock.getLong(at + Frames.UUID_BYTES - Long.BYTES);
            if (changes.getOrDefault(part, 0L) < clock.getLong(at + Frames.UUID_BYTES)) {
                throw new RequestException(
                        ErrorCode.CONSISTENCY_LOST,
                        "The " + counter.objectName()
                                + " lacks changes that this client has seen; call reset() to go on without them");
            }
        }
    }

    /** A count of replicas, if one is given, decides that of the backups. */
    private static BlockConfig withReplicas(BlockConfig block) {
        int replicas = block.get(REPLICAS);
        return replicas == ANY_MEMBER
                ? block
                : new BlockConfig(
                        Math.min(replicas - 1, BlockConfig.MAX_BACKUPS),
                        0,
                        block.splitBrainProtection(),
                        block.statisticsEnabled(),
                        block.durability(),
                        block.numbers());
    }

    /** {@code | replicas: 4 | statistics: 1 | name | [rule] |} */
    private static void addBlock(Session session, Request request) {
        new AddedBlock(session, request, TYPE, "addPNCounterConfig")
                .number(REPLICAS, request.message.fixedInt(0))
                .nextRule()
                .submit(request.message.fixedByte(Integer.BYTES) != 0, KEYS);
    }
}
